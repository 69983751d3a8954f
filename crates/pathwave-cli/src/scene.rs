//! Turns the arguments that all commands share into an engine, a layer and requests.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use pathwave::{
    Algorithm, Backend, Cell, Charge, Cost, Engine, Inflation, LayerId, Length, LinkKind, Map,
    ModelError, Options, Placement, Profile, Refinement, Request,
};
use pathwave_io::{
    FileError, Georeference, MapFile, MapReader, Query, read_closed_moves, read_links,
    read_queries, read_world_queries,
};

use crate::args::{EngineArgs, FormatArgs, LabelsArgs, RuleArgs};
use crate::failure::Failure;
use crate::output;
use crate::units::Units;

/// The tries at a random cell before the nearest one that fits is taken instead.
const RANDOM_TRIES: usize = 1000;

impl EngineArgs {
    pub fn options(&self) -> Options<'static> {
        let refinement = self.refine.map_or(Refinement::Whole, Refinement::FirstSteps);
        Options::from(self.algo)
            .cluster_size(self.cluster_size)
            .refinement(refinement)
            .first_turns(self.turns)
            .smooth(self.smooth)
    }

    pub fn start(&self) -> Result<Engine, Failure> {
        self.start_on(self.backend)
    }

    pub fn start_on(&self, backend: Backend) -> Result<Engine, Failure> {
        if self.refine.is_some() && self.algo != Algorithm::Hpa {
            return Err(Failure::BadInput("--refine needs --algo hpa".into()));
        }
        if self.labels.is_some() && !matches!(self.algo, Algorithm::Auto | Algorithm::Labels) {
            return Err(Failure::BadInput("--labels needs --algo labels or auto".into()));
        }
        let mut builder = Engine::builder()
            .backend(backend)
            .gpu_memory(self.memory.as_u64())
            .host_memory(self.host_memory.as_u64());
        if let Some(threads) = self.threads {
            builder = builder.threads(threads);
        }
        Ok(builder.build()?)
    }
}

/// A map, and the unit that walks it.
pub struct Scene {
    pub map: Map,
    pub profile: Profile,
    pub units: Units,
    /// Where a raster of its cells lies.
    pub georeference: Georeference,
    /// The files that it was read from.
    pub inputs: Vec<PathBuf>,
}

impl FormatArgs {
    pub fn refuse_mending(&self) -> Result<(), Failure> {
        let given = self.climb.map(|_| "--climb").or(self.weld.map(|_| "--weld"));
        given.map_or(Ok(()), |it| Err(Failure::BadInput(format!("{it} needs a .mesh or an .obj"))))
    }

    /// The options that were given, and that only a graph takes.
    pub fn for_graphs(&self) -> impl Iterator<Item = &'static str> + use<> {
        let options = [
            ("--coordinates", self.coordinates.is_some()),
            ("--weight-column", self.weight_column.is_some()),
            ("--undirected", self.undirected),
            ("--edits", self.edits.is_some()),
        ];
        options.into_iter().filter_map(|(option, is_given)| is_given.then_some(option))
    }

    fn reader(&self) -> MapReader {
        let mut reader = MapReader::default()
            .grey_weights(self.grey_weights)
            .layers(&self.layers)
            .hexagons(self.hex);
        reader = self.threshold.into_iter().fold(reader, MapReader::threshold);
        reader = self.nodata.iter().copied().fold(reader, MapReader::no_data);
        reader = self.collision_layer.iter().fold(reader, MapReader::collision_layer);
        reader = self.collision_property.iter().fold(reader, MapReader::collision_property);
        reader = self
            .level
            .iter()
            .fold(reader.collision_tiles(self.collision_tiles.clone()), MapReader::level);
        self.weight_property.iter().fold(reader, MapReader::weight_property)
    }
}

impl Scene {
    pub fn load(path: &Path, rules: &RuleArgs) -> Result<Self, Failure> {
        if let Some(option) = rules.format.for_graphs().next() {
            let needed = if option == "--coordinates" { "a .gr graph" } else { "a graph" };
            return Err(Failure::BadInput(format!("{option} needs {needed}")));
        }
        rules.format.refuse_mending()?;
        if rules.format.nodata.len() > 1 {
            return Err(Failure::BadInput("--nodata can be given only once".into()));
        }
        let charge = if rules.mean_weights { Charge::Mean } else { Charge::Entered };
        let mut reader = rules.profile.iter().fold(rules.format.reader(), MapReader::profile);
        reader = rules.cost_scale.into_iter().fold(reader.charge(charge), MapReader::cost_scale);
        reader = rules.keepout.iter().fold(reader, MapReader::keep_out);
        reader = rules.speed_mask.iter().fold(reader, MapReader::speed_mask);
        if rules.inflate.is_some() || !rules.links.is_empty() {
            reader = reader.headroom();
        }
        let is_placed =
            rules.format.world || !rules.keepout.is_empty() || !rules.speed_mask.is_empty();
        if is_placed && !rules.floor.is_empty() {
            let cause = "--world and masks do not work with --floor, as a map has only one place in the world";
            return Err(Failure::BadInput(cause.into()));
        }
        let MapFile { map, mut profile, placement, georeference, companions: mut inputs, .. } =
            reader.read(path)?;
        let map = with_floors(map, &profile, &reader, &rules.floor, &mut inputs)?;
        if !rules.link_kinds.is_empty() {
            profile = profile.with_link_kinds(rules.link_kinds.iter().copied().map(LinkKind));
        }
        profile = rules.diagonal.into_iter().fold(profile, Profile::with_diagonal_rule);
        profile = rules.step_costs.into_iter().fold(profile, Profile::with_step_costs);
        profile = rules.unit_size.into_iter().try_fold(profile, Profile::with_unit_size)?;
        let cell_size = placement.filter(|_| rules.format.world).map_or(1.0, Placement::cell_size);
        if let Some(radius) = rules.radius {
            profile = profile.with_radius(Length::from_cells(radius / cell_size)?);
        }
        if let Some((radius, scaling)) = rules.inflate {
            let radius = Length::from_cells(radius / cell_size)?;
            profile = profile.with_inflation(Inflation::new(radius, scaling * cell_size)?);
        }
        if map.hex_layout().is_some() && rules.diagonal.is_some() {
            return Err(ModelError::NeedsSquares("--diagonal").into());
        }
        if let Some(scale) = map.scale() {
            let percent = 100.0 * map.rounding_error();
            log::info!(
                "wide weights at --cost-scale {:?}, which rounds a cost by at most {percent:.4}%",
                scale.get()
            );
        }

        let is_raster = georeference.is_some();
        let georeference = georeference.filter(|_| map.n_floors() == 1).unwrap_or_else(|| {
            let at_origin = Placement::new_f64([0.0; 2], 1.0).with_y_up(map.height());
            Georeference::from_placement(placement.unwrap_or(at_origin), map.height())
        });
        let placement = placement.filter(|_| rules.format.world).map(|it| it.for_unit(&profile));
        if rules.format.world && placement.is_none() {
            let needed = if is_raster {
                "square cells, and a file that gives their position and size"
            } else {
                "a ROS .yaml, an .asc or .tif raster or an infinite Tiled map, which say where they lie"
            };
            return Err(Failure::BadInput(format!("{}: --world needs {needed}", path.display())));
        }
        inputs.extend(
            [Some(path.into()), rules.closed.clone(), rules.profile.clone()].into_iter().flatten(),
        );
        inputs.extend(rules.links.iter().cloned());
        let map =
            rules.closed.iter().try_fold(map, |map, closed| read_closed_moves(closed, map))?;
        let map =
            rules.links.iter().try_fold(map, |map, links| read_links(links, map, placement))?;
        let units = Units::new(&map, &profile, placement, is_raster);
        Ok(Self { map, profile, units, georeference, inputs })
    }

    pub fn queries(
        &self,
        path: &Path,
    ) -> Result<impl Iterator<Item = Result<Query, FileError>> + use<>, FileError> {
        match self.units.placement {
            Some(placement) => read_world_queries(path, placement),
            None => read_queries(path, &self.map),
        }
    }
}

/// `ground`, with the maps at `paths` as further floors. `profile` is the one that it came with.
fn with_floors(
    ground: Map,
    profile: &Profile,
    reader: &MapReader,
    paths: &[PathBuf],
    inputs: &mut Vec<PathBuf>,
) -> Result<Map, Failure> {
    if paths.is_empty() {
        return Ok(ground);
    }
    let refusal = |path: &Path, cause: &dyn Display| {
        Failure::BadInput(format!("{}: {cause}", path.display()))
    };
    let mut floors = vec![ground];
    for path in paths {
        let floor = reader.read(path)?;
        if floor.profile != *profile {
            return Err(refusal(
                path,
                &"its terrains mean other weights than those of floor 0; give all floors in one format",
            ));
        }
        floors.push(floor.map);
        inputs.extend(floor.companions.into_iter().chain([path.clone()]));
    }
    let map = Map::from_floors(&floors).map_err(|error| match error {
        ModelError::Floor { floor: floor @ 1.., .. } => refusal(&paths[floor - 1], &error),
        _ => error.into(),
    })?;
    if map.rounding_error() > floors.iter().map(Map::rounding_error).fold(0.001, f64::max) {
        let percent = 100.0 * map.rounding_error();
        log::warn!(
            "the weights of the floors lie so far apart that a cost may be off by {percent:.2}%"
        );
    }
    for (ix, floor) in map.floors().enumerate() {
        log::info!("floor {ix} begins at cell {} of a field or a picture", floor.origin);
    }
    Ok(map)
}

/// `pathwave labels` on a grid.
pub fn save_labels(args: &LabelsArgs) -> Result<(), Failure> {
    let scene = Scene::load(&args.map, &args.rules)?;
    output::check(&args.out, &scene.inputs)?;
    args.save(|engine| {
        let map = engine.add_map(scene.map);
        let layer = engine.add_layer(map, scene.profile)?;
        engine.save_labels(layer)
    })
}

impl RuleArgs {
    /// `request`, under these rules.
    pub fn apply(&self, request: Request, units: &Units) -> Request {
        request
            .with_partial(self.partial)
            .with_escape(self.escape)
            .with_cost_limit(self.cost_limit(units))
            .with_snap(units.distance(self.snap))
            .with_goal_radius(units.distance(self.within))
    }

    pub fn cost_limit(&self, units: &Units) -> Option<Cost> {
        self.cost_limit.map(|length| units.highest_cost_within(length))
    }
}

/// Seeded requests between cells where the unit fits.
pub struct RandomRequests {
    rng: fastrand::Rng,
    layer: LayerId,
    width: i32,
    height: i32,
}

impl RandomRequests {
    pub fn new(map: &Map, layer: LayerId, seed: u64) -> Self {
        let (width, height) = (map.width() as i32, map.height() as i32);
        Self { rng: fastrand::Rng::with_seed(seed), layer, width, height }
    }

    pub fn next(&mut self, engine: &Engine) -> Result<Request, Failure> {
        Ok(Request::new(self.open_cell(engine)?, self.open_cell(engine)?))
    }

    fn open_cell(&mut self, engine: &Engine) -> Result<Cell, Failure> {
        let mut cell = Cell::default();
        for _ in 0..RANDOM_TRIES {
            cell = Cell::new(self.rng.i32(0..self.width), self.rng.i32(0..self.height));
            if engine.fits(self.layer, cell)? {
                return Ok(cell);
            }
        }
        let nowhere =
            || Failure::BadInput("no random request can be made: the unit fits nowhere".into());
        engine.nearest_fit(self.layer, cell)?.ok_or_else(nowhere)
    }
}

//! Turns the arguments of an any-angle command into a mesh and its requests.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use pathwave::{Engine, Map, MeshId, MeshOptions, MeshPoint, MeshRequest, NavMesh, Profile};
use pathwave_io::{FileError, MeshQuery, Picture, read_mesh_queries, read_mesh_with};

use crate::args::{EngineArgs, Place, RuleArgs, has_extension};
use crate::failure::Failure;
use crate::scene::Scene;
use crate::units::Units;

pub fn is_mesh(path: &Path) -> bool {
    has_extension(path, "mesh") || has_extension(path, "obj")
}

pub fn refuse(option: &str, is_given: bool, reason: &str) -> Result<(), Failure> {
    let refusal =
        || Failure::BadInput(format!("{option} does not work with any-angle paths: {reason}"));
    if is_given { Err(refusal()) } else { Ok(()) }
}

pub struct MeshScene {
    ground: Ground,
    pub units: Units,
    pub inputs: Vec<PathBuf>,
    /// A mesh is mended and triangulated as it is read.
    pub reading_time: Duration,
}

enum Ground {
    Mesh(NavMesh),
    Grid(Map, Box<Profile>),
}

impl MeshScene {
    pub fn load(path: &Path, rules: &RuleArgs, engine: &EngineArgs) -> Result<Self, Failure> {
        refuse("--within", rules.within.is_some(), "give several --to")?;
        refuse("--escape", rules.escape, "--snap moves a start out of a wall")?;
        refuse("--labels", engine.labels.is_some(), "their labels are not saved")?;
        if !is_mesh(path) {
            let Scene { map, profile, units, inputs, .. } = Scene::load(path, rules)?;
            return Ok(Self {
                ground: Ground::Grid(map, profile.into()),
                units,
                inputs,
                reading_time: Duration::ZERO,
            });
        }
        let mut for_other_maps = rules.for_grids().chain(rules.format.for_graphs());
        if let Some(option) = for_other_maps.next() {
            let path = path.display();
            return Err(Failure::BadInput(format!(
                "{path}: {option} does not apply to a mesh, which has its own units and is made for one size of agent"
            )));
        }
        let (began, mesh) = (
            Instant::now(),
            read_mesh_with(
                path,
                MeshOptions::default().climb(rules.format.climb).weld(rules.format.weld),
            )?,
        );
        Ok(Self {
            ground: Ground::Mesh(mesh),
            units: Units::OF_MESH,
            inputs: vec![path.into()],
            reading_time: began.elapsed(),
        })
    }

    pub fn add_to(&self, engine: &mut Engine) -> Result<MeshId, Failure> {
        match &self.ground {
            Ground::Mesh(mesh) => Ok(engine.add_mesh(mesh.clone())),
            Ground::Grid(map, profile) => {
                let map = engine.add_map(map.clone());
                let layer = engine.add_layer(map, Profile::clone(profile))?;
                Ok(engine.any_angle(layer)?)
            }
        }
    }

    pub fn picture(&self) -> Picture {
        match &self.ground {
            Ground::Mesh(mesh) => Picture::of_mesh(mesh),
            Ground::Grid(map, profile) => Picture::new(map, profile),
        }
    }

    pub fn queries(
        &self,
        path: &Path,
    ) -> Result<impl Iterator<Item = Result<MeshQuery, FileError>> + use<>, FileError> {
        let map = if let Ground::Grid(map, _) = &self.ground { Some(map) } else { None };
        // A scenario is always in cells.
        let units = if has_extension(path, "scen") { Units::OF_MESH } else { self.units };
        Ok(read_mesh_queries(path, map)?.map(move |row| {
            let mut query = row?;
            (query.start, query.goal) = (units.on_map(query.start), units.on_map(query.goal));
            Ok(query)
        }))
    }

    pub fn point(&self, place: Place) -> Result<MeshPoint, Failure> {
        match (place, &self.ground) {
            (Place::Pair(plan), _) => Ok(self.units.on_map(plan.into())),
            (Place::Triple(point), Ground::Mesh(_)) => Ok(point.into()),
            (_, Ground::Mesh(_)) => {
                Err(Failure::BadInput(format!("a position on a mesh is X,Z or X,Y,Z, not {place}")))
            }
            (_, Ground::Grid(..)) => Err(Failure::BadInput(format!(
                "a position is two numbers, such as 12.5,7, not {place}"
            ))),
        }
    }

    pub fn apply(&self, rules: &RuleArgs, request: MeshRequest) -> MeshRequest {
        let in_cells = |length: f64| length / self.units.cell_size();
        // A path's own cost, as printed, lets it through.
        let limit = rules.cost_limit.map(|it| in_cells(it + 1e-9));
        request
            .with_partial(rules.partial)
            .with_snap(in_cells(rules.snap.unwrap_or(0.0)))
            .with_length_limit(limit)
    }
}

/// Seeded points, spread evenly over a mesh.
pub struct RandomPoints {
    rng: fastrand::Rng,
    mesh: NavMesh,
    /// Each triangle, with the area of all up to it.
    triangles: Vec<(f64, [MeshPoint; 3])>,
}

impl RandomPoints {
    pub fn new(mesh: &NavMesh, seed: u64) -> Self {
        Self { rng: fastrand::Rng::with_seed(seed), mesh: mesh.clone(), triangles: Vec::new() }
    }

    pub fn request(&mut self) -> Result<MeshRequest, Failure> {
        let nowhere =
            || Failure::BadInput("no random request can be made: the unit fits nowhere".into());
        self.point()
            .zip(self.point())
            .map(|(start, goal)| MeshRequest::new(start, goal))
            .ok_or_else(nowhere)
    }

    fn point(&mut self) -> Option<MeshPoint> {
        if self.triangles.is_empty() {
            let add = |sum: &mut f64, [a, b, c]: [MeshPoint; 3]| {
                *sum += ((b.x - a.x) * (c.z - a.z) - (b.z - a.z) * (c.x - a.x)).abs();
                Some((*sum, [a, b, c]))
            };
            self.triangles = self.mesh.triangles().scan(0.0, add).collect();
        }
        let area = self.rng.f64() * self.triangles.last()?.0;
        let (_, corners) = self.triangles[self.triangles.partition_point(|it| it.0 < area)];
        let (one, other) = (self.rng.f64(), self.rng.f64());
        let shares = [one.min(other), (one - other).abs(), 1.0 - one.max(other)];
        let mean = |axis: fn(MeshPoint) -> f64| {
            let sum: f64 =
                corners.into_iter().zip(shares).map(|(it, share)| axis(it) * share).sum();
            (sum * 1e4).round() / 1e4
        };
        let y = self.mesh.has_heights().then(|| mean(|it| it.y.unwrap_or(0.0)));
        self.mesh.nearest_point(MeshPoint { x: mean(|it| it.x), y, z: mean(|it| it.z) })
    }
}

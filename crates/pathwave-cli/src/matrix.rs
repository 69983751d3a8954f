//! `pathwave matrix`.

use std::path::{Path, PathBuf};

use pathwave::{Cost, CostTable};
use pathwave_io::{FileError, read_nodes, read_points, read_points_on, write_matrix};

use crate::args::MatrixArgs;
use crate::failure::Failure;
use crate::graph_scene::GraphScene;
use crate::output;
use crate::scene::Scene;

/// Their costs take 4 GiB.
const MAX_ENTRIES: usize = 1 << 30;

pub fn on_grid(args: &MatrixArgs) -> Result<(), Failure> {
    args.refuse_what_needs_paths()?;
    let Scene { map, profile, units, inputs, .. } = Scene::load(&args.map, &args.rules)?;
    let [mut starts, mut goals] = args.read_ends(&inputs, |path| match units.placement {
        Some(_) => read_points(path, units.placement),
        None => read_points_on(path, &map),
    })?;
    let (scale, limit) = (map.scale(), args.rules.cost_limit(&units));
    let mut engine = args.engine.start()?;
    let map = engine.add_map(map);
    let layer = engine.add_layer(map, profile)?;
    args.engine.load_labels(|file| engine.load_labels(layer, file))?;

    for cell in starts.iter_mut().chain(&mut goals) {
        *cell = engine.snap(layer, *cell, units.distance(args.rules.snap))?;
    }
    for (path, cells) in std::iter::once(&args.points).chain(&args.targets).zip([&starts, &goals]) {
        let n_unfit = cells.iter().filter(|&&cell| engine.fits(layer, cell) == Ok(false)).count();
        if n_unfit > 0 {
            let (path, n_all) = (path.display(), cells.len());
            log::warn!("{path}: the unit does not fit at {n_unfit} of the {n_all} points");
        }
    }
    let costs = engine.cost_matrix(layer, &starts, &goals, args.engine.options())?;

    // Costs beyond a limit are meant to be left out, unless the limit itself does not fit.
    if limit.is_none_or(|limit| limit >= Cost::MAX) {
        for (goal_ix, &goal) in goals.iter().enumerate() {
            for (start_ix, &start) in starts.iter().enumerate() {
                if costs.get(start_ix, goal_ix).is_none() && engine.connected(layer, start, goal)? {
                    return Err(Failure::BadInput(format!(
                        "the cost from the cell {start} to {goal} is above {}. Give {}a --cost-limit to leave such costs out",
                        units.length(Cost::MAX),
                        if scale.is_some() { "a smaller --cost-scale, or " } else { "" },
                    )));
                }
            }
        }
    }
    args.write(&costs, [starts.len(), goals.len()], limit, |cost| units.length(cost))
}

pub fn on_graph(args: &MatrixArgs) -> Result<(), Failure> {
    args.refuse_what_needs_paths()?;
    let (graph, scene) = GraphScene::load(&args.map, &args.rules)?;
    let [starts, goals] = args.read_ends(&scene.inputs, |path| read_nodes(path, &scene.names))?;
    let mut engine = args.engine.start()?;
    let graph = engine.add_graph(graph);
    args.engine.load_labels(|file| engine.load_graph_labels(graph, file))?;
    let costs = engine.graph_cost_matrix(graph, &starts, &goals, args.engine.options())?;
    args.write(&costs, [starts.len(), goals.len()], scene.cost_limit, |cost| scene.value_of(cost))
}

impl MatrixArgs {
    pub fn refuse_what_needs_paths(&self) -> Result<(), Failure> {
        if self.rules.within.is_some() {
            let cause =
                "--within is for paths and fields, and a matrix has the costs between points";
            return Err(Failure::BadInput(cause.into()));
        }
        let options = [
            ("--partial", self.rules.partial),
            ("--escape", self.rules.escape),
            ("--turns", self.engine.turns.is_some()),
            ("--refine", self.engine.refine.is_some()),
        ];
        options.iter().find(|(_, is_given)| *is_given).map_or(Ok(()), |(option, _)| {
            Err(Failure::BadInput(format!("{option} is for paths, and a matrix has only costs")))
        })
    }

    /// The points and the targets. It also checks that the output is none of those files or the `inputs`.
    pub fn read_ends<T: Clone>(
        &self,
        inputs: &[PathBuf],
        read: impl Fn(&Path) -> Result<Vec<T>, FileError>,
    ) -> Result<[Vec<T>; 2], Failure> {
        let own = [&self.points].into_iter().chain(&self.targets).chain(&self.engine.labels);
        output::check(&self.out, own.chain(inputs))?;
        let starts = read(&self.points)?;
        let goals = self.targets.as_deref().map_or_else(|| Ok(starts.clone()), read)?;
        if starts.len().saturating_mul(goals.len()) > MAX_ENTRIES {
            let (n_rows, n_columns) = (starts.len(), goals.len());
            return Err(Failure::BadInput(format!(
                "a matrix has at most {MAX_ENTRIES} costs, not {n_rows} x {n_columns}"
            )));
        }
        Ok([starts, goals])
    }

    fn write(
        &self,
        costs: &CostTable,
        shape: [usize; 2],
        limit: Option<Cost>,
        number: impl Fn(Cost) -> f64,
    ) -> Result<(), Failure> {
        let is_within = |cost: &Cost| limit.is_none_or(|limit| *cost <= limit);
        let number_at =
            |row, column| costs.get(row, column).filter(is_within).map_or(f64::INFINITY, &number);
        output::write(|| write_matrix(&self.out, shape, number_at))
    }
}

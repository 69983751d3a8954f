//! `pathwave devices --check`: the same work on each GPU and on the CPU, through every kernel.

use std::any::Any;
use std::io::{self, Write};
use std::time::Instant;

use pathwave::{
    Agent, AgentSpec, Algorithm, Backend, Cell, ClusterSize, Cost, Crowd, DeviceKind, DiffusionRun,
    Edit, Engine, Error, FieldSpec, Graph, GraphEdit, GraphRequest, HexLayout, LayerId, Link, Map,
    MapId, MeshPaths, MeshPoint, MeshRequest, NodeId, Options, Paths, Profile, Request, Routes,
    Side, Terrain, internals,
};

use crate::failure::Failure;

const SIDE: i32 = 100;

/// Each kind of map has kernels of its own.
#[derive(Clone, Copy, Debug)]
enum Weights {
    Equal,
    /// With closed moves too.
    Varied,
    Wide,
    /// Varied, on hexagons.
    Hexagonal,
}

impl Weights {
    fn map(self, dice: &mut fastrand::Rng) -> Result<Map, Error> {
        let (side, greatest) = (SIDE as u32, if matches!(self, Self::Equal) { 1 } else { 9 });
        let weight = |_| if dice.u8(..100) < 15 { 0 } else { dice.u8(1..=greatest) };
        let weights = Vec::from_iter((0..side * side).map(weight));
        let mut map = Map::new(side, side, &weights)?;
        match self {
            Self::Equal => {}
            Self::Varied => (0..320).try_for_each(|_| {
                map.close_move((dice.i32(0..SIDE), dice.i32(0..SIDE)), Side::East)
            })?,
            Self::Hexagonal => map = map.with_hexagons(HexLayout::OddQ),
            Self::Wide => {
                let cubes = Vec::from_iter(weights.iter().map(|&it| 0.7 * f64::from(it).powi(3)));
                map = Map::from_weights(side, side, &cubes)?;
            }
        }
        Ok(map)
    }
}

/// What each check found.
#[derive(Default)]
struct Findings(Vec<(String, Box<dyn Finding>)>);

trait Finding: Any {
    fn equals(&self, other: &dyn Finding) -> bool;
}

impl<T: Any + PartialEq> Finding for T {
    fn equals(&self, other: &dyn Finding) -> bool {
        (other as &dyn Any).downcast_ref() == Some(self)
    }
}

pub fn run() -> Result<(), Failure> {
    let (gpus, mut out) = (pathwave::gpus(), io::stdout().lock());
    if gpus.is_empty() {
        return Err(Error::NoGpu.into());
    }
    writeln!(out)?;
    let mut n_failed = 0;
    for (gpu_ix, gpu) in gpus.iter().enumerate() {
        // Races show only when many searches run at once.
        let n_requests = if gpu.kind == DeviceKind::SoftwareGpu { 24 } else { 2000 };
        let exercise_on = |backend| {
            Engine::builder()
                .backend(backend)
                .gpu(gpu_ix)
                .build()
                .and_then(|engine| exercise(engine, n_requests))
        };
        let (expected, began) = (exercise_on(Backend::Cpu)?, Instant::now());
        let verdict = exercise_on(Backend::Gpu)
            .map_err(|error| error.to_string())
            .and_then(|found| found.compare(&expected));
        n_failed += usize::from(verdict.is_err());
        match verdict {
            Ok(n_checks) => writeln!(
                out,
                "{gpu} ({}): ok, {n_checks} checks equal the CPU's, in {:.1?}",
                gpu.api,
                began.elapsed()
            ),
            Err(cause) => writeln!(out, "{gpu} ({}): FAILED: {cause}", gpu.api),
        }?;
    }
    if n_failed == 0 {
        Ok(())
    } else {
        Err(Failure::Other(format!("{n_failed} of {} GPUs failed", gpus.len())))
    }
}

impl Findings {
    fn note(&mut self, name: impl Into<String>, found: impl Finding) {
        self.0.push((name.into(), Box::new(found)));
    }

    /// Returns the number of checks.
    fn compare(&self, expected: &Self) -> Result<usize, String> {
        let wrong = self
            .0
            .iter()
            .zip(&expected.0)
            .filter(|(found, expected)| !(*found.1).equals(&*expected.1));
        let names: Vec<_> = wrong.map(|((name, _), _)| name.as_str()).collect();
        if names.is_empty() {
            Ok(self.0.len())
        } else {
            Err(format!("it differs from the CPU in {}", names.join(", ")))
        }
    }
}

fn exercise(mut engine: Engine, n_requests: usize) -> Result<Findings, Error> {
    let (mut findings, mut dice) = (Findings::default(), fastrand::Rng::with_seed(1));
    for (weights, kind) in [
        ("equal", Weights::Equal),
        ("varied", Weights::Varied),
        ("wide", Weights::Wide),
        ("hexagons'", Weights::Hexagonal),
    ] {
        let map = kind.map(&mut dice)?;
        let mut cell = || Cell::new(dice.i32(0..SIDE), dice.i32(0..SIDE));
        let goals: Vec<_> = std::iter::repeat_with(&mut cell)
            .filter(|&at| map.terrain(at) != Some(Terrain::WALL))
            .take(2)
            .collect();
        let requests: Vec<_> = (0..n_requests)
            .map(|ix| Request::new(cell(), goals[ix % 2]).with_escape(ix % 3 == 0))
            .collect();
        let map = engine.add_map(map);
        let layer = engine.add_layer(map, Profile::default())?;

        let mut paths = Paths::new();
        for algorithm in internals::algorithms().map(|it| it.algorithm) {
            // An algorithm that refuses the layer must do so on both backends.
            let mut solve = |engine: &mut Engine| {
                engine.solve_into(layer, &requests, algorithm, &mut paths).map(|_| paths.clone())
            };
            let first = solve(&mut engine);
            let has_interim = internals::skip_interim(&mut engine, layer, algorithm.into());
            let second = internals::block_on(has_interim).then(|| solve(&mut engine));
            findings.note(format!("{algorithm:?} on {weights} weights"), (first, second));
        }
        #[cfg(feature = "gpu")]
        for algorithm in [Algorithm::AStar, Algorithm::Auto, Algorithm::Hpa] {
            let paths = in_place(&mut engine, layer, algorithm, &requests)?;
            findings.note(format!("a GpuBatch by {algorithm:?} on {weights} weights"), paths);
        }
        fields(&mut engine, (map, layer), &requests, &mut findings)?;
        engine.store_routes(layer, ClusterSize::default())?;
        engine.solve_into(
            layer,
            &requests,
            Options::from(Algorithm::Hpa).smooth(!matches!(kind, Weights::Hexagonal)),
            &mut paths,
        )?;
        findings.note(format!("stored and smoothed routes on {weights} weights"), paths.clone());
    }
    // Labels of a graph whose arcs lead anywhere would be very large.
    let arc = |ix: u32| (ix % 5000, (ix + 4970 + dice.u32(..60)) % 5000, Cost(dice.u32(..50)));
    let arcs = Vec::from_iter((0..20_000).map(arc));
    let halved = |&(from, to, Cost(weight))| GraphEdit::set_arc(from, to, Cost(weight / 2));
    let edits = Vec::from_iter(arcs.iter().step_by(500).map(halved));
    let (graph, mut routes) = (engine.add_graph(Graph::new(5000, arcs)?), Routes::new());
    let requests: Vec<_> = (0..n_requests / 4)
        .map(|ix| {
            GraphRequest::to_any(
                dice.u32(..5000),
                Vec::from_iter((0..=ix % 2).map(|_| NodeId(dice.u32(..5000)))),
            )
        })
        .collect();
    for algorithm in internals::algorithms().filter(|it| it.runs_on_graphs).map(|it| it.algorithm) {
        engine.solve_graph_into(graph, &requests, algorithm, &mut routes)?;
        findings.note(format!("{algorithm:?} on a graph"), routes.clone());
    }
    engine.edit_graph(graph, &edits)?;
    engine.solve_graph_into(graph, &requests, Algorithm::Labels, &mut routes)?;
    findings.note("repaired labels on a graph", routes);
    any_angle(&mut engine, &mut dice, n_requests, &mut findings)?;
    links(&mut engine, &mut dice, n_requests, &mut findings)?;
    crowds(&mut engine, &mut dice, n_requests, &mut findings)?;
    Ok(findings)
}

/// A third of the agents start on one point, so their bucket overflows.
fn crowds(
    engine: &mut Engine,
    dice: &mut fastrand::Rng,
    n_agents: usize,
    findings: &mut Findings,
) -> Result<(), Error> {
    for (weights, kind) in [("varied", Weights::Varied), ("wide", Weights::Wide)] {
        let map = engine.add_map(kind.map(dice)?);
        let layer = engine.add_layer(map, Profile::default())?;
        let mut place = || engine.snap(layer, (dice.i32(0..SIDE), dice.i32(0..SIDE)), 99);
        let (gate, market) = (place()?, FieldSpec::new(place()?));
        let agent = |ix: usize| {
            let agent =
                AgentSpec::at(if ix.is_multiple_of(3) { gate } else { place()? }).with_speed(0.3);
            Ok(if ix.is_multiple_of(8) {
                agent.with_destination(gate)
            } else {
                agent.with_destination(market.clone())
            })
        };
        let agents = (0..5 * n_agents).map(agent).collect::<Result<Vec<_>, Error>>()?;
        let mut crowd = engine.crowd_simulation(layer)?;
        engine.add_agents(&mut crowd, &agents)?;
        engine.step_crowd(&mut crowd, 40)?;
        findings.note(
            format!("a crowd that keeps apart, on {weights} weights"),
            engine.save_crowd(&crowd)?,
        );
    }
    Ok(())
}

/// The requests have one goal, as the GPU takes a field for each.
fn links(
    engine: &mut Engine,
    dice: &mut fastrand::Rng,
    n_requests: usize,
    findings: &mut Findings,
) -> Result<(), Error> {
    let mut map = Weights::Equal.map(dice)?;
    let mut cell = || Cell::new(dice.i32(0..SIDE), dice.i32(0..SIDE));
    for cost in 0..12 {
        map.add_link(Link::new(cell(), cell(), cost.into())?)?;
    }
    let (map, goal) = (engine.add_map(map), cell());
    let (layer, mut paths) = (engine.add_layer(map, Profile::default())?, Paths::new());
    let requests = Vec::from_iter((0..n_requests).map(|_| Request::new(cell(), goal).with_snap(9)));
    for algorithm in [Algorithm::Field, Algorithm::Landmarks, Algorithm::Labels] {
        engine.solve_into(layer, &requests, algorithm, &mut paths)?;
        findings.note(format!("{algorithm:?} with links"), paths.clone());
    }
    Ok(())
}

/// Ends on the corners of cells give many paths of one length.
fn any_angle(
    engine: &mut Engine,
    dice: &mut fastrand::Rng,
    n_requests: usize,
    findings: &mut Findings,
) -> Result<(), Error> {
    let map = engine.add_map(Map::from_fn(40, 40, |_| Terrain((dice.u8(..100) >= 15).into()))?);
    let layer = engine.add_layer(map, Profile::default())?;
    let (mesh, mut paths) = (engine.any_angle(layer)?, MeshPaths::new());
    let mut point = || MeshPoint::from([(); 2].map(|()| f64::from(dice.u8(..=40))));
    let request = |ix| MeshRequest::to_any(point(), Vec::from_iter((0..=ix % 2).map(|_| point())));
    let requests = Vec::from_iter((0..n_requests).map(request));
    for algorithm in [Algorithm::AStar, Algorithm::Labels] {
        engine.solve_mesh_into(mesh, &requests, algorithm, &mut paths)?;
        findings.note(format!("{algorithm:?} at any angle"), paths.clone());
    }
    Ok(())
}

/// The paths between the ends of `requests`, from a `GpuBatch` if the engine has a GPU.
#[cfg(feature = "gpu")]
fn in_place(
    engine: &mut Engine,
    layer: LayerId,
    algorithm: Algorithm,
    requests: &[Request],
) -> Result<Vec<crate::in_place::Found>, Error> {
    use crate::in_place::{InPlace, Method, found};
    let plain = Vec::from_iter(requests.iter().map(|it| Request::new(it.start(), it.goals()[0])));
    let (method, mut expected) = (Method { algorithm, ..Method::default() }, Paths::new());
    engine.solve_into(layer, &plain, algorithm, &mut expected)?;
    match engine.gpu_device() {
        Some(_) => InPlace::new(engine, layer, method, &plain, &expected)?.paths(),
        None => Ok(expected.iter().map(found).collect()),
    }
}

fn fields(
    engine: &mut Engine,
    (map, layer): (MapId, LayerId),
    requests: &[Request],
    findings: &mut Findings,
) -> Result<(), Error> {
    let (goals, starts) = (
        [0, 1].map(|ix| requests[ix].goals()[0]),
        Vec::from_iter(requests.iter().map(Request::start)),
    );
    let mut field = engine.field(layer, &FieldSpec::to_any(goals))?;
    engine.edit_map(map, &[Edit::fill((20, 50), (80, 51), Terrain::WALL)])?;
    engine.repair_field(&mut field)?;
    findings.note(
        "a repaired field",
        (engine.read_field(&field)?, engine.sample_field(&field, &starts)?),
    );

    let mut crowd = Crowd::new(starts.iter().map(|&start| Agent::at(start, 100_000)).collect());
    (0..10).try_for_each(|_| engine.move_crowd(&mut crowd, &field))?;
    findings.note("a crowd", engine.read_crowd(&crowd)?);

    // Diffusion is refused on wide weights.
    if engine.map(map)?.scale().is_some() {
        return Ok(());
    }
    let mut diffusion = engine.diffusion(layer)?;
    engine.diffuse(
        &mut diffusion,
        &DiffusionRun::steps(30).with_goal(goals[0], 9).with_damping(starts, 100),
    )?;
    findings.note("a damped diffusion", engine.export_diffusion(&diffusion)?);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_is_named() {
        let on_cpu = |n_requests| {
            exercise(Engine::builder().backend(Backend::Cpu).build().unwrap(), n_requests).unwrap()
        };
        assert!(on_cpu(8).compare(&on_cpu(8)).unwrap() >= 40);
        assert!(on_cpu(9).compare(&on_cpu(8)).unwrap_err().contains("Jps on equal weights"));
    }

    #[test]
    fn fields_that_print_alike_are_told_apart() {
        let to = |goal: (i32, i32)| {
            let (mut engine, mut findings) =
                (Engine::builder().backend(Backend::Cpu).build().unwrap(), Findings::default());
            let map = engine.add_map(Map::new(3, 1, &[1; 3]).unwrap());
            let layer = engine.add_layer(map, Profile::default()).unwrap();
            let field = engine.field(layer, &FieldSpec::to_any([goal])).unwrap();
            findings.note("a field", engine.read_field(&field).unwrap());
            findings
        };
        assert_eq!(to((0, 0)).compare(&to((0, 0))), Ok(1));
        assert!(to((0, 0)).compare(&to((2, 0))).is_err());
    }
}

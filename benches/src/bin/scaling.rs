//! Pairs of jobs that need about the same work, although one looks far larger. Fails if that one
//! takes over five times as long, and a tenth of a second more.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use pathwave::{
    Algorithm, Backend, Cell, Cost, Edit, Engine, Graph, GraphRequest, LayerId, Map, MapId, NodeId,
    Paths, Profile, Request, Scheduler, Side, Submission, Terrain,
};
use pathwave_tests::generate::{self, Dice};
use pathwave_tests::reference::cells;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Size {
    Plain,
    Large,
}

impl Size {
    fn pick<T>(self, plain: T, large: T) -> T {
        if self == Self::Plain { plain } else { large }
    }
}

type Job = fn(Size) -> Result<Duration>;

const JOBS: [(&str, Job); 8] = [
    ("16 goals in turn: at once, and through a scheduler", scheduled_goals),
    ("20,000 requests to one goal, and to one set of 20,000", shared_goal_set),
    ("a graph, to one node and to the nearest of 1,000", graph_goal_set),
    ("one-way moves: 100 and 5,000 requests without a path", one_way_moves),
    ("20 edits: one region, and a million", many_regions),
    ("under a unit of size 64: one edit, and its 4,096 cells", overlapping_edits),
    ("a unit as large as the map, and 64 times that", huge_unit),
    ("diffusion for one step: 64² and 512² cells", short_diffusion),
];

fn main() -> Result<()> {
    println!("| jobs | plain | large |\n| --- | --- | --- |");
    let mut slow = Vec::new();
    for (name, job) in JOBS {
        let (plain, large) = (job(Size::Plain)?, job(Size::Large)?);
        println!("| {name} | {plain:.1?} | {large:.1?} |");
        slow.extend((large > 5 * plain + Duration::from_millis(100)).then_some(name));
    }
    ensure!(slow.is_empty(), "too slow: {slow:?}");
    Ok(())
}

fn time<T>(work: impl FnOnce() -> Result<T, pathwave::Error>) -> Result<Duration> {
    let began = Instant::now();
    work()?;
    Ok(began.elapsed())
}

fn open_map(side: u32) -> Map {
    generate::noise(side, side, 0, 1, 1)
}

fn engine_with(map: Map, unit_size: u32) -> Result<(Engine, MapId, LayerId), pathwave::Error> {
    let mut engine = Engine::builder().backend(Backend::Cpu).build()?;
    let map = engine.add_map(map);
    let layer = engine.add_layer(map, Profile::default().with_unit_size(unit_size)?)?;
    Ok((engine, map, layer))
}

fn scheduled_goals(size: Size) -> Result<Duration> {
    let (map, mut dice) = (generate::noise(512, 512, 0, 9, 1), Dice::new(1));
    let goals = [(); 16].map(|()| dice.cell(&map));
    let requests =
        Vec::from_iter((0..8000).map(|ix| Request::new(dice.cell(&map), goals[ix % 16])));
    let (mut engine, _, layer) = engine_with(map, 1)?;
    match size {
        Size::Plain => time(|| engine.solve(layer, &requests)),
        Size::Large => {
            time(|| Scheduler::new(engine)?.submit(Submission::new(layer, requests))?.wait())
        }
    }
}

fn shared_goal_set(size: Size) -> Result<Duration> {
    let (map, mut dice) = (open_map(512), Dice::new(2));
    let goals: Arc<[Cell]> = (0..size.pick(1, 20_000)).map(|_| dice.cell(&map)).collect();
    let requests =
        Vec::from_iter((0..20_000).map(|_| Request::to_any(dice.cell(&map), goals.clone())));
    let (mut engine, _, layer) = engine_with(map, 1)?;
    time(|| engine.solve(layer, &requests))
}

fn graph_goal_set(size: Size) -> Result<Duration> {
    const N_NODES: u32 = 90_000;
    let (mut dice, mut arcs) = (Dice::new(3), Vec::new());
    for (node, stride) in (0..N_NODES).flat_map(|node| [(node, 1), (node, 300)]) {
        let (other, weight) = ((node + stride) % N_NODES, Cost(dice.roll(1..=9)));
        arcs.extend([(node, other, weight), (other, node, weight)]);
    }
    let mut engine = Engine::builder().backend(Backend::Cpu).build()?;
    let graph = engine.add_graph(Graph::new(N_NODES, arcs)?);
    let goals: Arc<[NodeId]> = (N_NODES / 2..).take(size.pick(1, 1000)).map(NodeId).collect();
    let requests = Vec::from_iter((0..8).map(|start| GraphRequest::to_any(start, goals.clone())));
    time(|| engine.solve_graph(graph, &requests))
}

/// Every cell is a region of its own.
fn one_way_moves(size: Size) -> Result<Duration> {
    let (mut map, mut dice) = (open_map(512), Dice::new(4));
    for cell in cells(&open_map(512)) {
        [Side::West, Side::North].into_iter().try_for_each(|side| map.close_move(cell, side))?;
    }
    let mut roll = |range| dice.roll(range) as i32;
    let westward = |_| Request::new((roll(10..=110), roll(10..=60)), (roll(0..=9), 500));
    let requests = Vec::from_iter((0..size.pick(100, 5000)).map(westward));
    let (mut engine, _, layer) = engine_with(map, 1)?;
    time(|| engine.solve(layer, &requests))
}

fn many_regions(size: Size) -> Result<Duration> {
    let pitch = size.pick(1, 2);
    let map =
        Map::from_fn(2048, 2048, |Cell { x, y }| Terrain((x % pitch + y % pitch == 0).into()))?;
    let (mut engine, map, layer) = engine_with(map, 1)?;
    let mut edit_and_ask = |x| {
        engine.edit_map(map, &[Edit::set_terrain((2 * x, 64), Terrain::WALL)])?;
        engine.solve(layer, &[Request::new((0, 0), (0, 0))]).map(drop)
    };
    time(|| (0..20).try_for_each(&mut edit_and_ask))
}

fn overlapping_edits(size: Size) -> Result<Duration> {
    let (mut engine, map, layer) = engine_with(open_map(1024), 64)?;
    let each = cells(&open_map(64))
        .map(|Cell { x, y }| Edit::set_terrain((x + 400, y + 400), Terrain::WALL))
        .collect();
    let edits = size.pick(vec![Edit::fill((400, 400), (463, 463), Terrain::WALL)], each);
    time(|| engine.edit_map(map, &edits).and(engine.fits(layer, (99, 99))))
}

fn huge_unit(size: Size) -> Result<Duration> {
    time(|| engine_with(open_map(256), size.pick(256, 16_384)))
}

fn short_diffusion(size: Size) -> Result<Duration> {
    let (mut engine, _, layer) = engine_with(open_map(size.pick(64, 512)), 1)?;
    time(|| {
        engine.solve_into(
            layer,
            &[Request::new((9, 9), (9, 10))],
            Algorithm::Diffusion,
            &mut Paths::new(),
        )
    })
}

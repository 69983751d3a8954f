//! The golden hashes. A change to one breaks the promise that releases agree with each other.
//!
//! All of it is `async`, so that a browser runs the same code as the native tests.

use std::collections::BTreeMap;
use std::pin::Pin;
use std::sync::Arc;

use pathwave::{
    Agent, AgentSpec, Algorithm, Cell, ClusterSize, Crowd, DiffusionRun, Edit, Engine, Error,
    FieldGrid, FieldSpec, Flow, Map, MeshPaths, MeshPoint, MeshRequest, ModelError, Options, Paths,
    Profile, Request, Terrain, internals,
};

use crate::generate::{self, Dice};
use crate::scene::Scene;

type Hashes = Result<Vec<String>, Error>;

/// Some work, and the hashes of its answers.
#[derive(Clone, Copy, Debug)]
pub struct Golden {
    /// What it is about.
    pub name: &'static str,
    /// What every backend must find.
    pub expected: &'static [&'static str],
    /// Does the work.
    pub hashes: for<'a> fn(&'a mut Engine) -> Pin<Box<dyn Future<Output = Hashes> + 'a>>,
}

macro_rules! golden {
    ($($work:ident: $expected:expr,)*) => {
        &[$(Golden { name: stringify!($work), expected: &$expected, hashes: |it| Box::pin($work(it)) }),*]
    };
}

/// All of them.
pub const ALL: &[Golden] = golden! {
    exact_paths: ["55b0e9462cf14155", "2e3b7567fb598f72", "ab72a57dc0113ff5", "4c95c7ac3ac78e33"],
    hpa: ["04f1a042d0046a77", "1aa8cc9ab03e53fe", "0300c9007514bf95"],
    smoothing: ["36a8654c5ffc91dc", "ad7c597ee389bd74"],
    wide_weights: ["73c4d453c1dc3a88", "ed43a435c5ab018a"],
    hexagons: ["6b743ffff045bc41", "d80d6fbcc2c5bb3c"],
    links: ["8653c975b2db3745"],
    any_angle: ["e25fffda7bfc2207"],
    diffusion: ["a95d57c6ac7112a5", "026d50ffc87bf905", "b309bf5b081e3d8a"],
    town: ["9036c77bc5860173"],
};

/// The FNV-1a hash of `bytes`, in hexadecimal.
pub fn fnv1a(bytes: impl IntoIterator<Item = u8>) -> String {
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", bytes.into_iter().fold(0xcbf2_9ce4_8422_2325, mix))
}

/// All that is in `paths`.
pub fn bytes_of(paths: &Paths) -> Vec<u8> {
    let mut bytes = Vec::new();
    for path in paths.iter() {
        bytes.extend(path.status().name().bytes());
        bytes.extend(path.cost().map_or(u32::MAX, |cost| cost.0).to_le_bytes());
        bytes.extend(
            path.turning_points().flat_map(|cell| [cell.x, cell.y]).flat_map(i32::to_le_bytes),
        );
        bytes.extend(path.links().flat_map(|link| link.id.0.to_le_bytes()));
    }
    bytes
}

/// Whether `error` says that an algorithm does not take a layer.
pub fn is_refusal(error: &Error) -> bool {
    matches!(
        error,
        Error::Jumps(_)
            | Error::Labels(_)
            | Error::TooManyLinks { .. }
            | Error::Model(ModelError::NeedsNoLinks(_))
    )
}

/// The cells that the moves of `grid` lead through, from `from` on.
pub fn climb(grid: &FieldGrid, from: Cell) -> impl Iterator<Item = Cell> {
    let next = |&cell: &Cell| {
        if let Flow::Toward(next) = grid.sample(cell).flow { Some(next) } else { None }
    };
    std::iter::successors(Some(from), next).take((grid.width() * grid.height()) as usize + 1)
}

/// A size of clusters, from the least to the default.
pub fn any_size(seed: u64) -> u32 {
    Dice::new(!seed).pick(&[4, 4, 5, 7, 8, 9, 12, 17, 25, 32])
}

/// Solves each scene in each of its ways that takes it. Ways that disagree spoil the hash.
async fn hash_of<const N: usize>(
    engine: &mut Engine,
    groups: [impl IntoIterator<Item = (Scene, Vec<Options<'static>>)>; N],
) -> Hashes {
    let (mut hashes, mut n_answers) = (Vec::new(), BTreeMap::new());
    for group in groups {
        let mut bytes = Vec::new();
        for (Scene { map, profile, requests }, ways) in group {
            let (map, mut answers) = (engine.add_map(map), Vec::new());
            let layer = engine.add_layer(map, profile)?;
            for (way_ix, options) in ways.into_iter().enumerate() {
                let (mut paths, n_before) = (Paths::new(), answers.len());
                internals::skip_interim(engine, layer, options).await;
                match engine.solve_into_async(layer, &requests, options, &mut paths).await {
                    Err(error) if is_refusal(&error) => {}
                    outcome => answers.push(outcome.map(|_| paths)?),
                }
                *n_answers.entry(way_ix).or_insert(0) += answers.len() - n_before;
            }
            engine.remove_map(map)?;
            answers.dedup();
            bytes.extend(answers.iter().flat_map(bytes_of));
        }
        hashes.push(fnv1a(bytes));
    }
    assert!(n_answers.values().all(|&it| it > 0), "a way took no scene: {n_answers:?}");
    Ok(hashes)
}

fn noise(wall_percent: u32) -> Scene {
    Scene::plain(generate::noise(200, 150, wall_percent, 1, 7), 40)
}

fn hills() -> Scene {
    Scene::plain(generate::hills(200, 150, 7), 40)
}

/// What the manual asks in each language.
fn quick_start() -> Result<Scene, Error> {
    let map = Map::from_fn(64, 48, |cell| Terrain((cell.x != 32 || cell.y >= 40).into()))?;
    let requests = vec![Request::new((0, 0), (63, 0)), Request::new((5, 40), (60, 10))];
    Ok(Scene { map, profile: Profile::default(), requests })
}

async fn exact_paths(engine: &mut Engine) -> Hashes {
    let exact = internals::algorithms().filter(|it| it.is_exact).map(|it| it.algorithm.into());
    let random = (0..60).map(|seed| Scene::random(seed, 70)).collect();
    let groups = [random, vec![noise(20)], vec![hills()], vec![quick_start()?]];
    hash_of(engine, groups.map(|it| it.into_iter().map(|it| (it, exact.clone().collect())))).await
}

async fn hpa(engine: &mut Engine) -> Hashes {
    let hpa = Options::from(Algorithm::Hpa);
    let sized = |seed| hpa.cluster_size(ClusterSize::new(any_size(seed)).expect("it is in range"));
    let random = (0..40).map(|seed| (Scene::random(seed, 70), vec![sized(seed)])).collect();
    hash_of(engine, [random, vec![(noise(20), vec![hpa])], vec![(hills(), vec![hpa])]]).await
}

async fn smoothing(engine: &mut Engine) -> Hashes {
    hash_of(engine, [noise(5), hills()].map(|it| [(it, vec![Options::default().smooth(true)])]))
        .await
}

/// A hash of the first `n_seeds` scenes by A*, and one by HPA*.
async fn by_both(engine: &mut Engine, n_seeds: u64, scene: fn(u64) -> Scene) -> Hashes {
    let by = |algorithm: Algorithm| (0..n_seeds).map(move |it| (scene(it), vec![algorithm.into()]));
    hash_of(engine, [Algorithm::AStar, Algorithm::Hpa].map(by)).await
}

async fn wide_weights(engine: &mut Engine) -> Hashes {
    by_both(engine, 40, |seed| Scene::wide(seed, 70)).await
}

async fn hexagons(engine: &mut Engine) -> Hashes {
    by_both(engine, 20, |seed| Scene::random(seed, 70).hexagonal(&mut Dice::new(seed))).await
}

async fn links(engine: &mut Engine) -> Hashes {
    let scenes = (0..8).map(|seed| Scene::random(seed, 50).with_links(&mut Dice::new(seed)));
    hash_of(engine, [scenes.map(|it| (it, vec![Algorithm::AStar.into()]))]).await
}

/// Pillars in rows give many paths of one length, and a ring gives corners with hundreds of arcs.
async fn any_angle(engine: &mut Engine) -> Hashes {
    let pillars = Map::from_fn(19, 19, |it| Terrain((it.x % 3 != 1 || it.y % 3 != 1).into()))?;
    let ring =
        Map::from_fn(400, 30, |it| Terrain((it.x % 2 == 0 || ![3, 26].contains(&it.y)).into()))?;
    let mut bytes = Vec::new();
    for map in [pillars, ring, generate::noise(60, 50, 20, 1, 7)] {
        let (dice, sides) = (&mut Dice::new(1), [map.width(), map.height()]);
        let mut point = || MeshPoint::from(sides.map(|it| f64::from(dice.roll(0..=2 * it)) / 2.0));
        let mut requests = Vec::from_iter((0..30).map(|_| MeshRequest::new(point(), point())));
        let goals = Arc::from_iter((0..4).map(|_| point()));
        requests.extend((0..10).map(|_| MeshRequest::to_any(point(), goals.clone())));
        let map = engine.add_map(map);
        let layer = engine.add_layer(map, Profile::default())?;
        let (mesh, mut answers) = (engine.any_angle(layer)?, Vec::new());
        for algorithm in [Algorithm::Auto, Algorithm::AStar, Algorithm::Dijkstra, Algorithm::Labels]
        {
            let mut paths = MeshPaths::new();
            engine.solve_mesh_into_async(mesh, &requests, algorithm, &mut paths).await?;
            answers.push(paths);
        }
        answers.dedup();
        for path in answers.iter().flat_map(MeshPaths::iter) {
            let numbers = path.length().into_iter().chain(path.points().flat_map(MeshPoint::plan));
            bytes.extend(path.status().name().bytes().chain(numbers.flat_map(f64::to_le_bytes)));
        }
    }
    Ok(vec![fnv1a(bytes)])
}

/// Scents, the climbs up them, and agents that follow a field.
async fn diffusion(engine: &mut Engine) -> Hashes {
    let Scene { map, profile, requests } = Scene::plain(generate::noise(70, 50, 15, 10, 3), 40);
    let (map, goal) = (engine.add_map(map), requests[0].start());
    let (layer, starts) = (engine.add_layer(map, profile)?, requests.iter().map(Request::start));
    let mut diffusion = engine.diffusion_async(layer).await?;
    for run in [
        DiffusionRun::until_settled().with_goal(goal, 12_345),
        DiffusionRun::steps(9).with_goal(goal, 99).with_damping(starts.clone(), 77),
    ] {
        engine.diffuse_async(&mut diffusion, &run).await?;
    }
    let scents = engine.export_diffusion_async(&diffusion).await?;
    let grid = engine.read_field_async(diffusion.field()).await?;
    let climbs = starts.clone().flat_map(|start| climb(&grid, start).take(50));

    let mut agents = Vec::from_iter(starts.map(|start| Agent::at(start, 54_321)));
    let mut crowd = Crowd::new(agents.clone());
    let field = engine.field_async(layer, &FieldSpec::new(goal)).await?;
    for _ in 0..10 {
        engine.move_crowd_async(&mut crowd, &field).await?;
        agents.extend(engine.read_crowd_async(&crowd).await?);
    }
    Ok(vec![
        fnv1a(scents.iter().flat_map(|scent| scent.to_bits().to_le_bytes())),
        fnv1a(climbs.flat_map(|cell| [cell.x, cell.y]).flat_map(i32::to_le_bytes)),
        fnv1a(agents.into_iter().flat_map(Agent::position).flat_map(i32::to_le_bytes)),
    ])
}

async fn town(engine: &mut Engine) -> Hashes {
    Ok(vec![town_hash(engine, 100, 10_000).await?])
}

/// The hash of all positions after `n_steps` in a town, in which agents come, go and are sent on, and walls are
/// built.
pub async fn town_hash(
    engine: &mut Engine,
    n_agents: usize,
    n_steps: u32,
) -> Result<String, Error> {
    let (side, dice) = (8 + 2 * n_agents.isqrt() as u32, &mut Dice::new(20));
    let map = engine.add_map(generate::noise(side, side, 6, 2, 20));
    let layer = engine.add_layer(map, Profile::default())?;
    let (mut crowd, mut ids) = (engine.crowd_simulation(layer)?, Vec::new());
    while crowd.n_steps() < n_steps.into() {
        let corner = dice.cell(engine.map(map)?);
        engine.edit_map(map, &[Edit::set_terrain(corner, Terrain(dice.pick(&[0, 1])))])?;
        let ground = engine.map(map)?.clone();
        let (market, gate) = (FieldSpec::new(dice.open_cell(&ground)), dice.open_cell(&ground));
        crowd.remove(&Vec::from_iter(ids.drain(..ids.len() / 4)))?;
        let newcomer = |ix: usize| {
            let agent =
                AgentSpec::at(if ix.is_multiple_of(3) { gate } else { dice.open_cell(&ground) });
            let agent =
                agent.with_radius(dice.pick(&[0.25, 0.4])).with_speed(dice.pick(&[0.05, 0.125]));
            agent.with_mass(dice.pick(&[50, 100, 400])).with_destination(market.clone())
        };
        let newcomers = Vec::from_iter((ids.len()..n_agents).map(newcomer));
        ids.extend(engine.add_agents(&mut crowd, &newcomers)?);
        crowd.send(&Vec::from_iter(
            ids.iter().step_by(2).map(|&id| (id, dice.open_cell(&ground).into())),
        ))?;
        engine.step_crowd_async(&mut crowd, 250).await?;
    }
    let agents = engine.read_agents_async(&crowd).await?;
    Ok(fnv1a(agents.iter().flat_map(|it| it.position).flat_map(f64::to_le_bytes)))
}

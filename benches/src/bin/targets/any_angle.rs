//! Any-angle paths on a mesh, beside the `polyanya` crate, whose lengths it checks.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use pathwave::{Algorithm, Backend, EngineBuilder, MeshPaths, MeshPoint, MeshRequest, NavMesh};
use pathwave_benches::{on, on_one_core, thousands_per_second, time};
use pathwave_io::{read_mesh, read_mesh_queries};
use pathwave_tests::generate::Dice;

use crate::figures::{Figures, milliseconds, rounded};
use crate::inputs::Inputs;

const N_REQUESTS: usize = 1 << 20;
/// Those that one core and the peer answer.
const N_FEW: usize = 2000;

struct Outcome {
    /// From the file on.
    set_up: Duration,
    rate: f64,
    paths: MeshPaths,
}

pub fn measure(inputs: &Inputs, figures: &mut Figures) -> Result<()> {
    let file = inputs.data.join("mesh/scene_mp_2p_01.mesh");
    let mesh = read_mesh(&file)?;
    let requests = varied(&mesh, &file.with_extension("mesh.scen"), N_REQUESTS)?;
    let few = &requests[..N_FEW];

    let all_cores = solve(on(Backend::Cpu), &file, &requests, Algorithm::Labels)?;
    let gpu = solve(on(Backend::Gpu), &file, &requests, Algorithm::Labels)?;
    ensure!(gpu.paths == all_cores.paths, "the GPU and the CPU disagree");
    figures.add_with("rate", gpu.rate, format!("all cores: {}", rounded(all_cores.rate)));

    let one_core = solve(on_one_core(), &file, few, Algorithm::Labels)?;
    let searched = solve(on_one_core(), &file, few, Algorithm::AStar)?;
    ensure!(one_core.paths == searched.paths, "labels and A* disagree");
    let remark = format!("A* needs none, and finds {} thousand a second", rounded(searched.rate));
    figures.add_with("set-up", milliseconds(one_core.set_up), remark);

    #[cfg(feature = "polyanya")]
    {
        let peer = by_polyanya(&mesh, few, &one_core.paths)?;
        let remark =
            format!("{} thousand a second beside {}", rounded(one_core.rate), rounded(peer));
        figures.add_with("peer", one_core.rate / peer, remark);
    }
    Ok(())
}

fn solve(
    builder: EngineBuilder,
    file: &Path,
    requests: &[MeshRequest],
    algorithm: Algorithm,
) -> Result<Outcome> {
    let (mut engine, began) = (builder.build()?, Instant::now());
    let id = engine.add_mesh(read_mesh(file)?);
    engine.prepare_mesh(id, algorithm)?;
    let (set_up, mut paths) = (began.elapsed(), MeshPaths::new());
    let (batch, _) = time(3, || engine.solve_mesh_into(id, requests, algorithm, &mut paths))?;
    Ok(Outcome { set_up, rate: thousands_per_second(requests.len(), batch), paths })
}

/// The scenario's requests at random, with each end moved a little, so that no two are alike.
fn varied(mesh: &NavMesh, scenario: &Path, count: usize) -> Result<Vec<MeshRequest>> {
    let (queries, mut dice) =
        (read_mesh_queries(scenario, None)?.collect::<Result<Vec<_>, _>>()?, Dice::new(1));
    ensure!(!queries.is_empty(), "the scenario is empty");
    let request = |_| {
        let query = queries[dice.roll(0..=queries.len() as u32 - 1) as usize];
        let [start, goal] = [query.start, query.goal].map(|end| {
            let moved =
                MeshPoint::from(end.plan().map(|it| it + f64::from(dice.roll(1..=999)) / 1000.0));
            if mesh.ray_cast(end, moved).is_none() { moved } else { end }
        });
        MeshRequest::new(start, goal)
    };
    Ok((0..count).map(request).collect())
}

/// It gets the same triangles, and merges them into larger polygons, which makes it faster.
#[cfg(feature = "polyanya")]
fn by_polyanya(mesh: &NavMesh, requests: &[MeshRequest], expected: &MeshPaths) -> Result<f64> {
    use anyhow::Context;

    let single = |point: MeshPoint| point.plan().map(|it| it as f32);
    let (mut numbers, mut vertices) = (std::collections::HashMap::new(), Vec::new());
    let mut number = |point: MeshPoint| {
        *numbers.entry(point.plan().map(f64::to_bits)).or_insert_with(|| {
            vertices.push(single(point).into());
            vertices.len() - 1
        })
    };
    let triangles = mesh.triangles().map(|it| it.map(&mut number)).collect();
    let mut peer = polyanya::Mesh::try_from(polyanya::Trimesh { vertices, triangles })
        .ok()
        .context("the peer refuses the mesh")?;
    peer.unbake();
    while peer.merge_polygons() {}
    peer.bake();
    let began = Instant::now();
    let length = |it: &MeshRequest| {
        peer.path(
            polyanya::Coords::on_mesh(single(it.start()).into()),
            polyanya::Coords::on_mesh(single(it.goals()[0]).into()),
        )
        .map(|path| f64::from(path.length))
    };
    let lengths = Vec::from_iter(requests.iter().map(length));
    let rate = thousands_per_second(requests.len(), began.elapsed());
    let differs = |(theirs, ours): &(Option<f64>, Option<f64>)| {
        theirs.zip(*ours).is_none_or(|(a, b)| (a - b).abs() > 1e-4 * b + 1e-3)
    };
    let n_unlike =
        lengths.into_iter().zip(expected.iter().map(|it| it.length())).filter(differs).count();
    ensure!(n_unlike == 0, "{n_unlike} of the peer's lengths differ");
    Ok(rate)
}

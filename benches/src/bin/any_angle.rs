//! Times any-angle paths on a mesh and on grids, beside the `polyanya` crate, whose lengths it checks.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use pathwave::{
    Algorithm, Backend, Engine, EngineBuilder, MeshId, MeshPaths, MeshPoint, MeshRequest, NavMesh,
};
use pathwave_benches::{thousands_per_second, time};
use pathwave_io::{read_map, read_mesh, read_mesh_queries};
use pathwave_tests::generate::Dice;

/// Those that one core and the peer answer.
const N_FEW: usize = 2000;

#[derive(Debug, Parser)]
#[command(about)]
struct Args {
    /// Meshes and maps of equal weights, each with a .scen beside it
    #[arg(default_values = ["mesh/scene_mp_2p_01.mesh", "dao/brc202d.map", "sc1/Aftershock.map"])]
    maps: Vec<PathBuf>,
    /// The folder that their names are relative to
    #[arg(long, env = "PATHWAVE_DATA", default_value = ".")]
    data: PathBuf,
    /// The requests of a batch on the GPU, and on all cores
    #[arg(long, default_value_t = 1 << 20)]
    queries: usize,
    /// Leave the GPU out
    #[arg(long)]
    no_gpu: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    println!(
        "Thousands a second\n\n| map | GPU | all cores | one core | set-up there | by A* | `polyanya` |\n|{}",
        " --- |".repeat(7)
    );
    args.maps.iter().try_for_each(|name| measure(&args, &args.data.join(name)))
}

fn measure(args: &Args, file: &std::path::Path) -> Result<()> {
    let is_mesh = file.extension().is_some_and(|it| it == "mesh");
    let set_up = |builder: EngineBuilder| -> Result<(Engine, MeshId, Duration)> {
        let (mut engine, began) = (builder.gpu_memory(2 << 30).build()?, Instant::now());
        let id = if is_mesh {
            engine.add_mesh(read_mesh(file)?)
        } else {
            let file = read_map(file)?;
            let map = engine.add_map(file.map);
            let layer = engine.add_layer(map, file.profile)?;
            engine.any_angle(layer)?
        };
        engine.prepare_mesh(id, Algorithm::Labels)?;
        Ok((engine, id, began.elapsed()))
    };
    let rate =
        |engine: &mut Engine, id, requests: &[MeshRequest], algorithm: Algorithm| -> Result<_> {
            let mut paths = MeshPaths::new();
            let (elapsed, _) =
                time(3, || engine.solve_mesh_into(id, requests, algorithm, &mut paths))?;
            Ok((thousands_per_second(requests.len(), elapsed), paths))
        };

    let on_cpu = Engine::builder().backend(Backend::Cpu);
    let (mut engine, id, set_up_time) = set_up(on_cpu.clone().threads(NonZeroUsize::MIN))?;
    let mesh = engine.mesh(id)?.clone();
    let requests =
        varied(&mesh, &PathBuf::from(format!("{}.scen", file.display())), args.queries.max(N_FEW))?;
    let (one_core, few) = rate(&mut engine, id, &requests[..N_FEW], Algorithm::Labels)?;
    let (by_search, searched) = rate(&mut engine, id, &requests[..N_FEW], Algorithm::AStar)?;
    ensure!(few == searched, "labels and A* disagree");
    let (mut engine, id, _) = set_up(on_cpu)?;
    let (all_cores, expected) = rate(&mut engine, id, &requests, Algorithm::Labels)?;
    let mut on_gpu = "".into();
    if !args.no_gpu {
        let (mut engine, id, _) = set_up(Engine::builder().backend(Backend::Gpu))?;
        let (rate, paths) = rate(&mut engine, id, &requests, Algorithm::Labels)?;
        ensure!(paths == expected, "the GPU and the CPU disagree");
        on_gpu = format!("{rate:.0}");
    }
    let peer = by_polyanya(&mesh, &requests[..N_FEW], &few)?;
    let name = file.file_stem().unwrap_or_default().display();
    println!(
        "| {name} | {on_gpu} | {all_cores:.0} | {one_core:.0} | {set_up_time:.0?} | {by_search:.1} | {peer:.2} |"
    );
    Ok(())
}

/// The scenario's requests at random, with each end moved a little, so that no two are alike.
fn varied(mesh: &NavMesh, scenario: &std::path::Path, count: usize) -> Result<Vec<MeshRequest>> {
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
fn by_polyanya(mesh: &NavMesh, requests: &[MeshRequest], expected: &MeshPaths) -> Result<f64> {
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
    eprintln!("{n_unlike} of the peer's {} lengths differ", requests.len());
    Ok(rate)
}

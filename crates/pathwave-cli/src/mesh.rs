//! `solve`, `bench` and `matrix` for any-angle paths: on a mesh, or with `--any-angle` on a grid.

use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::time::Instant;

use pathwave::{Algorithm, Backend, Engine, MeshPath, MeshPaths, MeshPoint, MeshRequest};
use pathwave_io::{read_mesh_points, write_matrix};

use crate::args::{BenchArgs, MatrixArgs, SolveArgs};
use crate::bench::{SetUp, make_batch, read_queries, time_runs};
use crate::failure::Failure;
use crate::mesh_scene::{MeshScene, RandomPoints, refuse};
use crate::print::{Printer, Row};
use crate::progress::Progress;
use crate::solve::{BATCH_SIZE, Summary, open_queries};
use crate::units::{Position, Units, tidy};
use crate::{output, verify};

/// The promised accuracy of a length: this share of it, and this much more.
const TOLERANCE: [f64; 2] = [1e-4, 1e-3];
/// The most points that `--spacing` may put on one path.
const MAX_POSES: f64 = 1e8;

pub fn solve(args: &SolveArgs) -> Result<(), Failure> {
    refuse("--cells", args.cells, "such a path has no cells; try --spacing")?;
    refuse("--explain", args.explain, "it explains paths along a grid")?;
    refuse("--show-clusters", args.show_clusters, "it has none")?;
    let scene = MeshScene::load(&args.map, &args.rules, &args.engine)?;
    if let Some(image) = &args.image {
        output::check(image, scene.inputs.iter().chain(&args.queries))?;
    }
    let (queries, n_requests) = open_queries(args, |path| scene.queries(path))?;
    let goals =
        args.to.iter().map(|goal| scene.point(goal.place()?)).collect::<Result<Vec<_>, _>>()?;
    let start = args.from.as_ref().map(|start| scene.point(start.place()?)).transpose()?;
    let mut picture = args.image.as_ref().map(|_| scene.picture());

    let mut engine = args.engine.start()?;
    let id = scene.add_to(&mut engine)?;
    let mut random = RandomPoints::new(engine.mesh(id)?, args.seed);
    let listed = queries
        .into_iter()
        .flatten()
        .map(|row| Ok(row.map(|it| MeshRequest::new(it.start, it.goal))?));
    let random = (0..args.random.unwrap_or(0)).map(|_| random.request());
    let mut given =
        listed.chain(start.map(|start| Ok(MeshRequest::to_any(start, goals)))).chain(random);
    let has_heights = engine.mesh(id)?.has_heights();
    let mut printer =
        Printer::new(BufWriter::new(io::stdout().lock()), args, scene.units, has_heights);
    let (progress, mut paths, mut summary) =
        (Progress::new(n_requests), MeshPaths::new(), Summary::default());

    for first_ix in (0..).step_by(BATCH_SIZE) {
        let batch =
            given.by_ref().take(BATCH_SIZE).map(|it| it.map(|it| scene.apply(&args.rules, it)));
        let requests = batch.collect::<Result<Vec<_>, Failure>>()?;
        if requests.is_empty() {
            break;
        }
        let (show, began) = (|n_answered| progress.show(first_ix + n_answered), Instant::now());
        let report = engine.solve_mesh_into(
            id,
            &requests,
            args.engine.options().on_progress(&show),
            &mut paths,
        )?;
        summary.add(paths.iter().map(MeshPath::status), report, began.elapsed());
        if let Some(picture) = &mut picture {
            paths.iter().for_each(|path| picture.draw_mesh_path(path));
        }
        let rows = requests
            .iter()
            .zip(paths.iter())
            .map(|(request, path)| row(args, scene.units, request, path));
        match progress.aside(|| printer.print(rows)) {
            Err(Failure::OutputClosed) if picture.is_some() => {}
            outcome => outcome?,
        }
    }
    drop(progress);
    if let Some((picture, path)) = picture.zip(args.image.as_ref()) {
        output::write(|| picture.save(path))?;
    }
    printer.flush()?;
    Ok(summary.print(args.format)?)
}

fn row<'a>(
    args: &SolveArgs,
    units: Units,
    request: &MeshRequest,
    path: MeshPath<'a>,
) -> Result<Row<'a>, Failure> {
    let cost = path.length().map(|it| units.mesh_length(it));
    let spell = move |point| (units.spell_point(point), None);
    let points: Box<dyn Iterator<Item = (Position, Option<f64>)>> = match args.spacing {
        Some(spacing) if cost.is_some_and(|it| it / spacing > MAX_POSES) => {
            return Err(Failure::BadInput(format!(
                "--spacing {spacing} would give a path over {MAX_POSES} points"
            )));
        }
        Some(spacing) => {
            Box::new(poses(Vec::from_iter(path.points().map(|it| units.in_world(it))), spacing))
        }
        None => Box::new(path.points().map(spell)),
    };
    Ok(Row {
        links: Vec::new(),
        start: units.spell_point(request.start()),
        goal: Some(units.spell_point(request.goals()[path.goal_index().unwrap_or(0)])),
        status: path.status(),
        cost,
        measures: cost.map(|it| [it, it / args.speed.unwrap_or(1.0)].map(tidy)),
        n_steps: Box::new(move || path.points().len() - 1),
        is_whole: path.is_whole(),
        points,
        why: None,
    })
}

/// A position and a heading at the start, after every `spacing`, and at the end. Heights go straight from turn to turn.
fn poses(points: Vec<MeshPoint>, spacing: f64) -> impl Iterator<Item = (Position, Option<f64>)> {
    let (mut ix, mut behind, mut n_poses, mut has_ended) = (0, 0.0, 0.0, points.is_empty());
    std::iter::from_fn(move || {
        (!has_ended).then_some(())?;
        let ends = |ix: usize| (points[ix], points[(ix + 1).min(points.len() - 1)]);
        let length = |ix| ends(ix).0.distance(ends(ix).1);
        while ix + 2 < points.len() && n_poses * spacing - behind >= length(ix) {
            (behind, ix) = (behind + length(ix), ix + 1);
        }
        let ((from, to), share) = (ends(ix), ((n_poses * spacing - behind) / length(ix)).min(1.0));
        (n_poses, has_ended) = (n_poses + 1.0, share >= 1.0 - 1e-12);
        let between = |from: f64, to: f64| tidy(from + share * (to - from));
        let point = MeshPoint {
            x: between(from.x, to.x),
            y: from.y.zip(to.y).map(|it| between(it.0, it.1)),
            z: between(from.z, to.z),
        };
        Some((point.into(), Some(tidy((to.z - from.z).atan2(to.x - from.x)))))
    })
}

pub fn bench(args: &BenchArgs) -> Result<(), Failure> {
    refuse(
        "--no-readback",
        args.no_readback,
        "the host joins each end to the corners that it sees",
    )?;
    let scene = MeshScene::load(&args.map, &args.rules, &args.engine)?;
    let queries = read_queries(args, |path| scene.queries(path))?;

    let mut engine = args.engine.start()?;
    let set_up = |engine: &mut Engine| {
        let (began, id) = (Instant::now(), scene.add_to(engine)?);
        engine.prepare_mesh(id, args.engine.options())?;
        Ok::<_, Failure>((id, scene.reading_time + began.elapsed()))
    };
    let (trial, first) = set_up(&mut engine)?;
    engine.remove_mesh(trial)?;
    let (id, warm) = set_up(&mut engine)?;

    let mut random = RandomPoints::new(engine.mesh(id)?, args.seed);
    let (requests, n_distinct) = make_batch(args, queries.as_deref(), |query| {
        let given = query.map(|it| MeshRequest::new(it.start, it.goal));
        Ok(scene.apply(&args.rules, given.map_or_else(|| random.request(), Ok)?))
    })?;
    let timing =
        time_runs(args, &mut engine, requests.len(), n_distinct, |engine, options, paths| {
            engine.solve_mesh_into(id, &requests, options, paths)
        })?;

    let paths = Vec::from_iter(timing.answers.iter());
    verify::repeats_agree(&paths, n_distinct)?;
    let lengths = paths
        .iter()
        .zip(queries.iter().flatten())
        .filter_map(|(path, it)| path.length().zip(it.published_length));
    if let n_longer @ 1.. = lengths
        .filter(|(own, stated)| {
            *own > stated + stated * TOLERANCE[0] + TOLERANCE[1] + verify::PUBLISHED_ROUNDING
        })
        .count()
    {
        log::warn!("{n_longer} paths are longer than the scenario states");
    }
    let ((sample, stride), mut expected) = (verify::sample(&requests), MeshPaths::new());
    let mut cpu = Engine::builder().backend(Backend::Cpu).build()?;
    let id = cpu.add_mesh(engine.remove_mesh(id)?);
    cpu.solve_mesh_into(
        id,
        &sample,
        args.engine.options().algorithm(Algorithm::AStar),
        &mut expected,
    )?;
    verify::sample_matches(&paths, stride, expected.iter())?;
    timing.print(args.format, SetUp { first, warm }, paths.iter().map(|path| path.status()))
}

pub fn matrix(args: &MatrixArgs) -> Result<(), Failure> {
    args.refuse_what_needs_paths()?;
    let scene = MeshScene::load(&args.map, &args.rules, &args.engine)?;
    let read = |path: &Path| {
        Ok(Vec::from_iter(read_mesh_points(path)?.into_iter().map(|it| scene.units.on_map(it))))
    };
    let [mut starts, mut goals] = args.read_ends(&scene.inputs, read)?;
    let mut engine = args.engine.start()?;
    let id = scene.add_to(&mut engine)?;
    let files: [Option<&PathBuf>; 2] = [Some(&args.points), args.targets.as_ref()];
    for (file, points) in files.into_iter().zip([&mut starts, &mut goals]) {
        // A path to itself shows where a point is after any snap.
        let stays = Vec::from_iter(
            points.iter().map(|&it| scene.apply(&args.rules, MeshRequest::new(it, it))),
        );
        let paths = engine.solve_mesh(id, &stays)?;
        points
            .iter_mut()
            .zip(paths.iter())
            .for_each(|(point, path)| *point = path.points().next().unwrap_or(*point));
        if let Some((file, n_off @ 1..)) =
            file.zip(Some(paths.iter().filter(|it| !it.status().has_path()).count()))
        {
            log::warn!(
                "{}: the unit does not fit at {n_off} of the {} points",
                file.display(),
                points.len()
            );
        }
    }
    let lengths = engine.length_matrix(id, &starts, &goals, args.engine.options())?;
    let number_at = |row: usize, column: usize| {
        let length = scene.units.mesh_length(lengths[row * goals.len() + column]);
        if args.rules.cost_limit.is_some_and(|limit| length > limit) {
            f64::INFINITY
        } else {
            length
        }
    };
    output::write(|| write_matrix(&args.out, [starts.len(), goals.len()], number_at))
}

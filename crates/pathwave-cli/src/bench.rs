//! `pathwave bench`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::{Duration, Instant};

use pathwave::{
    Algorithm, Backend, Engine, LayerId, Options, Paths, Report, Request, Status, internals,
};
use pathwave_io::FileError;
use serde_json::{Value, json};

use crate::args::{BenchArgs, BenchFormat};
use crate::failure::Failure;
use crate::progress::Progress;
use crate::scene::{RandomRequests, Scene};
use crate::solve::explain;
use crate::verify;

const DEFAULT_RANDOM_QUERIES: usize = 4096;

/// The rows that are needed of the file of queries, if there is one.
pub fn read_queries<T, I: Iterator<Item = Result<T, FileError>>>(
    args: &BenchArgs,
    open: impl FnOnce(&Path) -> Result<I, FileError>,
) -> Result<Option<Vec<T>>, Failure> {
    let Some(path) = &args.query_file else { return Ok(None) };
    let queries = open(path)?.take(args.most_queries()).collect::<Result<Vec<_>, _>>()?;
    if queries.is_empty() {
        return Err(Failure::BadInput(format!("{}: there are no queries to time", path.display())));
    }
    Ok(Some(queries))
}

/// The requests to time, and after how many they repeat. `request` gets each of `queries` in turn,
/// or if there is no file `None`, for a random one.
pub fn make_batch<T, R>(
    args: &BenchArgs,
    queries: Option<&[T]>,
    request: impl FnMut(Option<&T>) -> Result<R, Failure>,
) -> Result<(Vec<R>, usize), Failure> {
    let n_queries = queries.map(<[T]>::len);
    let n_requests = args.queries.map(usize::from).or(n_queries).unwrap_or(DEFAULT_RANDOM_QUERIES);
    let requests = (0..n_requests).map(|ix| queries.map(|it| &it[ix % it.len()])).map(request);
    Ok((requests.collect::<Result<_, _>>()?, n_queries.unwrap_or(n_requests)))
}

pub fn run(args: &BenchArgs) -> Result<(), Failure> {
    if args.no_readback
        && !matches!(
            args.engine.algo,
            Algorithm::AStar | Algorithm::Labels | Algorithm::Hpa | Algorithm::Auto
        )
    {
        return Err(Failure::BadInput(
            "--no-readback needs --algo astar, labels, hpa or auto".into(),
        ));
    }
    let scene = Scene::load(&args.map, &args.rules)?;
    let queries = read_queries(args, |path| scene.queries(path))?;
    let Scene { map, profile, units, .. } = scene;
    let mut engine = args.engine.start_on(match args.engine.backend {
        Backend::Cpu if args.no_readback => {
            return Err(Failure::BadInput("--no-readback needs a GPU, not --backend cpu".into()));
        }
        _ if args.no_readback => Backend::Gpu,
        backend => backend,
    })?;
    let map = engine.add_map(map);

    let set_up = |engine: &mut Engine| {
        let began = Instant::now();
        let layer = engine.add_layer(map, profile.clone())?;
        args.engine.load_labels(|file| engine.load_labels(layer, file))?;
        engine.prepare(layer, args.engine.options())?;
        // A `GpuBatch` does not read stored routes.
        if args.engine.algo == Algorithm::Hpa && !args.no_readback {
            engine.store_routes(layer, args.engine.cluster_size)?;
        }
        Ok::<_, Failure>((layer, began.elapsed()))
    };
    let (trial, first) = set_up(&mut engine)?;
    engine.remove_layer(trial)?;
    let (layer, warm) = set_up(&mut engine)?;

    let mut random = RandomRequests::new(engine.map(map)?, layer, args.seed);
    let (requests, n_distinct) = make_batch(args, queries.as_deref(), |query| {
        let given = query.map(|query| Request::new(query.start, query.goal));
        Ok(args.rules.apply(given.map_or_else(|| random.next(&engine), Ok)?, &units))
    })?;
    let timing = if args.no_readback {
        time_in_place(args, &mut engine, layer, &requests)?
    } else {
        time_runs(args, &mut engine, requests.len(), n_distinct, |engine, options, paths| {
            engine.solve_into(layer, &requests, options, paths)
        })?
    };

    let paths: Vec<_> = timing.answers.iter().collect();
    if let Some(queries) = &queries {
        verify::repeats_agree(&paths, queries.len())?;
        let is_exact =
            internals::algorithms().any(|it| it.algorithm == args.engine.algo && it.is_exact);
        if is_exact && !args.engine.smooth && engine.map(map)?.hex_layout().is_none() {
            let (step_costs, error) = (profile.step_costs(), engine.map(map)?.rounding_error());
            verify::compare_published_lengths(
                &paths,
                queries,
                &args.rules,
                step_costs,
                &units,
                error,
            );
        }
    }
    verify::sample_matches_the_cpu(
        engine.remove_map(map)?,
        profile,
        &args.engine,
        &requests,
        &paths,
    )?;

    timing.print(args.format, SetUp { first, warm }, paths.iter().map(|path| path.status()))
}

/// The answers to a batch, and its median run.
pub struct Timing<A> {
    pub answers: A,
    first_batch: Duration,
    batch: Duration,
    report: Report,
}

/// Times `solve` on `n_requests` that repeat after `n_distinct`.
pub fn time_runs<A: Clone + Default + PartialEq>(
    args: &BenchArgs,
    engine: &mut Engine,
    n_requests: usize,
    n_distinct: usize,
    mut solve: impl FnMut(&mut Engine, Options<'_>, &mut A) -> Result<Report, pathwave::Error>,
) -> Result<Timing<A>, Failure> {
    let progress = Progress::new(Some(n_requests * (1 + args.runs.get())));
    internals::isolate_repeats(engine, NonZeroUsize::new(n_distinct));
    let mut timed_run = |run_ix: usize, answers: &mut A| {
        let show = |n_answered| progress.show(run_ix * n_requests + n_answered);
        let began = Instant::now();
        let report = solve(engine, args.engine.options().on_progress(&show), answers)?;
        Ok::<_, Failure>((began.elapsed(), report))
    };
    let mut answers = A::default();
    let (first_batch, _) = timed_run(0, &mut answers)?;
    let (first_answers, mut runs) = (answers.clone(), Vec::new());
    for run_ix in 1..=args.runs.get() {
        runs.push(timed_run(run_ix, &mut answers)?);
        if answers != first_answers {
            return Err(Failure::Other("two runs gave different answers".into()));
        }
    }
    runs.sort_by_key(|&(elapsed, _)| elapsed);
    let (batch, report) = runs.swap_remove(runs.len() / 2);
    Ok(Timing { answers, first_batch, batch, report })
}

/// Times `requests` from buffer to buffer, and checks that the paths there are those of a usual batch.
#[cfg(feature = "gpu")]
fn time_in_place(
    args: &BenchArgs,
    engine: &mut Engine,
    layer: LayerId,
    requests: &[Request],
) -> Result<Timing<Paths>, Failure> {
    use crate::in_place::{InPlace, Method, found};
    let mut answers = Paths::new();
    let mut report = engine.solve_into(layer, requests, args.engine.options(), &mut answers)?;
    let method = Method {
        algorithm: args.engine.algo,
        cluster_size: args.engine.cluster_size,
        first_turns: args.engine.turns,
    };
    let mut in_place = InPlace::new(engine, layer, method, requests, &answers)?;
    verify::sample_matches(&in_place.paths()?, 1, answers.iter().map(found))?;
    let first_batch = in_place.time()?;
    let mut runs = (0..args.runs.get()).map(|_| in_place.time()).collect::<Result<Vec<_>, _>>()?;
    report.launches = in_place.n_parts() as u64;
    runs.sort();
    report.expansions = 0;
    report.peak_gpu_bytes = internals::gpu(engine).map_or(0, |gpu| gpu.begin_batch().peak_bytes);
    Ok(Timing { answers, first_batch, batch: runs[runs.len() / 2], report })
}

#[cfg(not(feature = "gpu"))]
fn time_in_place(
    _: &BenchArgs,
    _: &mut Engine,
    _: LayerId,
    _: &[Request],
) -> Result<Timing<Paths>, Failure> {
    Err(pathwave::Error::NoGpu.into())
}

impl<A> Timing<A> {
    pub fn print(
        &self,
        format: BenchFormat,
        setup: SetUp,
        statuses: impl ExactSizeIterator<Item = Status>,
    ) -> Result<(), Failure> {
        let (n_requests, report) = (statuses.len(), &self.report);
        explain(report, n_requests);
        let result = json!({
            "device": report.device.name,
            "queries": n_requests,
            "found": statuses.filter(|status| status.has_path()).count(),
            "first_setup_ms": milliseconds(setup.first),
            "setup_ms": milliseconds(setup.warm),
            "first_batch_ms": milliseconds(self.first_batch),
            "batch_ms": milliseconds(self.batch),
            "per_second": (n_requests as f64 / self.batch.as_secs_f64() * 10.0).round() / 10.0,
            "expansions": report.expansions,
            "launches": report.launches,
            "peak_gpu_bytes": report.peak_gpu_bytes,
        });
        Ok(print(&result, format)?)
    }
}

/// The time to prepare a map: the first time, which also opens the GPU and compiles kernels, and again.
#[derive(Clone, Copy, Debug)]
pub struct SetUp {
    pub first: Duration,
    pub warm: Duration,
}

fn milliseconds(duration: Duration) -> f64 {
    duration.as_nanos() as f64 / 1e6
}

fn print(result: &Value, format: BenchFormat) -> io::Result<()> {
    let mut out = io::stdout().lock();
    if format == BenchFormat::Jsonl {
        return writeln!(out, "{result}");
    }
    result.as_object().into_iter().flatten().try_for_each(|(name, value)| match value {
        Value::String(text) => writeln!(out, "{name:<16}{text}"),
        Value::Number(number) if number.is_f64() => {
            writeln!(out, "{name:<16}{:.2}", number.as_f64().unwrap_or_default())
        }
        other => writeln!(out, "{name:<16}{other}"),
    })
}

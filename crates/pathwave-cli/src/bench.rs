//! `pathwave bench`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use pathwave::{Algorithm, Paths, Request};
use pathwave_io::read_queries;
use serde_json::{Value, json};

use crate::args::{BenchArgs, BenchFormat};
use crate::failure::Failure;
use crate::progress::Progress;
use crate::verify;
use crate::world::RandomRequests;

const DEFAULT_RANDOM_QUERIES: usize = 4096;

pub fn run(args: &BenchArgs) -> Result<(), Failure> {
    let (map, profile) = args.rules.load(&args.map)?;
    let queries = args.query_file.as_ref().map(|path| read_queries(path, &map)).transpose()?;
    if let Some((path, _)) = args.query_file.as_ref().zip(queries.as_ref().filter(|q| q.is_empty()))
    {
        return Err(Failure::BadInput(format!("{}: there are no queries to time", path.display())));
    }
    let mut engine = args.engine.start()?;
    let map = engine.add_map(map);

    let began = Instant::now();
    let layer = engine.add_layer(map, profile.clone())?;
    engine.prepare(layer, args.engine.options())?;
    if args.engine.algo == Algorithm::Hpa {
        engine.store_routes(layer, args.engine.cluster_size)?;
    }
    let setup = began.elapsed();

    let n_by_default = queries.as_ref().map_or(DEFAULT_RANDOM_QUERIES, Vec::len);
    let n_requests = args.queries.map_or(n_by_default, usize::from);
    let mut random = RandomRequests::new(engine.map(map)?, layer, args.seed);
    let request = |ix: usize| {
        let query = queries.as_ref().map(|queries| queries[ix % queries.len()]);
        let given = query.map(|query| Request::new(query.start, query.goal));
        Ok(args.rules.apply(given.map_or_else(|| random.next(&engine), Ok)?))
    };
    let requests = (0..n_requests).map(request).collect::<Result<Vec<_>, Failure>>()?;

    let progress = Progress::new(n_requests * (1 + args.runs.get()));
    let pass_length = NonZeroUsize::new(queries.as_ref().map_or(n_requests, Vec::len));
    let mut timed_run = |run_ix: usize, paths: &mut Paths| {
        let show = |n_answered| progress.show(run_ix * n_requests + n_answered);
        let options = args.engine.options().in_passes_of(pass_length.unwrap_or(NonZeroUsize::MAX));
        let began = Instant::now();
        let report = engine.solve_into(layer, &requests, options.on_progress(&show), paths)?;
        Ok::<_, Failure>((began.elapsed(), report))
    };
    let mut first_answers = Paths::new();
    let (first_batch, _) = timed_run(0, &mut first_answers)?;
    let (mut answers, mut runs) = (first_answers.clone(), Vec::new());
    for run_ix in 1..=args.runs.get() {
        runs.push(timed_run(run_ix, &mut answers)?);
        if answers != first_answers {
            return Err(Failure::Other("two runs gave different answers".into()));
        }
    }
    drop(progress);
    runs.sort_by_key(|&(elapsed, _)| elapsed);
    let (batch, report) = &runs[runs.len() / 2];

    let paths: Vec<_> = answers.iter().collect();
    if let Some(queries) = &queries {
        verify::repeats_agree(&paths, queries.len())?;
        if !matches!(args.engine.algo, Algorithm::Hpa | Algorithm::Diffusion) {
            verify::compare_published_lengths(&paths, queries, &args.rules);
        }
    }
    verify::sample_matches_the_cpu(
        engine.remove_map(map)?,
        profile,
        &args.engine,
        &requests,
        &paths,
    )?;

    let result = json!({
        "device": report.device.name,
        "queries": n_requests,
        "found": paths.iter().filter(|path| path.status().has_path()).count(),
        "setup_ms": milliseconds(setup),
        "first_batch_ms": milliseconds(first_batch),
        "batch_ms": milliseconds(*batch),
        "per_second": (n_requests as f64 / batch.as_secs_f64() * 10.0).round() / 10.0,
        "expansions": report.expansions,
        "launches": report.launches,
        "peak_gpu_bytes": report.peak_gpu_bytes,
    });
    Ok(print(&result, args.format)?)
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

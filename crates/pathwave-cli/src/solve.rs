//! `pathwave solve`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufWriter, Write};
use std::time::{Duration, Instant};

use pathwave::{Backend, Path, Paths, Reason, Report, Request, Share, Status, internals};
use pathwave_io::{FileError, Picture};

use crate::args::{SolveArgs, SolveFormat};
use crate::failure::Failure;
use crate::output;
use crate::print::{Printer, Row};
use crate::progress::Progress;
use crate::scene::{RandomRequests, Scene};

/// Requests are read, solved and printed this many at a time, which bounds the memory that they take.
pub const BATCH_SIZE: usize = 1 << 16;

/// The rows of the file of queries, if there is one, and the number of all requests, if it is known.
///
/// A plain file is first read through, so that a fault in it is found before anything is printed.
pub fn open_queries<T, I: Iterator<Item = Result<T, FileError>>>(
    args: &SolveArgs,
    open: impl Fn(&std::path::Path) -> Result<I, FileError>,
) -> Result<(Option<I>, Option<usize>), FileError> {
    let n_others = args.random.unwrap_or(0).saturating_add(args.from.is_some().into());
    let Some(path) = &args.queries else { return Ok((None, Some(n_others))) };
    let count =
        || open(path)?.try_fold(n_others, |count, row| row.map(|_| count.saturating_add(1)));
    // On some systems, /dev/stdin opens where it was left.
    let can_be_read_twice = path.is_file() && !path.starts_with("/dev");
    let n_requests = can_be_read_twice.then(count).transpose()?;
    // Any warning has been given the first time.
    let level = log::max_level();
    log::set_max_level(if can_be_read_twice { log::LevelFilter::Error } else { level });
    let rows = open(path);
    log::set_max_level(level);
    Ok((Some(rows?), n_requests))
}

pub fn run(args: &SolveArgs) -> Result<(), Failure> {
    let scene = Scene::load(&args.map, &args.rules)?;
    if let Some(image) = &args.image {
        output::check(image, scene.inputs.iter().chain(&args.queries).chain(&args.engine.labels))?;
    }
    let (queries, n_requests) = open_queries(args, |path| scene.queries(path))?;
    let Scene { map, profile, units, .. } = scene;
    let goals = args
        .to
        .iter()
        .map(|goal| units.cell(&map, goal.place()?))
        .collect::<Result<Vec<_>, _>>()?;
    let start = args.from.as_ref().map(|start| units.cell(&map, start.place()?)).transpose()?;
    if args.spacing.is_some() && units.placement.is_some() && map.hex_layout().is_some() {
        return Err(Failure::BadInput(
            "--spacing does not work with --world on hexagons, which counts tiles".into(),
        ));
    }
    if args.spacing.is_some() && map.n_floors() > 1 {
        return Err(Failure::BadInput(
            "--spacing does not work with --floor, as its points lie in one plane".into(),
        ));
    }
    let mut unnamed_scale = map.scale();
    let mut picture = args.image.as_ref().map(|_| Picture::new(&map, &profile));
    let mut engine = args.engine.start()?;
    let map = engine.add_map(map);
    let layer = engine.add_layer(map, profile)?;
    args.engine.load_labels(|file| engine.load_labels(layer, file))?;

    if let Some(picture) = picture.as_mut().filter(|_| args.show_clusters) {
        let graph = engine.abstract_graph(layer, args.engine.cluster_size)?;
        picture.draw_graph(graph.pitch, &graph.entrances, &graph.arcs);
    }
    let listed =
        queries.into_iter().flatten().map(|row| row.map(|it| Request::new(it.start, it.goal)));
    let mut given = listed.chain(start.map(|start| Ok(Request::to_any(start, goals))));
    let (mut random, mut n_random) =
        (RandomRequests::new(engine.map(map)?, layer, args.seed), args.random.unwrap_or(0));

    let mut printer = Printer::new(BufWriter::new(io::stdout().lock()), args, units, false);
    let progress = Progress::new(n_requests);
    let (mut paths, mut summary, mut first_reason) = (Paths::new(), Summary::default(), None);
    // One request is explained unasked, where there is a place for that.
    let is_alone =
        n_requests == Some(1) && (args.format == SolveFormat::Table || picture.is_some());
    for first_ix in (0..).step_by(BATCH_SIZE) {
        let mut batch: Vec<_> = given.by_ref().take(BATCH_SIZE).collect::<Result<_, _>>()?;
        while n_random > 0 && batch.len() < BATCH_SIZE {
            batch.push(random.next(&engine)?);
            n_random -= 1;
        }
        if batch.is_empty() {
            break;
        }
        let requests: Vec<_> =
            batch.into_iter().map(|request| args.rules.apply(request, &units)).collect();
        let show = |n_answered| progress.show(first_ix + n_answered);
        let options = args.engine.options().on_progress(&show);
        let began = Instant::now();
        let report = engine.solve_into(layer, &requests, options, &mut paths)?;
        summary.add(paths.iter().map(Path::status), report, began.elapsed());
        let overflows = || paths.iter().any(|path| path.status() == Status::CostOverflow);
        if let Some(scale) = unnamed_scale.take_if(|_| overflows()) {
            log::warn!(
                "a path costs more than --cost-scale {:?} can hold; give a smaller one",
                scale.get()
            );
        }

        let reasons =
            if args.explain || is_alone { engine.explain(layer, &requests)? } else { Vec::new() };
        let mut explained =
            reasons.iter().zip(&requests).filter_map(|(&why, it)| Some((why?, it.clone())));
        first_reason = first_reason.or_else(|| explained.next());
        if let Some(picture) = &mut picture {
            paths.iter().for_each(|path| picture.draw(path));
        }
        let map = engine.map(map)?;
        let rows = requests.iter().zip(paths.iter()).enumerate().map(|(ix, (request, path))| {
            let why = reasons.get(ix).copied().flatten().filter(|_| args.explain);
            Ok(Row { why, ..Row::new(args, units, map, request, path)? })
        });
        match progress.aside(|| printer.print(rows)) {
            // The picture is still wanted when nobody reads the text any more.
            Err(Failure::OutputClosed) if picture.is_some() => {}
            outcome => outcome?,
        }
    }
    drop(progress);

    if let Some((mut picture, path)) = picture.zip(args.image.as_ref()) {
        if let Some((why, request)) = &first_reason {
            if why.status == Status::NoPath {
                picture.draw_regions(&engine.regions(layer)?, *why);
            }
            picture.draw_ends(request);
        }
        output::write(|| picture.save(path))?;
    }
    printer.flush()?;
    if let Some((why, _)) =
        first_reason.filter(|_| !args.explain && args.format == SolveFormat::Table)
    {
        writeln!(io::stderr(), "{why}")?;
    }
    Ok(summary.print(args.format)?)
}

#[derive(Default)]
pub struct Summary {
    statuses: BTreeMap<Status, usize>,
    report: Option<Report>,
    elapsed: Duration,
}

impl Summary {
    pub fn add(
        &mut self,
        statuses: impl Iterator<Item = Status>,
        report: Report,
        elapsed: Duration,
    ) {
        statuses.for_each(|status| *self.statuses.entry(status).or_default() += 1);
        match &mut self.report {
            Some(earlier) => earlier.merge(report),
            none => *none = Some(report),
        }
        self.elapsed += elapsed;
    }

    pub fn print(&self, format: SolveFormat) -> io::Result<()> {
        let Some(report @ Report { device, .. }) = &self.report else { return Ok(()) };
        let counts: Vec<_> =
            self.statuses.iter().map(|(status, n)| format!("{n} {status}")).collect();
        let outcome = format!("{} in {:.1?} ({device})", counts.join(", "), self.elapsed);
        match format {
            SolveFormat::Table => writeln!(io::stderr(), "{outcome}")?,
            SolveFormat::Jsonl | SolveFormat::Csv => log::info!("{outcome}"),
        }
        explain(report, self.statuses.values().sum());
        Ok(())
    }
}

/// What `--verbose` says of a run.
pub fn explain(report: &Report, n_requests: usize) {
    for listing in internals::algorithms() {
        for (backend, name) in [(Backend::Gpu, "GPU"), (Backend::Cpu, "CPU")] {
            let shares = report
                .shares
                .iter()
                .filter(|it| (it.algorithm, it.backend) == (listing.algorithm, backend));
            let reasons = |reason: fn(&Share) -> Reason| {
                Vec::from_iter(BTreeSet::from_iter(shares.clone().map(|it| reason(it).to_string())))
                    .join("; ")
            };
            let (why, why_there) =
                (reasons(|it| it.algorithm_reason), reasons(|it| it.backend_reason));
            if let count @ 1.. = shares.map(|it| it.n_requests).sum::<usize>() {
                log::info!(
                    "{count} requests by {} ({why}) on the {name} ({why_there})",
                    listing.name
                );
            }
        }
    }
    if let count @ 1.. = n_requests - report.shares.iter().map(|it| it.n_requests).sum::<usize>() {
        log::info!("{count} requests needed no search");
    }
    let Report { expansions, launches, peak_gpu_bytes, .. } = report;
    log::info!(
        "{expansions} expansions, {launches} launches, at most {peak_gpu_bytes} bytes of GPU memory"
    );
}

//! `pathwave solve`.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::time::{Duration, Instant};

use pathwave::{Path, Paths, Report, Request, Status};
use pathwave_io::{Picture, read_queries};

use crate::args::{Place, SolveArgs, SolveFormat};
use crate::failure::Failure;
use crate::print::Printer;
use crate::progress::Progress;
use crate::world::RandomRequests;

/// Requests are solved and printed this many at a time, which bounds the memory that paths take.
pub const BATCH_SIZE: usize = 1 << 18;

pub fn run(args: &SolveArgs) -> Result<(), Failure> {
    let goals = args.to.iter().map(|goal| goal.cell()).collect::<Result<Vec<_>, _>>()?;
    let start = args.from.map(Place::cell).transpose()?;
    let (map, profile) = args.rules.load(&args.map)?;
    let queries = args.queries.as_ref().map_or(Ok(Vec::new()), |path| read_queries(path, &map))?;
    let mut picture = args.image.as_ref().map(|_| Picture::new(&map, &profile));
    let mut engine = args.engine.start()?;
    let map = engine.add_map(map);
    let layer = engine.add_layer(map, profile)?;

    if let Some(picture) = picture.as_mut().filter(|_| args.show_clusters) {
        let graph = engine.abstract_graph(layer, args.engine.cluster_size)?;
        picture.draw_graph(graph.pitch, &graph.entrances, &graph.arcs);
    }
    let n_given = queries.len() + usize::from(args.from.is_some());
    let n_requests = n_given.saturating_add(args.random.unwrap_or(0));
    let mut given = (queries.iter().map(|query| Request::new(query.start, query.goal)))
        .chain(start.map(|start| Request::to_any(start, goals)));
    let mut random = RandomRequests::new(engine.map(map)?, layer, args.seed);

    let mut printer = Printer::new(BufWriter::new(io::stdout().lock()), args);
    let progress = Progress::new(n_requests);
    let (mut paths, mut summary) = (Paths::new(), Summary::default());
    for first_ix in (0..n_requests).step_by(BATCH_SIZE) {
        let requests = (0..BATCH_SIZE.min(n_requests - first_ix))
            .map(|_| Ok(args.rules.apply(given.next().map_or_else(|| random.next(&engine), Ok)?)))
            .collect::<Result<Vec<_>, Failure>>()?;
        let show = |n_answered| progress.show(first_ix + n_answered);
        let options = args.engine.options().on_progress(&show);
        let began = Instant::now();
        let report = engine.solve_into(layer, &requests, options, &mut paths)?;
        summary.add(paths.iter().map(Path::status), report, began.elapsed());

        if let Some(picture) = &mut picture {
            paths.iter().for_each(|path| picture.draw(path));
        }
        match progress.aside(|| printer.print(&requests, &paths)).map_err(Failure::from) {
            // The picture is still wanted when nobody reads the text any more.
            Err(Failure::OutputClosed) if picture.is_some() => {}
            outcome => outcome?,
        }
    }
    drop(progress);

    if let Some((picture, path)) = picture.zip(args.image.as_ref()) {
        picture.save(path).map_err(|error| Failure::Other(error.to_string()))?;
    }
    printer.flush()?;
    Ok(summary.print(args.format)?)
}

#[derive(Default)]
pub struct Summary {
    statuses: BTreeMap<Status, usize>,
    reports: Vec<Report>,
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
        self.reports.push(report);
        self.elapsed += elapsed;
    }

    pub fn print(&self, format: SolveFormat) -> io::Result<()> {
        let Some(Report { device, .. }) = self.reports.last() else { return Ok(()) };
        let counts: Vec<_> =
            self.statuses.iter().map(|(status, n)| format!("{n} {status}")).collect();
        let outcome = format!("{} in {:.1?} ({device})", counts.join(", "), self.elapsed);
        match format {
            SolveFormat::Table => writeln!(io::stderr(), "{outcome}")?,
            SolveFormat::Jsonl | SolveFormat::Csv => log::info!("{outcome}"),
        }
        log::info!(
            "{} expansions, {} launches, at most {} bytes of GPU memory",
            self.reports.iter().map(|report| report.expansions).sum::<u64>(),
            self.reports.iter().map(|report| report.launches).sum::<u64>(),
            self.reports.iter().map(|report| report.peak_gpu_bytes).max().unwrap_or(0),
        );
        Ok(())
    }
}

//! One game.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use bytesize::ByteSize;
use pathwave::{
    Algorithm, Backend, Engine, EngineBuilder, Error, FrameBudget, Scheduler, Submission,
};
use pathwave_tests::application::Application;

use super::check::{self, Event};
use super::renderer::Renderer;
use super::works::Works;
use crate::workload::Workload;

const FRAMES_PER_SECOND: u32 = 60;
const FRAME_TIME: Duration = Duration::from_micros(16_667);
/// These compile the kernels, and teach the engine what its launches take.
const WARM_UP_FRAMES: u32 = 180;
const N_MEMORY_READINGS: u32 = 10;

/// How a game is played.
#[derive(Clone, Copy, Debug, clap::Parser)]
pub struct Rules {
    /// The frames that are timed, at 60 a second
    #[arg(long, default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    pub frames: u32,
    /// New requests in each frame
    #[arg(long, default_value_t = 500, value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..))]
    pub requests: usize,
    /// Hold new requests back while this many wait, to find the rate that can be sustained
    #[arg(long, default_value_t = 500_000)]
    pub backlog: usize,
    /// The frames from ten edits to the next ten
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    pub edit_every: u32,
    /// Never take an edit back, so that the map turns to rubble
    #[arg(long)]
    pub rubble: bool,
    /// What a stand-in for the renderer takes of each frame, in microseconds. A GPU that is mostly idle lowers its clock
    #[arg(long, default_value_t = 10_000)]
    pub renderer: u64,
    /// The budget for a frame, in microseconds
    #[arg(long, default_value_t = 2000)]
    pub budget: u64,
    /// The GPU memory budget
    #[arg(long, default_value = "512MiB")]
    pub memory: ByteSize,
    /// The engine's threads
    #[arg(long, default_value = "4")]
    pub threads: NonZeroUsize,
    /// Ask for the paths of HPA*, and not for optimal ones
    #[arg(long)]
    pub hpa: bool,
    /// Have a second thread submit to the device all the while, and show the memory over time
    #[arg(long)]
    pub soak: bool,
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} a frame", self.requests)?;
        let remarks =
            [(self.rubble, ", rubble"), (self.renderer == 0, ", idle GPU"), (self.hpa, ", HPA*")];
        remarks
            .iter()
            .filter(|(applies, _)| *applies)
            .try_for_each(|(_, remark)| f.write_str(remark))
    }
}

impl Default for Rules {
    fn default() -> Self {
        clap::Parser::parse_from([""])
    }
}

impl Rules {
    /// `count` over the time of a game, in seconds.
    pub fn per_second(self, count: usize) -> f64 {
        count as f64 / (FRAME_TIME * self.frames).as_secs_f64()
    }

    fn algorithm_or(self, exact: Algorithm) -> Algorithm {
        if self.hpa { Algorithm::Hpa } else { exact }
    }

    pub(super) fn engine(self, builder: EngineBuilder) -> Result<Engine> {
        Ok(builder.gpu_memory(self.memory.as_u64()).threads(self.threads).build()?)
    }
}

/// What was seen in the frames that are timed.
#[derive(Debug, Default)]
pub struct Log {
    /// For each frame, what the engine took of the GPU.
    pub gpu_times: Vec<Duration>,
    /// The same for the calling thread.
    pub caller_times: Vec<Duration>,
    /// For each ticket. One that is still open at the end counts with its age.
    pub frames_waited: Vec<u32>,
    /// The requests whose answers arrived.
    pub n_answered: usize,
    /// The requests that each solver searched.
    shares: BTreeMap<String, usize>,
    /// The bytes that the process has resident, and those that the device has reserved.
    pub memory: Vec<[u64; 2]>,
    /// The paths that were held to those of the CPU.
    pub n_checked: usize,
}

impl Log {
    /// The solvers that searched, each with its share of the requests.
    pub fn answered_by(&self) -> String {
        let n_searched = self.shares.values().sum::<usize>();
        let share = |(name, &count): (_, &usize)| {
            let percent = (100 * count + n_searched / 2).checked_div(n_searched)?;
            (percent > 0).then(|| format!("{name} {percent}%"))
        };
        Vec::from_iter(self.shares.iter().filter_map(share)).join(", ")
    }
}

/// The least of `values` that `percent` of them are within.
pub fn percentile<T: Copy + Default + Ord>(values: &[T], percent: usize) -> T {
    let mut values = values.to_vec();
    values.sort_unstable();
    values
        .get((values.len().saturating_sub(1) * percent).div_ceil(100))
        .copied()
        .unwrap_or_default()
}

/// Plays one game, on the device of `application` if there is one.
pub fn play(
    application: Option<&Application>,
    backend: Backend,
    workload: &Workload,
    rules: Rules,
) -> Result<Log> {
    let builder =
        application.map_or_else(|| Engine::builder().backend(backend), |it| it.lend(backend));
    let renderer =
        |micros| application.map(|it| Renderer::new(it, Duration::from_micros(micros))).transpose();
    let (engine, own, other) = (rules.engine(builder)?, renderer(rules.renderer)?, renderer(0)?);
    let ((events, received), is_over) = (mpsc::channel(), AtomicBool::new(false));
    std::thread::scope(|scope| {
        let checker =
            scope.spawn(|| check::follow(workload, rules.algorithm_or(Algorithm::AStar), received));
        if let Some(other) = other.as_ref().filter(|_| rules.soak) {
            scope.spawn(|| {
                while !is_over.load(Relaxed) {
                    other.draw();
                    std::thread::sleep(Duration::from_millis(1));
                }
            });
        }
        let log = run_frames(engine, application.zip(own.as_ref()), workload, rules, events);
        is_over.store(true, Relaxed);
        let n_checked = checker.join().map_err(|_| anyhow!("the check has panicked"))??;
        let events = application.map(Application::events).unwrap_or_default();
        ensure!(events.is_empty(), "the device has reported {events:?}");
        Ok(Log { n_checked, ..log? })
    })
}

fn run_frames(
    mut engine: Engine,
    gpu: Option<(&Application, &Renderer<'_>)>,
    workload: &Workload,
    rules: Rules,
    events: Sender<Event>,
) -> Result<Log> {
    let map = engine.add_map(workload.map.clone());
    let layer = engine.add_layer(map, workload.profile.clone())?;
    let algorithm = rules.algorithm_or(Algorithm::Auto);
    engine.prepare(layer, algorithm)?;
    let (scheduler, budget) =
        (Scheduler::new(engine)?, FrameBudget::Time(Duration::from_micros(rules.budget)));
    let pool = workload.varied(rules.requests.max(1 << 17));
    let (mut requests, mut works, mut tickets) =
        (pool.iter().cycle(), Works::new(workload), Vec::new());
    let (mut log, began, n_frames) =
        (Log::default(), Instant::now(), WARM_UP_FRAMES + rules.frames);

    for frame in 0..n_frames {
        let edits = match () {
            () if frame % rules.edit_every != 0 => None,
            () if rules.rubble => Some(works.rubble()),
            () => Some(works.roadworks((FRAMES_PER_SECOND / rules.edit_every) as usize)?),
        };
        let new = Vec::from_iter(requests.by_ref().take(rules.requests).cloned());
        let (kept, mut answers) = (new.clone(), Vec::new());
        std::thread::sleep((began + FRAME_TIME * frame).saturating_duration_since(Instant::now()));
        if frame == WARM_UP_FRAMES {
            log = Log::default();
        }

        let frame_began = Instant::now();
        let report = scheduler.frame(budget);
        for (ix, (_, _, ticket)) in tickets.iter_mut().enumerate() {
            answers.extend(pathwave::Ticket::try_take(ticket).map(|answer| (ix, answer)));
        }
        edits.as_deref().map(|edits| scheduler.edit_map(map, edits)).transpose()?;
        if report.backlog < rules.backlog {
            tickets.push((
                frame,
                kept,
                scheduler.submit(Submission::new(layer, new).options(algorithm))?,
            ));
        }
        log.caller_times.push(frame_began.elapsed());
        log.gpu_times.push(report.gpu_time);
        gpu.iter().for_each(|(_, renderer)| renderer.draw());
        edits.into_iter().try_for_each(|edits| events.send(Event::Edited(edits)))?;

        for (n_removed, (ix, answer)) in answers.into_iter().enumerate() {
            let ((submitted, requests, mut ticket), answer): (_, pathwave::Answer) =
                (tickets.remove(ix - n_removed), answer?);
            ensure!(
                matches!(ticket.try_take(), Some(Err(Error::TicketSpent))),
                "a ticket has had two answers"
            );
            ensure!(
                answer.report().gpu_fault.is_none(),
                "the GPU has failed: {:?}",
                answer.report()
            );
            log.frames_waited.push(frame - submitted);
            log.n_answered += requests.len();
            for share in &answer.report().shares {
                let name = format!(
                    "`{}` on the {}",
                    format!("{:?}", share.algorithm).to_lowercase(),
                    if share.backend == Backend::Cpu { "CPU" } else { "GPU" }
                );
                *log.shares.entry(name).or_default() += share.n_requests;
            }
            events.send(Event::Answered(requests, answer.into()))?;
        }
        if rules.soak && frame % rules.frames.div_ceil(N_MEMORY_READINGS) == 0 {
            let resident = memory_stats::memory_stats().map_or(0, |it| it.physical_mem as u64);
            let on_device = gpu.and_then(|(it, _)| it.device.generate_allocator_report());
            log.memory.push([resident, on_device.map_or(0, |it| it.total_reserved_bytes)]);
        }
    }

    // None may be lost. Of a backlog, the first few show that.
    log.frames_waited.extend(tickets.iter().map(|(submitted, ..)| n_frames - submitted));
    for (_, requests, ticket) in tickets.into_iter().take(8) {
        events.send(Event::Answered(requests, scheduler.finish(ticket)?.into()))?;
    }
    Ok(log)
}

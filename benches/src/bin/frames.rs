//! Plays a game: new requests and ten edits in every frame, under a budget, on a borrowed device.
//!
//! The last frame's answers are compared with the CPU's.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use clap::Parser;
use pathwave::{
    Algorithm, Answer, Backend, Cell, Edit, FrameBudget, Map, Options, Scheduler, Submission,
    Terrain, Ticket, wgpu,
};
use pathwave_benches::renderer::Renderer;
use pathwave_benches::workload::{Selection, Workload};
use pathwave_model::apply_edits;
use pathwave_tests::application::Application;
use pathwave_tests::generate::Dice;
use pathwave_tests::scene::Scene;
use pathwave_tests::solver::engine;

const FRAME_TIME: Duration = Duration::from_micros(16_667);
/// These compile the kernels, and teach the engine what its launches take.
const WARM_UP_FRAMES: usize = 180;

#[derive(Debug, Parser)]
#[command(about)]
struct Args {
    #[command(flatten)]
    selection: Selection,
    /// The frames that are timed, at 60 a second
    #[arg(long, default_value_t = 600)]
    frames: usize,
    /// New requests in each frame
    #[arg(long, default_value_t = 500)]
    requests: usize,
    /// Hold new requests back while this many wait, to find the rate that can be sustained
    #[arg(long, default_value_t = 500_000)]
    backlog: usize,
    /// Never take an edit back, so that the map turns to rubble
    #[arg(long)]
    rubble: bool,
    /// What a stand-in for the renderer takes of each frame, in microseconds. A GPU that is mostly idle lowers its clock
    #[arg(long, default_value_t = 10_000)]
    renderer: u64,
    /// The budget for a frame, in microseconds
    #[arg(long, default_value_t = 2000)]
    budget: u64,
    /// The GPU memory budget
    #[arg(long, default_value = "512MiB")]
    memory: ByteSize,
}

/// What was seen in each frame, or for each ticket.
#[derive(Debug, Default)]
struct Log {
    gpu_times: Vec<Duration>,
    caller_times: Vec<Duration>,
    backlogs: Vec<usize>,
    frames_waited: Vec<usize>,
    n_on_cpu: usize,
}

fn main() -> Result<()> {
    env_logger::init();
    let args = Args::parse();
    let application = Application::with_features(wgpu::Features::TIMESTAMP_QUERY);
    println!(
        "{}\n\n| map | algorithm | GPU time: median, 99%, most | calling thread: 99% | frames to an answer: median, 99% \
         | backlog: first half, second | paths a second |\n|{}",
        application.device.adapter_info().name,
        " --- |".repeat(7)
    );
    for workload in args.selection.load()? {
        for algorithm in [Algorithm::Auto, Algorithm::Hpa] {
            let mut log = play(&application, &workload, algorithm, &args)?;
            ensure!(log.n_on_cpu == 0, "{} tickets were answered on the CPU", log.n_on_cpu);
            let (early, late) = log.backlogs.split_at_mut(args.frames / 2);
            println!(
                "| {} | {algorithm:?} | {:.2?} | {:.0?} | {:?} | {:?} | {:.0} |",
                workload.name,
                percentiles(&mut log.gpu_times, [50, 99, 100]),
                percentiles(&mut log.caller_times, [99])[0],
                percentiles(&mut log.frames_waited, [50, 99]),
                [early, late].map(|half| percentiles(half, [50])[0]),
                (log.frames_waited.len() * args.requests) as f64
                    / (FRAME_TIME * args.frames as u32).as_secs_f64(),
            );
        }
    }
    Ok(())
}

fn percentiles<T: Copy + Default + Ord, const N: usize>(
    values: &mut [T],
    percents: [usize; N],
) -> [T; N] {
    values.sort_unstable();
    let last = values.len().saturating_sub(1);
    percents.map(|percent| values.get((last * percent).div_ceil(100)).copied().unwrap_or_default())
}

/// Walls in five open squares of 8 x 8 cells, and clears the five that are a second old.
fn roadworks(
    ground: &Map,
    workload: &Workload,
    works: &mut VecDeque<Edit>,
    dice: &mut Dice,
) -> Vec<Edit> {
    let mut edits = Vec::from_iter(works.drain(..works.len().saturating_sub(295)));
    for _ in 0..5 {
        let open_terrain = |Cell { x, y }| {
            ground.terrain((x, y)).filter(|&it| workload.profile.weight(it).factor().is_some())
        };
        let is_open = |at: &Cell| {
            (0..64).all(|ix| open_terrain(Cell::new(at.x + ix % 8, at.y + ix / 8)).is_some())
        };
        let Some(at) = (0..1000).map(|_| dice.cell(ground)).find(is_open) else { continue };
        let fill = |terrain| Edit::fill(at, (at.x + 7, at.y + 7), terrain);
        edits.push(fill(Terrain::WALL));
        works.extend(open_terrain(at).map(fill));
    }
    edits
}

fn play(
    application: &Application,
    workload: &Workload,
    algorithm: Algorithm,
    args: &Args,
) -> Result<Log> {
    let mut lent = application.lend(Backend::Gpu).gpu_memory(args.memory.as_u64()).build()?;
    let (mut ground, options) = (workload.map.clone(), Options::from(algorithm));
    let map = lent.add_map(ground.clone());
    let layer = lent.add_layer(map, workload.profile.clone())?;
    lent.prepare(layer, options)?;
    let (scheduler, budget) =
        (Scheduler::new(lent)?, FrameBudget::Time(Duration::from_micros(args.budget)));
    let pool = workload.sample(workload.n_distinct().get().min(1 << 16));
    let (mut requests, mut dice) = (pool.iter().cycle(), Dice::new(1));
    let (renderer, mut works) =
        (Renderer::new(application, Duration::from_micros(args.renderer))?, VecDeque::new());
    let (mut tickets, mut log, began) = (VecDeque::new(), Log::default(), Instant::now());

    for frame in 0..WARM_UP_FRAMES + args.frames {
        let edits = if args.rubble {
            workload.ten_edits(&mut dice).into()
        } else {
            roadworks(&ground, workload, &mut works, &mut dice)
        };
        let new = Vec::from_iter(requests.by_ref().take(args.requests).cloned());
        apply_edits(&mut ground, &edits)?;
        std::thread::sleep(
            (began + FRAME_TIME * frame as u32).saturating_duration_since(Instant::now()),
        );
        if frame == WARM_UP_FRAMES {
            log = Log::default();
        }

        let frame_began = Instant::now();
        let report = scheduler.frame(budget);
        while let Some(answer) =
            tickets.front_mut().and_then(|(_, ticket)| Ticket::try_take(ticket))
        {
            let answer: Answer = answer?;
            log.n_on_cpu += usize::from(answer.report().launches == 0);
            log.frames_waited.extend(tickets.pop_front().map(|(submitted, _)| frame - submitted));
        }
        scheduler.edit_map(map, edits)?;
        if report.backlog < args.backlog {
            tickets.push_back((
                frame,
                scheduler.submit(Submission::new(layer, new).options(options))?,
            ));
        }
        log.caller_times.push(frame_began.elapsed());
        renderer.draw();
        log.gpu_times.push(report.gpu_time);
        log.backlogs.push(report.backlog);
    }

    let scene =
        Scene { map: ground, profile: workload.profile.clone(), requests: workload.sample(100) };
    let last = scheduler.submit(Submission::new(layer, &*scene.requests).options(options))?;
    ensure!(
        *scheduler.finish(last)?.paths() == scene.solve(&mut engine(Backend::Cpu), options),
        "the GPU and the CPU disagree"
    );
    Ok(log)
}

//! Tickets, frames and live maps, on the CPU and on an application's device with default limits.

use std::collections::HashMap;
use std::process::ExitCode;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use pathwave::{
    Algorithm, Backend, Cell, Edit, Engine, Error, FrameBudget, FrameReport, LayerId, Map, MapId,
    Paths, Priority, Request, Scheduler, Submission, Terrain, Ticket, wgpu,
};
use pathwave_model::apply_edits;
use pathwave_tests::application::Application;
use pathwave_tests::generate::{self, Dice};
use pathwave_tests::harness::{self, gpu_test, on_both_backends, test};
use pathwave_tests::scene::{Scene, random_edit};
use pathwave_tests::solver::{algorithms, assert_same, engine, for_seeds};
use pathwave_tests::trials;

fn main() -> ExitCode {
    let on_both = trials![on_both_backends:
        answers_are_those_of_the_version_named,
        cancelled_requests_leave_the_queue,
        finish_and_wait_need_no_frames,
    ];
    let anywhere = trials![test:
        higher_priorities_go_first,
        a_long_batch_lets_edits_and_urgent_requests_by,
        a_pinned_batch_that_holds_up_an_edit_gets_its_turns,
        short_requests_take_turns_with_a_long_batch,
        an_easy_request_does_not_make_a_wave_long,
        short_requests_and_their_edits_pass_a_long_search,
        a_full_queue_is_an_error_until_it_drains,
        a_ticket_can_be_awaited_and_gives_its_result_once,
        errors_come_through_their_own_tickets,
        a_panic_in_queued_work_fails_the_tickets_behind_it,
        the_engine_comes_back_with_its_edits,
        a_hold_can_be_nested,
        queued_work_can_drop_the_last_handle,
        a_panic_in_a_progress_callback_stops_nothing,
        interleaved_goals_share_fields,
    ];
    let on_gpu = trials![gpu_test:
        every_algorithm_keeps_to_a_budget_of_work,
        a_budget_of_time_is_measured_where_it_can_be,
        work_behind_the_last_handle_needs_no_frames,
    ];
    harness::run(on_both.into_iter().flatten().chain(anywhere).chain(on_gpu))
}

struct Game {
    scheduler: Scheduler,
    map: MapId,
    layer: LayerId,
}

impl Game {
    fn new(mut engine: Engine, scene: &Scene) -> Self {
        let map = engine.add_map(scene.map.clone());
        let layer = engine.add_layer(map, scene.profile.clone()).unwrap();
        Self { scheduler: Scheduler::with_capacity(engine, 10_000).unwrap(), map, layer }
    }

    fn submission(&self, requests: &[Request]) -> Submission {
        Submission::new(self.layer, requests)
    }

    /// Keeps the worker busy until the result is dropped.
    fn stall(&self) -> mpsc::Sender<()> {
        let (release, stalled) = mpsc::channel();
        self.scheduler.run(move |_| Ok(stalled.recv())).unwrap();
        release
    }

    /// Runs frames until `ticket` is done, and returns the reports of those that did any work.
    fn play_until<T>(&self, mut ticket: Ticket<T>, budget: FrameBudget) -> (T, Vec<FrameReport>) {
        let (began, mut frames) = (Instant::now(), Vec::new());
        loop {
            let result = ticket.try_take();
            frames.extend(Some(self.scheduler.frame(budget)).filter(|frame| frame.work > 0));
            if let Some(result) = result {
                return (result.unwrap(), frames);
            }
            assert!(began.elapsed() < Duration::from_secs(120), "the ticket never came");
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

fn lent_engine(backend: Backend) -> Engine {
    match backend {
        Backend::Cpu => engine(backend),
        _ => Application::default().lend(backend).build().unwrap(),
    }
}

fn town(n_requests: usize) -> Scene {
    Scene::plain(generate::noise(96, 96, 8, 1, 1), n_requests)
}

fn answers_are_those_of_the_version_named(backend: Backend) {
    let (mut spare, mut fresh) = (Some(lent_engine(backend)), engine(Backend::Cpu));
    let mut n_late = 0;
    for_seeds(8, |seed| {
        let (mut scene, dice) = (Scene::any(seed, 70), &mut Dice::new(seed));
        let game = Game::new(spare.take().unwrap(), &scene);
        let first = game.scheduler.run(move |engine| engine.map_version(game.map)).unwrap();
        let (mut versions, mut tickets) = (vec![(first, scene.clone())], Vec::new());
        let mut stall = Some(game.stall());
        for frame in 0..10 {
            game.scheduler.frame(FrameBudget::Work(2000));
            let is_offered = |it: &Algorithm| match it {
                Algorithm::Diffusion => scene.map.scale().is_none(),
                _ => !matches!(it, Algorithm::Jps | Algorithm::Labels),
            };
            let algorithm = dice.pick(&Vec::from_iter(algorithms().filter(is_offered)));
            let is_pinned = dice.chance(40);
            let submission = game.submission(&scene.requests).options(algorithm).pinned(is_pinned);
            let ticket =
                game.scheduler.submit(submission.priority(Priority(dice.roll(0..=2) as i32)));
            tickets.push((ticket.unwrap(), algorithm, is_pinned, frame));
            let edits = [(); 3].map(|()| random_edit(dice, &scene.map));
            apply_edits(&mut scene.map, &edits).unwrap();
            versions.push((game.scheduler.edit_map(game.map, edits).unwrap(), scene.clone()));
            stall.take_if(|_| frame == 3);
            std::thread::sleep(Duration::from_micros(dice.roll(0..=3000).into()));
        }
        let history: HashMap<_, _> = (versions.into_iter().enumerate())
            .map(|(frame, (ticket, scene))| {
                (game.play_until(ticket, FrameBudget::Work(20_000)).0, (frame, scene))
            })
            .collect();
        for (ticket, algorithm, is_pinned, submitted) in tickets {
            let (answer, _) = game.play_until(ticket, FrameBudget::Work(20_000));
            let mut expected = HashMap::new();
            for (ix, path) in answer.paths().iter().enumerate() {
                let (frame, scene) = &history[&answer.version_of(ix).unwrap()];
                assert!(if is_pinned { *frame == submitted } else { *frame >= submitted });
                n_late += usize::from(*frame > submitted);
                let expected =
                    expected.entry(frame).or_insert_with(|| scene.solve(&mut fresh, algorithm));
                assert_eq!(Some(path), expected.get(ix), "{algorithm:?}, request {ix}");
            }
        }
        spare = Some(game.scheduler.into_engine());
    });
    assert!(n_late > 0, "no edit overtook a request");
}

fn cancelled_requests_leave_the_queue(backend: Backend) {
    let scene = town(3000);
    let game = Game::new(lent_engine(backend), &scene);
    let submit = |requests| game.scheduler.submit(game.submission(requests).pinned(true)).unwrap();
    let (stall, waiting) = (game.stall(), submit(&scene.requests));
    assert_eq!(game.scheduler.frame(FrameBudget::Unlimited).backlog, 3001);
    waiting.cancel();
    assert_eq!(game.scheduler.frame(FrameBudget::Unlimited).backlog, 1);
    drop(stall);

    let (under_way, kept) = (submit(&scene.requests), submit(&scene.requests[..40]));
    std::thread::sleep(Duration::from_millis(2));
    drop(under_way);
    let expected =
        Scene { requests: scene.requests[..40].to_vec(), ..scene.clone() }.solve_on_cpu();
    assert_same(kept.wait().unwrap().paths(), &expected);
    assert_eq!(game.scheduler.frame(FrameBudget::Unlimited).backlog, 0);
}

fn finish_and_wait_need_no_frames(backend: Backend) {
    let scene = town(50);
    let game = Game::new(lent_engine(backend), &scene);
    game.scheduler.frame(FrameBudget::Work(0));
    let submit = || game.scheduler.submit(game.submission(&scene.requests).pinned(true)).unwrap();
    let (first, second) = (submit(), submit());
    let edit = game.scheduler.edit_map(game.map, [Edit::fill((0, 40), (95, 41), Terrain::WALL)]);
    let after = submit();
    assert_same(game.scheduler.finish(second).unwrap().paths(), &scene.solve_on_cpu());
    let after = game.scheduler.finish(after).unwrap();
    assert_eq!(after.version(), edit.unwrap().wait().unwrap());
    assert_ne!(after.paths(), &scene.solve_on_cpu());
    assert_same(first.wait().unwrap().paths(), &scene.solve_on_cpu());
    assert_eq!(submit().wait().unwrap().paths(), after.paths());
}

fn higher_priorities_go_first() {
    static ORDER: std::sync::Mutex<Vec<usize>> = std::sync::Mutex::new(Vec::new());
    let scene = town(4);
    let game = Game::new(engine(Backend::Cpu), &scene);
    let stall = game.stall();
    // Each is known by its size.
    let tickets = [(1, 0), (2, 5), (3, -1), (4, 5)].map(|(size, priority)| {
        let options =
            pathwave::Options::default().on_progress(&|size| ORDER.lock().unwrap().push(size));
        let submission = game.submission(&scene.requests[..size]).options(options);
        game.scheduler.submit(submission.priority(Priority(priority))).unwrap()
    });
    drop(stall);
    assert_eq!(tickets.map(|ticket| ticket.wait().unwrap().paths().len()), [1, 2, 3, 4]);
    assert_eq!(*ORDER.lock().unwrap(), [2, 4, 1, 3]);
}

fn a_long_batch_lets_edits_and_urgent_requests_by() {
    let scene = Scene::plain(generate::noise(256, 256, 5, 9, 1), 5000);
    let game = Game::new(engine(Backend::Cpu), &scene);
    let at_home = vec![Request::new((0, 0), (0, 0)); 9000];
    for algorithm in [Algorithm::Dijkstra, Algorithm::Field] {
        let submit = |requests, priority| {
            game.submission(requests).options(algorithm).priority(Priority(priority))
        };
        // These teach it that a wave can be large.
        game.scheduler.submit(submit(&at_home, 0)).unwrap().wait().unwrap();
        let mut long = game.scheduler.submit(submit(&scene.requests, 1)).unwrap();
        std::thread::sleep(Duration::from_millis(20));
        let _pinned = game.scheduler.submit(submit(&at_home[..1], 0).pinned(true)).unwrap();
        game.scheduler.edit_map(game.map, []).unwrap().wait().unwrap();
        game.scheduler.finish(game.scheduler.submit(submit(&at_home[..1], 0)).unwrap()).unwrap();
        assert!(long.try_take().is_none(), "{algorithm:?}");
    }
}

fn a_pinned_batch_that_holds_up_an_edit_gets_its_turns() {
    let scene = Scene::plain(generate::noise(256, 256, 5, 9, 1), 9000);
    let game = Game::new(engine(Backend::Cpu), &scene);
    let submission = |requests| game.submission(requests).options(Algorithm::Dijkstra);
    let stall = game.stall();
    let mut long =
        game.scheduler.submit(submission(&scene.requests).priority(Priority(1))).unwrap();
    let _pinned = game.scheduler.submit(submission(&scene.requests[..200]).pinned(true)).unwrap();
    let edit = game.scheduler.edit_map(game.map, []).unwrap();
    drop(stall);
    edit.wait().unwrap();
    assert!(long.try_take().is_none());
}

/// An edit comes after the first wave, so the versions show where that ended.
fn an_easy_request_does_not_make_a_wave_long() {
    let scene = Scene::plain(generate::noise(256, 256, 5, 9, 1), 1000);
    for goal in [(-1, 0), (0, 1)] {
        let game = Game::new(engine(Backend::Cpu), &scene);
        let submit = |requests| {
            game.scheduler.submit(game.submission(requests).options(Algorithm::Dijkstra)).unwrap()
        };
        let (stall, easy) = (game.stall(), [Request::new((0, 0), goal)]);
        let (easy, hard) = (submit(&easy), submit(&scene.requests));
        drop(stall);
        easy.wait().unwrap();
        game.scheduler.edit_map(game.map, [Edit::fill((9, 9), (9, 9), Terrain::WALL)]).unwrap();
        let answer = hard.wait().unwrap();
        assert!((1..1000).any(|ix| answer.version_of(ix) != answer.version_of(0)));
    }
}

fn short_requests_take_turns_with_a_long_batch() {
    let scene = Scene::plain(generate::noise(256, 256, 5, 9, 1), 9000);
    let game = Game::new(engine(Backend::Cpu), &scene);
    let submit = |requests| {
        game.scheduler.submit(game.submission(requests).options(Algorithm::Dijkstra)).unwrap()
    };
    let (stall, mut long, short) =
        (game.stall(), submit(&scene.requests), submit(&scene.requests[..20]));
    drop(stall);
    let expected =
        Scene { requests: scene.requests[..20].to_vec(), ..scene.clone() }.solve_on_cpu();
    assert_same(short.wait().unwrap().paths(), &expected);
    assert!(long.try_take().is_none());
}

/// The long search is a single one, so there is no other wave to go ahead of.
fn short_requests_and_their_edits_pass_a_long_search() {
    let mut scene = Scene::plain(
        Map::from_fn(2048, 2048, |Cell { x, y }| Terrain((1 + x * y % 7) as u8)).unwrap(),
        0,
    );
    let (across, nearby) = ([Request::new((0, 0), (2047, 2047))], [Request::new((0, 0), (0, 6))]);
    let game = Game::new(engine(Backend::Cpu), &scene);
    for is_pinned in [false, true] {
        let long = game.submission(&across).options(Algorithm::Dijkstra).pinned(is_pinned);
        let (mut long, before) = (game.scheduler.submit(long).unwrap(), scene.clone());
        std::thread::sleep(Duration::from_millis(30));
        let wall = [Edit::fill((0, 3), (2 + i32::from(is_pinned), 3), Terrain::WALL)];
        apply_edits(&mut scene.map, &wall).unwrap();
        let edit = game.scheduler.edit_map(game.map, wall).unwrap();
        let short = game.scheduler.submit(game.submission(&nearby)).unwrap().wait().unwrap();
        let early = long.try_take();
        assert_eq!(early.is_some(), is_pinned);
        assert_eq!(short.version(), edit.wait().unwrap());
        assert_same(
            short.paths(),
            &Scene { requests: nearby.to_vec(), ..scene.clone() }.solve_on_cpu(),
        );
        let long = early.unwrap_or_else(|| long.wait()).unwrap();
        let ground =
            if long.version() == short.version() && !is_pinned { scene.clone() } else { before };
        assert_same(long.paths(), &Scene { requests: across.to_vec(), ..ground }.solve_on_cpu());
    }
}

fn a_full_queue_is_an_error_until_it_drains() {
    let scene = town(10_000);
    let game = Game::new(engine(Backend::Cpu), &scene);
    let (stall, first) = (game.stall(), game.scheduler.submit(game.submission(&scene.requests)));
    let one_more = || game.scheduler.submit(game.submission(&scene.requests[..1]));
    assert!(matches!(one_more(), Err(Error::QueueFull { capacity: 10_000, .. })));
    // Edits have room of their own.
    let same = Edit::set_terrain((0, 0), scene.map.terrain((0, 0)).unwrap());
    assert!(game.scheduler.edit_map(game.map, [same]).is_ok());
    let too_many = game.scheduler.edit_map(game.map, vec![same; 1 << 22]);
    assert!(matches!(too_many, Err(Error::QueueFull { .. })));
    drop(stall);
    assert_same(first.unwrap().wait().unwrap().paths(), &scene.solve_on_cpu());
    assert_eq!(one_more().unwrap().wait().unwrap().paths().len(), 1);
}

fn a_ticket_can_be_awaited_and_gives_its_result_once() {
    let scene = town(20);
    let game = Game::new(engine(Backend::Cpu), &scene);
    let stall = game.stall();
    let mut ticket = game.scheduler.submit(game.submission(&scene.requests)).unwrap();
    assert!(ticket.try_take().is_none());
    // The scheduler and its tickets can move between threads.
    let awaited = std::thread::spawn(move || (pollster::block_on(&mut ticket), ticket, game));
    drop(stall);
    let (answer, mut ticket, game) = awaited.join().unwrap();
    assert_same(answer.unwrap().paths(), &scene.solve_on_cpu());
    assert_eq!(ticket.try_take().map(Result::err), Some(Some(Error::TicketSpent)));
    let empty = game.scheduler.submit(game.submission(&[])).unwrap();
    assert_same(empty.wait().unwrap().paths(), &Paths::new());
}

fn errors_come_through_their_own_tickets() {
    let scene = Scene::plain(generate::hills(96, 96, 1), 10);
    let game = Game::new(engine(Backend::Cpu), &scene);
    let off_the_map =
        game.scheduler.edit_map(game.map, [Edit::set_terrain((-1, 0), Terrain::WALL)]);
    let [refused, fine] = [Algorithm::Jps, Algorithm::AStar].map(|algorithm| {
        game.scheduler.submit(game.submission(&scene.requests).options(algorithm)).unwrap()
    });
    assert!(matches!(off_the_map.unwrap().wait(), Err(Error::Model(_))));
    assert!(matches!(refused.wait(), Err(Error::Jumps(_))));
    assert_same(fine.wait().unwrap().paths(), &scene.solve_on_cpu());
}

fn a_panic_in_queued_work_fails_the_tickets_behind_it() {
    let game = Game::new(engine(Backend::Cpu), &town(1));
    let stall = game.stall();
    let panicking = game.scheduler.run::<()>(|_| std::panic::resume_unwind(Box::new(()))).unwrap();
    let (edit, batch) =
        (game.scheduler.edit_map(game.map, []), game.scheduler.submit(game.submission(&[])));
    drop(stall);
    assert_eq!(panicking.wait(), Err(Error::Stopped));
    assert_eq!(edit.unwrap().wait(), Err(Error::Stopped));
    assert_eq!(batch.unwrap().wait().err(), Some(Error::Stopped));
}

fn the_engine_comes_back_with_its_edits() {
    let Game { scheduler, map, .. } = Game::new(engine(Backend::Cpu), &town(1));
    scheduler.edit_map(map, [Edit::set_terrain((3, 4), Terrain(7))]).unwrap();
    assert_eq!(scheduler.into_engine().map(map).unwrap().terrain((3, 4)), Some(Terrain(7)));
}

fn a_hold_can_be_nested() {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let Game { scheduler, .. } = Game::new(engine(Backend::Cpu), &town(1));
        sender.send(
            scheduler.hold(|| scheduler.hold(|| scheduler.frame(FrameBudget::Unlimited).work + 7)),
        )
    });
    assert_eq!(receiver.recv_timeout(Duration::from_secs(60)), Ok(7));
}

fn queued_work_can_drop_the_last_handle() {
    let game = Game::new(engine(Backend::Cpu), &town(1));
    let (stall, scheduler) = (game.stall(), Arc::new(game.scheduler));
    let last = Arc::clone(&scheduler);
    let ticket = scheduler.run(move |_| Ok(Arc::into_inner(last).map(drop))).unwrap();
    drop((scheduler, stall));
    assert_eq!(ticket.wait(), Ok(Some(())));
}

fn work_behind_the_last_handle_needs_no_frames() {
    let scene = town(5);
    let game = Game::new(lent_engine(Backend::Gpu), &scene);
    let (stall, layer, scheduler) = (game.stall(), game.layer, Arc::new(game.scheduler));
    let (last, requests) = (Arc::clone(&scheduler), scene.requests.clone());
    scheduler.frame(FrameBudget::Work(1));
    scheduler.run(move |_| Ok(Arc::into_inner(last).map(drop))).unwrap();
    let ticket = scheduler.run(move |engine| engine.solve(layer, &requests)).unwrap();
    drop((scheduler, stall));
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(pollster::block_on(ticket)));
    assert_eq!(receiver.recv_timeout(Duration::from_secs(60)), Ok(Ok(scene.solve_on_cpu())));
}

fn a_panic_in_a_progress_callback_stops_nothing() {
    fn panics(_: usize) {
        std::panic::resume_unwind(Box::new(()))
    }
    let (scene, options) = (town(10), pathwave::Options::default());
    let game = Game::new(engine(Backend::Cpu), &scene);
    for options in [options.on_progress(&panics), options] {
        let ticket =
            game.scheduler.submit(game.submission(&scene.requests).options(options)).unwrap();
        assert_same(ticket.wait().unwrap().paths(), &scene.solve_on_cpu());
    }
}

fn interleaved_goals_share_fields() {
    let mut scene = Scene::plain(generate::hills(256, 256, 1), 4000);
    let goals = Vec::from_iter(scene.requests[..8].iter().map(|request| request.goals()[0]));
    for (request, &goal) in scene.requests.iter_mut().zip(goals.iter().cycle()) {
        *request = Request::new(request.start(), goal);
    }
    let game = Game::new(engine(Backend::Cpu), &scene);
    let answer = game.scheduler.submit(game.submission(&scene.requests)).unwrap().wait().unwrap();
    assert_same(answer.paths(), &scene.solve(&mut engine(Backend::Cpu), Algorithm::Field));
    assert_eq!(answer.report().expansions, 0, "{:?}", answer.report());
}

fn every_algorithm_keeps_to_a_budget_of_work() {
    const BUDGET: u32 = 300;
    let mut scene = Scene::plain(generate::snake(64, 33), 0);
    scene.requests = vec![Request::new((0, 0), (63, 32)), Request::new((5, 32), (63, 0))];
    let game = Game::new(lent_engine(Backend::Gpu), &scene);
    for algorithm in algorithms() {
        game.scheduler.frame(FrameBudget::Work(0));
        let mut ticket =
            game.scheduler.submit(game.submission(&scene.requests).options(algorithm)).unwrap();
        std::thread::sleep(Duration::from_millis(20));
        assert!(ticket.try_take().is_none(), "{algorithm:?} ran without a budget");
        let (answer, frames) = game.play_until(ticket, FrameBudget::Work(BUDGET));
        assert_same(answer.paths(), &scene.solve(&mut engine(Backend::Cpu), algorithm));
        let most = frames.iter().map(|frame| frame.work).max().unwrap();
        assert!(frames.len() > 1 && most <= 2 * u64::from(BUDGET), "{algorithm:?}: {frames:?}");
    }
}

fn a_budget_of_time_is_measured_where_it_can_be() {
    let (scene, budget) = (town(30), FrameBudget::Time(Duration::from_millis(2)));
    for features in [wgpu::Features::empty(), wgpu::Features::TIMESTAMP_QUERY] {
        let application = Application::with_features(features);
        let game = Game::new(application.lend(Backend::Gpu).build().unwrap(), &scene);
        game.scheduler.frame(budget);
        let ticket = game.scheduler.submit(game.submission(&scene.requests)).unwrap();
        let (answer, frames) = game.play_until(ticket, budget);
        assert_same(answer.paths(), &scene.solve_on_cpu());
        let is_timed = frames.iter().any(|frame| !frame.gpu_time.is_zero());
        assert_eq!(is_timed, !application.device.features().is_empty());
        assert_eq!(application.events(), [""; 0]);
    }
}

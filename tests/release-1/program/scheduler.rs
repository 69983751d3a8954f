//! The engine in the background.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use pathwave::*;

use crate::digest::check;
use crate::scene::{Scene, edits, field_spec, requests};

pub fn tickets(backend: Backend) -> Result<()> {
    let Scene { engine, map, layer } = Scene::new(backend)?;
    let first = engine.map_version(map)?;
    let scheduler = Scheduler::new(engine)?;
    let submission = || Submission::new(layer, requests()).options(Algorithm::AStar);

    let field = scheduler.run(move |engine| {
        let field = engine.field(layer, &field_spec())?;
        engine.read_field(&field)
    })?;
    let pinned = scheduler.submit(submission().pinned(true).priority(Priority(-1)))?;
    let edit: Ticket<MapVersion> = scheduler.edit_map(map, edits())?;
    scheduler.submit(submission())?.cancel();
    let later = scheduler.submit(submission().priority(Priority(5)))?;

    check("field/2/fresh", &field.wait()?);
    let answer: Answer = scheduler.finish(pinned)?;
    check("grid/rough/exact", answer.paths());
    assert_eq!((answer.version(), answer.version_of(0)), (first, Some(first)));
    assert_eq!(answer.version_of(requests().len()), None);
    assert_eq!(answer.report().device.kind == DeviceKind::Cpu, backend == Backend::Cpu);
    let (second, answer) = (pollster::block_on(edit)?, pollster::block_on(later)?);
    assert_eq!(answer.version(), second);
    check("edits/paths", &answer.into_paths());

    let pause = Duration::from_millis(2);
    for budget in [FrameBudget::Work(20_000), FrameBudget::Time(pause), FrameBudget::Unlimited] {
        let submission = Submission::new(layer, &requests()[..2]).options(Algorithm::AStar);
        let (mut ticket, began) = (scheduler.submit(submission)?, Instant::now());
        let answer = loop {
            let _: FrameReport = scheduler.frame(budget);
            if let Some(answer) = ticket.try_take() {
                break answer?;
            }
            ensure!(began.elapsed() < Duration::from_secs(300), "no answer under {budget:?}");
            std::thread::sleep(pause);
        };
        check("edits/first-paths", answer.paths());
        assert_eq!(ticket.wait().err(), Some(Error::TicketSpent));
    }
    assert_eq!(scheduler.hold(|| 7), 7);
    check("edits/map", scheduler.into_engine().map(map)?);
    Ok(())
}

//! Ten thousand frames of requests and edits, in flat memory. It counts all that the process
//! allocates, so it is alone in its program.

use std::collections::VecDeque;
use std::process::ExitCode;

use pathwave::{
    Algorithm, Backend, Edit, FieldSpec, FrameBudget, Scheduler, Submission, Terrain, wgpu,
};
use pathwave_tests::application::Application;
use pathwave_tests::generate::{self, Dice};
use pathwave_tests::harness::{self, gpu_test};
use pathwave_tests::trials;

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

fn main() -> ExitCode {
    harness::run(trials![gpu_test: memory_stays_flat])
}

fn memory_stays_flat() {
    let application = Application::with_features(wgpu::Features::TIMESTAMP_QUERY);
    let (ground, dice) = (generate::noise(24, 24, 5, 1, 1), &mut Dice::new(1));
    let mut engine = application.lend(Backend::Gpu).gpu_memory(8 << 20).build().unwrap();
    let map = engine.add_map(ground.clone());
    let layer = engine.add_layer(map, Default::default()).unwrap();
    let (scheduler, mut tickets) = (Scheduler::new(engine).unwrap(), VecDeque::new());
    let mut usage = Vec::new();
    for frame in 1..=10_000 {
        scheduler.frame(FrameBudget::Work(2000));
        if frame % 8 == 0 {
            let edit = |_| Edit::set_terrain(dice.cell(&ground), Terrain(dice.chance(90).into()));
            scheduler.edit_map(map, [(); 2].map(edit)).unwrap();
        }
        let algorithm = [Algorithm::Auto, Algorithm::AStar, Algorithm::Jps, Algorithm::Hpa]
            [frame as usize / 100 % 4];
        let submission =
            Submission::new(layer, generate::requests(&ground, 1, frame)).options(algorithm);
        tickets.push_back(scheduler.submit(submission.pinned(dice.chance(2))).unwrap());
        if dice.chance(10) {
            tickets.pop_back();
        }
        if frame % 100 == 0 {
            let spec = FieldSpec::new(dice.cell(&ground));
            scheduler.run(move |engine| engine.field(layer, &spec)).unwrap();
        }
        if tickets.len() > 24 {
            tickets
                .drain(..)
                .for_each(|ticket| assert_eq!(scheduler.finish(ticket).unwrap().paths().len(), 1));
        }
        if frame % 2500 == 0 {
            scheduler.finish(scheduler.run(|_| Ok(())).unwrap()).unwrap();
            let on_gpu = application.device.generate_allocator_report();
            usage.push([
                HEAP.current_usage() as u64,
                on_gpu.map_or(0, |report| report.total_reserved_bytes),
            ]);
        }
    }
    // The history of edits is still growing towards its limit. 50 bytes a frame would show.
    let ([heap_before, gpu_before], [heap, gpu]) = (usage[1], usage[3]);
    assert!(heap < heap_before + 250_000 && gpu <= gpu_before + (8 << 20), "{usage:?}");
    assert_eq!(application.events(), [""; 0]);
}

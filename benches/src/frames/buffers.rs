//! Ten edits, and then fresh paths from buffer to buffer, with no frame budget.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use pathwave::{Algorithm, Backend, GpuBatchSpec, wgpu};
use pathwave_tests::application::Application;
use pathwave_tests::gpu_batch::{assert_layout, upload};
use pathwave_tests::scene::Scene;

use super::game::Rules;
use super::works::Works;
use crate::median;
use crate::workload::Workload;

const N_REQUESTS: u32 = 100_000;
const MAX_POINTS: u32 = 256;
/// More than the batch needs on a large GPU. What is left over costs little.
const WORK: u32 = 20_000;
const N_WARM_UPS: usize = 10;
const N_ROUNDS: usize = 60;
const N_CHECKED: usize = 500;

/// The median times of a round.
#[derive(Clone, Copy, Debug)]
pub struct Round {
    /// Editing the map.
    pub edits: Duration,
    /// Updating the batch, which repairs its index on the host.
    pub update: Duration,
    /// The work of the GPU.
    pub search: Duration,
    /// All three.
    pub whole: Duration,
}

/// Times rounds of ten edits and 100,000 paths. Of `rules`, only the memory and the threads count.
pub fn time_in_buffers(
    application: &Application,
    workload: &Workload,
    rules: Rules,
) -> Result<Round> {
    let (mut engine, mut works) =
        (rules.engine(application.lend(Backend::Auto))?, Works::new(workload));
    let map = engine.add_map(workload.map.clone());
    let layer = engine.add_layer(map, workload.profile.clone())?;
    let mut requests = workload.varied(N_REQUESTS as usize);
    let spec = GpuBatchSpec::new(N_REQUESTS, MAX_POINTS).with_algorithm(Algorithm::Auto);
    let (mut batch, buffer) = (engine.gpu_batch(layer, spec)?, upload(application, &requests));
    let mut times = [const { Vec::new() }; 4];

    for round in 0..N_WARM_UPS + N_ROUNDS {
        let (edits, began) = (works.roadworks(N_WARM_UPS)?, Instant::now());
        engine.edit_map(map, &edits)?;
        let edited = Instant::now();
        engine.update_gpu_batch(&mut batch)?;
        let (updated, mut encoder) =
            (Instant::now(), application.device.create_command_encoder(&Default::default()));
        batch.start(&mut encoder, &buffer)?;
        batch.search(&mut encoder, WORK);
        application.queue.submit([encoder.finish()]);
        application.device.poll(wgpu::PollType::wait_indefinitely())?;
        let parts = [edited - began, updated - edited, updated.elapsed(), began.elapsed()];
        if round >= N_WARM_UPS {
            times.iter_mut().zip(parts).for_each(|(times, time)| times.push(time));
        }
        let n_answered = application.read_words(batch.answers(), 1)[0];
        ensure!(n_answered == N_REQUESTS, "only {n_answered} requests were answered in time");
    }

    requests.truncate(N_CHECKED);
    let scene = Scene { map: works.ground, profile: workload.profile.clone(), requests };
    let words =
        application.read_words(batch.answers(), 6 + N_CHECKED as u64 * u64::from(3 + MAX_POINTS));
    assert_layout(&words, MAX_POINTS as usize, &scene.solve_on_cpu());
    let [edits, update, search, whole] = times.map(median);
    Ok(Round { edits, update, search, whole })
}

//! How much work goes into a launch: enough to hide its overhead, and far too little to trouble
//! a watchdog, however slow the device.

use std::time::Duration;

use crate::{AdapterKind, Tuning};

const LAUNCH_TIME: Duration = Duration::from_millis(12);
const MIN_STEPS: u32 = 32;
const MAX_STEPS_PER_LAUNCH: u32 = 1024;
/// Pages are freed between slices, so short ones keep the pool busy.
const STEPS_PER_SLICE: u32 = 256;
/// lavapipe ends all loops of an invocation after 65,535 iterations, and a step has up to 50.
const MAX_STEPS_PER_SLICE: u32 = 1024;

#[derive(Debug)]
pub(super) struct Pace {
    /// The most that the device has been seen to do, in steps times lanes.
    lane_steps_per_second: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Workload {
    pub n_slices: u32,
    pub steps_per_slice: u32,
}

impl Pace {
    /// Starts from what a slow device of its kind does.
    pub fn new(kind: AdapterKind) -> Self {
        let lane_steps_per_second = match kind {
            AdapterKind::Discrete => 1e9,
            AdapterKind::Integrated => 1e8,
            AdapterKind::Software => 1e7,
        };
        Self { lane_steps_per_second }
    }

    pub fn observe(&mut self, lane_steps: u64, elapsed: Duration) {
        let rate = lane_steps as f64 / elapsed.as_secs_f64().max(1e-4);
        self.lane_steps_per_second = self.lane_steps_per_second.max(rate);
    }

    pub fn workload(&self, n_lanes: u32, tuning: Tuning) -> Workload {
        let affordable =
            self.lane_steps_per_second * LAUNCH_TIME.as_secs_f64() / f64::from(n_lanes);
        let n_steps = (affordable as u32).clamp(MIN_STEPS, MAX_STEPS_PER_LAUNCH);
        let steps_per_slice = tuning.steps_per_slice.unwrap_or(n_steps.min(STEPS_PER_SLICE));
        let steps_per_slice = steps_per_slice.clamp(1, MAX_STEPS_PER_SLICE);
        let n_slices = tuning.slices_per_launch.unwrap_or(n_steps / steps_per_slice).max(1);
        Workload { n_slices, steps_per_slice }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn launches_start_short_and_grow_only_as_the_device_proves_fast() {
        let mut pace = Pace::new(AdapterKind::Integrated);
        let workload = |pace: &Pace| pace.workload(1 << 15, Tuning::default());
        let first = workload(&pace);
        assert_eq!(first, Workload { n_slices: 1, steps_per_slice: 36 });
        pace.observe(1 << 20, Duration::from_millis(50));
        assert_eq!(workload(&pace), first);
        pace.observe(1 << 30, Duration::from_millis(5));
        assert_eq!(
            workload(&pace).n_slices * workload(&pace).steps_per_slice,
            MAX_STEPS_PER_LAUNCH
        );
    }
}

//! Submitting and waiting, on a queue that may be a renderer's.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::pace::Pace;
use super::stopwatch::Stopwatch;
use super::{Allowance, Device, Load, Ration, Throttle};
use crate::GpuError;
use crate::memory::Budget;

const TIME_BETWEEN_LOOKS: Duration = Duration::from_micros(40);

/// From version 31 on, wgpu gives a submission that has failed no index.
#[derive(Clone, Debug)]
pub(super) struct Submission(Option<wgpu::SubmissionIndex>);

/// Whose device it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tenure {
    Own,
    Borrowed,
}

#[derive(Debug, Default)]
pub(super) struct Traffic(Mutex<State>);

#[derive(Debug, Default)]
struct State {
    unsent_bytes: usize,
    last_submission: Option<Submission>,
    pacing: Option<Arc<(Pace, Option<Stopwatch>)>>,
}

impl Traffic {
    pub fn note_write(&self, bytes: usize) {
        self.lock().unsent_bytes += bytes;
    }

    fn pacing(&self) -> Option<Arc<(Pace, Option<Stopwatch>)>> {
        self.lock().pacing.clone()
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Runs one of the calls in which wgpu panics when the driver reports a lost device.
pub(super) fn unless_lost<T>(call: impl FnOnce() -> T) -> Result<T, GpuError> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(call))
        .map_err(|_| GpuError::device("the device was lost"))
}

impl Device {
    pub fn tenure(&self) -> Tenure {
        self.tenure
    }

    /// Without the room for a stopwatch, work is counted instead of timed.
    pub fn set_throttle(&self, budget: &mut Budget, throttle: Option<Arc<dyn Throttle>>) {
        let pacing = throttle.map(|throttle| {
            Arc::new((Pace::new(throttle), Stopwatch::new(self, budget).unwrap_or(None)))
        });
        self.traffic.lock().pacing = pacing;
    }

    /// Waits for budget, and returns how many of `wanted` items, of `units_each`, to submit next.
    pub fn ration(&self, load: Load, wanted: u32, units_each: f64) -> Ration {
        Pace::ration(
            self.traffic.pacing().as_ref().map(|pacing| &pacing.0),
            load,
            wanted,
            units_each,
        )
    }

    /// Splits `items` into rations of at most `most`, each when it is asked for.
    pub fn rations<'a, T>(
        &self,
        load: Load,
        (mut items, most): (&'a [T], usize),
        units_each: f64,
    ) -> impl Iterator<Item = (&'a [T], Ration)> {
        std::iter::from_fn(move || {
            let ration = (!items.is_empty())
                .then(|| self.ration(load, items.len().min(most) as u32, units_each))?;
            Some((items.split_off(..ration.count as usize)?, ration))
        })
    }

    /// Sends the writes that no submission has taken along, which hold memory until then.
    pub fn flush(&self) -> Result<(), GpuError> {
        let has_unsent_writes = self.traffic.lock().unsent_bytes > 0;
        if has_unsent_writes { self.checked(|| self.submit(self.commands())) } else { Ok(()) }
    }

    /// Waits for all of the engine's work, so that dropped buffers are really freed.
    pub fn wait_until_idle(&self) -> Result<(), GpuError> {
        self.flush()?;
        let last = self.traffic.lock().last_submission.clone();
        last.map_or(Ok(()), |submission| self.wait_for(&submission))
    }

    /// A blocking wait holds a lock that a renderer needs to present, so on its device this polls.
    pub(super) fn wait_for(&self, submission: &Submission) -> Result<(), GpuError> {
        let timeout = (self.tenure == Tenure::Borrowed).then_some(Duration::ZERO);
        while !self
            .poll(wgpu::PollType::Wait { submission_index: submission.0.clone(), timeout })?
        {
            std::thread::sleep(TIME_BETWEEN_LOOKS);
        }
        Ok(())
    }

    /// Returns false if the time ran out.
    pub(super) fn poll(&self, how: wgpu::PollType) -> Result<bool, GpuError> {
        match unless_lost(|| self.device.poll(how))? {
            Ok(_) => Ok(true),
            Err(wgpu::PollError::Timeout) => Ok(false),
            Err(error) => Err(GpuError::device(error)),
        }
    }

    /// Under a budget and with a stopwatch, this waits for the work, to charge what it took.
    pub(super) fn send(&self, commands: wgpu::CommandBuffer, ration: Ration) -> Submission {
        let Some(pacing) = self.traffic.pacing() else { return self.enqueue(vec![commands]) };
        let (pace, stopwatch) = &*pacing;
        let is_limited = pace.throttle.admit() != Allowance::Unlimited;
        let stopwatch = stopwatch.as_ref().filter(|_| is_limited);
        let mut all = match stopwatch.map(|stopwatch| stopwatch.brackets(self)) {
            Some([before, after]) => vec![before, commands, after],
            None => vec![commands],
        };
        let (mut submission, unsent_bytes) = (None, self.traffic.lock().unsent_bytes);
        pace.throttle.in_turn(&mut || submission = Some(self.enqueue(std::mem::take(&mut all))));
        let submission = submission.expect("a throttle runs what it is given");
        pace.charge(
            (ration, unsent_bytes),
            stopwatch.and_then(|stopwatch| stopwatch.read(self, submission.clone())),
        );
        submission
    }

    fn enqueue(&self, commands: Vec<wgpu::CommandBuffer>) -> Submission {
        #[cfg_attr(feature = "wgpu-31", expect(clippy::useless_conversion))]
        let submission = Submission(self.queue.submit(commands).into());
        let mut state = self.traffic.lock();
        (state.unsent_bytes, state.last_submission) = (0, Some(submission.clone()));
        submission
    }
}

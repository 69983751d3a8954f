//! Submitting and waiting, on a queue that may be a renderer's.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures_channel::oneshot;
use futures_timer::Delay;
use futures_util::future::{Either, select};
use pathwave_model::{is_blocking, yield_now};

use super::commands::Readback;
use super::handle::{Device, Owner};
use crate::{GpuError, Result};

const TIME_BETWEEN_POLLS: Duration = Duration::from_micros(40);

/// From version 31 on, wgpu gives a submission that has failed no index.
#[derive(Clone, Debug)]
pub(crate) struct Submission(Option<wgpu::SubmissionIndex>);

/// A submission that somebody waits for.
#[derive(Debug)]
pub(crate) struct Pending {
    submission: Submission,
    readback: Option<Readback>,
    signal: oneshot::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

/// Runs one of the calls in which wgpu panics when the driver reports a lost device.
fn unless_lost<T>(call: impl FnOnce() -> T) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(call))
        .map_err(|_| GpuError::device("the device was lost"))
}

impl Device {
    pub fn submit(&self, commands: Vec<wgpu::CommandBuffer>) -> Submission {
        self.unsent_bytes.store(0, Relaxed);
        #[cfg_attr(feature = "wgpu-31", expect(clippy::useless_conversion))]
        Submission(self.queue.submit(commands).into())
    }

    /// Asks to be told when `submission` is done, and `readback` can be read.
    pub fn watch(&self, submission: Submission, readback: Option<Readback>) -> Pending {
        let (sender, signal) = oneshot::channel();
        match &readback {
            Some(Readback { staging, is_mapped, bytes, .. }) => {
                is_mapped.store(true, Relaxed);
                staging
                    .map_async(wgpu::MapMode::Read, ..*bytes, |outcome| _ = sender.send(outcome));
            }
            None => self.queue.on_submitted_work_done(|| _ = sender.send(Ok(()))),
        }
        Pending { submission, readback, signal }
    }

    /// Waits for `pending`. If it `may_block` and the caller does anyway, the thread sleeps in the
    /// driver, which wakes it soonest.
    pub async fn wait(&self, pending: &mut Pending, may_block: bool) -> Result<()> {
        let may_block = may_block && is_blocking();
        // On an application's device, a wait holds a lock that the renderer needs to present. One with
        // a timeout does not, but fails an assertion in wgpu 29 and 30 if another thread submits.
        let how = match self.owner {
            Owner::Engine if may_block => wgpu::PollType::Wait {
                submission_index: pending.submission.0.clone(),
                timeout: None,
            },
            _ => wgpu::PollType::Poll,
        };
        let outcome = loop {
            unless_lost(|| self.device.poll(how.clone()))?.map_err(GpuError::device)?;
            if pending.readback.is_none() && matches!(how, wgpu::PollType::Wait { .. }) {
                return Ok(());
            } else if let Some(outcome) = pending.signal.try_recv().transpose() {
                break outcome;
            } else if may_block {
                std::thread::sleep(TIME_BETWEEN_POLLS);
                yield_now().await;
            } else if let Either::Left((outcome, _)) =
                select(&mut pending.signal, Delay::new(TIME_BETWEEN_POLLS)).await
            {
                break outcome;
            }
        };
        outcome.map_err(|_| GpuError::device("the device was lost"))?.map_err(GpuError::device)
    }

    /// Lends the results of `pending`, which has been waited for, to `read`.
    pub fn read<T>(&self, pending: Pending, read: impl FnOnce(&[u32]) -> Result<T>) -> Result<T> {
        let Some(Readback { staging, is_mapped, bytes, stamp }) = pending.readback else {
            return read(&[]);
        };
        let view = mapped_range(&staging, bytes)?;
        let words: &[u32] = bytemuck::cast_slice(&view);
        let is_complete = stamp.is_none_or(|stamp| words[stamp.offset / 4] == stamp.expected);
        let result = if is_complete { read(words) } else { Err(GpuError::cut_short()) };
        drop(view);
        self.checked(|| staging.unmap())?;
        is_mapped.store(false, Relaxed);
        result
    }
}

#[cfg(any(feature = "wgpu-31", not(feature = "wgpu-29")))]
fn mapped_range(buffer: &wgpu::Buffer, bytes: u64) -> Result<wgpu::BufferView> {
    buffer.get_mapped_range(..bytes).map_err(GpuError::device)
}

/// This version panics if the device has been lost since the buffer was mapped.
#[cfg(all(feature = "wgpu-29", not(feature = "wgpu-31")))]
fn mapped_range(buffer: &wgpu::Buffer, bytes: u64) -> Result<wgpu::BufferView> {
    unless_lost(|| buffer.get_mapped_range(..bytes))
}

//! Times submissions on the GPU's own clock.

use std::time::Duration;

use super::queue::Submission;
use super::{Buffer, Device, Role};
use crate::GpuError;
use crate::memory::Budget;

const BYTES: u64 = 16;

#[derive(Debug)]
pub(super) struct Stopwatch {
    stamps: wgpu::QuerySet,
    resolved: Buffer,
    staging: Buffer,
}

impl Stopwatch {
    /// `None` if the device was opened without timestamps.
    pub fn new(device: &Device, budget: &mut Budget) -> Result<Option<Self>, GpuError> {
        if !device.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Ok(None);
        }
        let settings = wgpu::QuerySetDescriptor {
            label: Some("pathwave"),
            ty: wgpu::QueryType::Timestamp,
            count: 2,
        };
        Ok(Some(Self {
            stamps: device.checked(|| device.device.create_query_set(&settings))?,
            resolved: device.buffer(budget, "the timestamps", Role::Timestamps, BYTES)?,
            staging: device.buffer(budget, "the timestamps' readback", Role::Staging, BYTES)?,
        }))
    }

    /// The commands to submit before and after those that are timed.
    pub fn brackets(&self, device: &Device) -> [wgpu::CommandBuffer; 2] {
        [0, 1].map(|ix| {
            let mut commands = device.commands();
            let stamp = wgpu::ComputePassTimestampWrites {
                query_set: &self.stamps,
                beginning_of_pass_write_index: None,
                end_of_pass_write_index: Some(ix),
            };
            let settings = wgpu::ComputePassDescriptor {
                label: Some("pathwave's clock"),
                timestamp_writes: Some(stamp),
            };
            drop(commands.encoder.begin_compute_pass(&settings));
            if ix == 1 {
                commands.encoder.resolve_query_set(&self.stamps, 0..2, self.resolved.raw(), 0);
                commands.copy(&self.resolved, 0..BYTES, &self.staging);
            }
            commands.encoder.finish()
        })
    }

    /// Waits for the time. Some drivers stamp nothing for an empty pass.
    pub fn read(&self, device: &Device, submission: Submission) -> Option<Duration> {
        let [start, end]: [u64; 2] =
            device.map(&self.staging, BYTES, submission).wait_for_value(device).ok()?;
        let ticks = end.checked_sub(start).filter(|&ticks| start > 0 && ticks > 0)?;
        Some(Duration::from_nanos(
            (ticks as f64 * f64::from(device.queue.get_timestamp_period())) as u64,
        ))
    }
}

//! Times submissions on the GPU's own clock.

use std::time::Duration;

use super::buffer::{Buffer, Role};
use super::commands::Readback;
use super::handle::Device;
use super::pool::BufferPool;
use crate::budget::Budget;

const BYTES: u64 = 16;

#[derive(Debug)]
pub(crate) struct Stopwatch {
    stamps: wgpu::QuerySet,
    resolved: Buffer,
    staging: Buffer,
}

impl Stopwatch {
    /// `None` if the device was opened without timestamps, or there is no room.
    pub fn new(device: &Device, pool: &BufferPool, budget: &Budget) -> Option<Self> {
        device.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then_some(())?;
        let (label, ty) = ("the timestamps", wgpu::QueryType::Timestamp);
        let settings = wgpu::QuerySetDescriptor { label: Some(label), ty, count: 2 };
        let buffer =
            |role| Buffer::create(device, pool, label, role, budget.reserve(BYTES).ok()?).ok();
        Some(Self {
            stamps: device.checked(|| device.device.create_query_set(&settings)).ok()?,
            resolved: buffer(Role::Timestamps)?,
            staging: buffer(Role::Staging)?,
        })
    }

    /// `commands` between two timestamps, and the readback of those.
    pub fn around(
        &self,
        device: &Device,
        commands: wgpu::CommandBuffer,
    ) -> (Vec<wgpu::CommandBuffer>, Option<Readback>) {
        let [(before, _), (after, readback)] = [0, 1].map(|ix| {
            device.encode(|commands| {
                let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
                    query_set: &self.stamps,
                    beginning_of_pass_write_index: None,
                    end_of_pass_write_index: Some(ix),
                });
                let label = Some("pathwave's clock");
                drop(
                    commands.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                        label,
                        timestamp_writes,
                    }),
                );
                if ix == 1 {
                    commands.encoder.resolve_query_set(&self.stamps, 0..2, &self.resolved.raw, 0);
                    commands.read_back(&self.resolved, 0..BYTES, &self.staging, None);
                }
                commands.readback.take()
            })
        });
        (vec![before, commands, after], readback)
    }

    /// The time between the two. Some drivers stamp nothing for an empty pass.
    pub fn elapsed(device: &Device, words: &[u32]) -> Option<Duration> {
        let [start, end]: [u64; 2] =
            bytemuck::try_pod_read_unaligned(bytemuck::cast_slice(words)).ok()?;
        let ticks = end.checked_sub(start).filter(|&ticks| start > 0 && ticks > 0)?;
        Some(Duration::from_nanos(
            (ticks as f64 * f64::from(device.queue.get_timestamp_period())) as u64,
        ))
    }
}

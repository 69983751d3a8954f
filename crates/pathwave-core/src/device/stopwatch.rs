//! Times submissions on the GPU's own clock.

use std::time::Duration;

use super::buffer::{Buffer, Role};
use super::commands::{Commands, Readback};
use super::handle::Device;
use super::pool::BufferPool;
use crate::budget::Budget;

const BYTES: u64 = 16;

#[derive(Debug)]
pub(crate) struct Stopwatch {
    stamps: wgpu::QuerySet,
    resolved: Buffer,
    staging: Buffer,
    /// Metal stamps nothing for an empty pass, and may run one beside the work. There the kernels'
    /// own passes take the timestamps, which leaves out the copies before and after them.
    stamps_kernels: bool,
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
            stamps_kernels: device.backend() == wgpu::Backend::Metal,
        })
    }

    /// The commands that `record` records, between two timestamps. With them come the readback of
    /// those, unless there is nothing to time, and what `record` returns.
    pub fn encode<T>(
        &self,
        device: &Device,
        record: impl FnOnce(&mut Commands<'_>) -> T,
    ) -> (Vec<wgpu::CommandBuffer>, Option<Readback>, T) {
        let (work, (result, has_kernels)) = device.encode(|commands| {
            commands.timestamps = self.stamps_kernels.then(|| self.stamps.clone());
            (record(commands), commands.has_kernels)
        });
        if self.stamps_kernels && !has_kernels {
            return (vec![work], None, result);
        }
        let before = (!self.stamps_kernels).then(|| device.encode(|it| self.stamp(it, 0)).0);
        let (after, readback) = device.encode(|commands| {
            if !self.stamps_kernels {
                self.stamp(commands, 1);
            }
            commands.encoder.resolve_query_set(&self.stamps, 0..2, &self.resolved.raw, 0);
            commands.read_back(&self.resolved, 0..BYTES, &self.staging, None);
            commands.readback.take()
        });
        (before.into_iter().chain([work, after]).collect(), readback, result)
    }

    /// Takes a timestamp with an empty pass, since not every device can take one between passes.
    fn stamp(&self, commands: &mut Commands<'_>, ix: u32) {
        let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
            query_set: &self.stamps,
            beginning_of_pass_write_index: None,
            end_of_pass_write_index: Some(ix),
        });
        let label = Some("pathwave's clock");
        let settings = wgpu::ComputePassDescriptor { label, timestamp_writes };
        drop(commands.encoder.begin_compute_pass(&settings));
    }

    /// The time between the two. A driver may have stamped nothing.
    pub fn elapsed(device: &Device, words: &[u32]) -> Option<Duration> {
        let [start, end]: [u64; 2] =
            bytemuck::try_pod_read_unaligned(bytemuck::cast_slice(words)).ok()?;
        let ticks = end.checked_sub(start).filter(|&ticks| start > 0 && ticks > 0)?;
        Some(Duration::from_nanos(
            (ticks as f64 * f64::from(device.queue.get_timestamp_period())) as u64,
        ))
    }
}

#[cfg(test)]
mod tests {
    use pathwave_model::block_on;

    use super::*;
    use crate::Adapter;
    use crate::device::{Dispatch, Kernels};
    use crate::shaders::{Access, diffusion};

    #[test]
    fn the_passes_of_the_kernels_can_take_the_timestamps() {
        let device = block_on(async { Adapter::all().await.first()?.open().await.ok() });
        let (pool, budget) = (BufferPool::default(), Budget::new(1 << 20));
        let stopwatch = device.as_ref().and_then(|device| Stopwatch::new(device, &pool, &budget));
        let (Some(device), Some(stopwatch)) = (&device, stopwatch) else {
            assert!(device.is_some() || std::env::var_os("PATHWAVE_REQUIRE_GPU").is_none());
            return eprintln!("skipped: no adapter has timestamps");
        };
        let stopwatch = Stopwatch { stamps_kernels: true, ..stopwatch };
        let kernel = Kernels::default().get(diffusion::TICK, || device.compiler(diffusion::TICK));
        let kernel = kernel.unwrap();
        let buffers = Vec::from_iter(diffusion::TICK.bindings().iter().map(|it| {
            let role = if it.access == Access::Uniform { Role::Uniform } else { Role::Storage };
            Buffer::create(device, &pool, it.name, role, budget.reserve(4096).unwrap()).unwrap()
        }));
        let bindings = device.bind(&kernel, &Vec::from_iter(&buffers)).unwrap();

        let time_of = |n_passes| {
            let submit = || {
                let (commands, timestamps, ()) = stopwatch.encode(device, |commands| {
                    (0..n_passes).for_each(|_| commands.run(&bindings, [Dispatch::new(&kernel, 1)]))
                });
                device.watch(device.submit(commands), timestamps)
            };
            let mut pending = device.checked(submit).unwrap();
            block_on(device.wait(&mut pending, true)).unwrap();
            device.read(pending, |words| Ok(Stopwatch::elapsed(device, words))).unwrap()
        };
        let least_of = |n_passes| (0..5).filter_map(|_| time_of(n_passes)).min().unwrap();
        assert!(least_of(200) > 4 * least_of(1), "the time is not that of all passes");
        assert_eq!(time_of(0), None, "the last timestamps were read again");
    }
}

//! Brings a field, or samples of it, to the host, in as many parts as the budget asks for.

use std::ops::Range;

use bytemuck::Pod;
use pathwave_model::{Cell, Cost, FieldSample, FieldWords, Flow};

use super::ResidentField;
use crate::device::{Buffer, Dispatch, Role};
use crate::shaders;
use crate::shaders::field::gather::{LANES, Probe};
use crate::{Gpu, GpuError};

const LEAST_PART_BYTES: u64 = 4 << 10;
/// What must be left beside a new field, so that it can be read.
pub(crate) const READING_BYTES: u64 = 2 * LEAST_PART_BYTES;
const GREATEST_PART_BYTES: u64 = 16 << 20;

impl Gpu {
    /// Copies all of `field` to the host.
    pub fn read_field(&mut self, field: &ResidentField) -> Result<FieldWords, GpuError> {
        let words = self.read_back(&field.words, 0..field.layout.bytes())?;
        Ok(FieldWords::from_words(field.layout, words))
    }

    /// Copies `bytes` of `buffer` to the host. A `T` takes at most 16 bytes.
    pub(crate) fn read_back<T: Pod>(
        &mut self,
        buffer: &Buffer,
        bytes: Range<u64>,
    ) -> Result<Vec<T>, GpuError> {
        let n_bytes = bytes.end - bytes.start;
        let part_bytes = (self.part_bytes(1)? / 16 * 16).min(n_bytes);
        let staging = self.allocate("a readback", Role::Staging, part_bytes)?;
        let (device, mut values) =
            (&self.device, vec![T::zeroed(); n_bytes as usize / size_of::<T>()]);
        let parts =
            bytemuck::cast_slice_mut::<T, u32>(&mut values).chunks_mut(part_bytes as usize / 4);
        for (part, start) in parts.zip(bytes.step_by(part_bytes as usize)) {
            let range = start..start + size_of_val(part) as u64;
            let readback = device
                .checked(|| device.submit_and_read(device.commands(), buffer, &staging, range))?;
            readback.wait_and_read(device, |words| part.copy_from_slice(words))?;
        }
        Ok(values)
    }

    /// What `field` holds for each of `cells`.
    pub fn sample_field(
        &mut self,
        field: &ResidentField,
        cells: &[Cell],
    ) -> Result<Vec<FieldSample>, GpuError> {
        let probe_bytes = size_of::<Probe>() as u64;
        let n_probes = (self.part_bytes(2)? / probe_bytes).min(cells.len().max(1) as u64);
        let probes = self.allocate("the samples", Role::Overwritten, n_probes * probe_bytes)?;
        let staging =
            self.allocate("the samples' readback", Role::Staging, n_probes * probe_bytes)?;
        let device = &self.device;
        let kernel = self.kernels.get(device, shaders::field::GATHER)?;
        let bindings = device.bind(&kernel, &[&field.words, &probes])?;

        let mut samples = Vec::with_capacity(cells.len());
        for part in cells.chunks(n_probes as usize) {
            let asked: Vec<_> = part
                .iter()
                .map(|cell| Probe { step: [cell.x, cell.y], ..Probe::default() })
                .collect();
            let readback = device.checked(|| {
                device.write(&probes, 0, &asked);
                let mut commands = device.commands();
                commands
                    .run(&bindings, [Dispatch::new(&kernel, (part.len() as u32).div_ceil(LANES))]);
                device.submit_and_read(
                    commands,
                    &probes,
                    &staging,
                    0..part.len() as u64 * probe_bytes,
                )
            })?;
            readback.wait_and_read(device, |words| {
                samples.extend(part.iter().zip(bytemuck::cast_slice(words)).map(sample_from));
            })?;
        }
        Ok(samples)
    }

    /// The size of each of `n_buffers` through which data is passed in parts.
    fn part_bytes(&mut self, n_buffers: u64) -> Result<u64, GpuError> {
        self.make_room(n_buffers * LEAST_PART_BYTES)?;
        Ok((self.room() / n_buffers).min(GREATEST_PART_BYTES))
    }
}

fn sample_from((cell, probe): (&Cell, &Probe)) -> FieldSample {
    let mut sample = FieldSample::default();
    sample.flow = match probe.step {
        _ if probe.is_reached == 0 => Flow::Unreached,
        [0, 0] => Flow::Arrived,
        [dx, dy] => Flow::Toward(Cell::new(cell.x + dx, cell.y + dy)),
    };
    sample.cost = Some(Cost(probe.cost)).filter(|&cost| cost <= Cost::MAX);
    sample.goal = sample.cost.map(|_| probe.goal as usize);
    sample
}

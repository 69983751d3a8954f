//! A field on the GPU, and how it or samples of it come to the host.

use pathwave_model::{Cell, Cost, FieldLayout, FieldSample, FieldWords, Flow};

use crate::device::{Buffer, Dispatch, Role};
use crate::job::{Load, Pass, up_to};
use crate::shaders::field::GATHER;
use crate::shaders::field::gather::{LANES, Probe};
use crate::{Gpu, Result};

/// WGSL that reads a field's buffer: `pathwave_sample(cell: vec2i) -> PathwaveSample`.
pub const SAMPLE_WGSL: &str = include_str!(concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/",
    env!("PATHWAVE_SHADERS"),
    "/field/sample.wgsl"
));

/// A field on the GPU.
#[derive(Debug)]
pub struct ResidentField {
    pub(crate) words: Buffer,
    pub(crate) layout: FieldLayout,
}

impl ResidentField {
    /// The storage buffer that holds the field.
    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.words.raw
    }

    /// Copies all of it to the host.
    pub async fn read(&self, gpu: &mut Gpu) -> Result<FieldWords> {
        Ok(FieldWords::from_words(
            self.layout,
            gpu.read(&self.words, 0..self.layout.bytes()).await?,
        ))
    }

    /// What it holds for each of `cells`.
    pub async fn sample(&self, gpu: &mut Gpu, cells: &[Cell]) -> Result<Vec<FieldSample>> {
        let bytes = |n_probes: usize| (n_probes * size_of::<Probe>()) as u64;
        let capacity = ((gpu.piece_bytes(2)? / bytes(1)) as usize).min(cells.len().max(1));
        let probes = gpu.allocate("the samples", Role::Overwritten, bytes(capacity)).await?;
        let staging = gpu.allocate("the samples' readback", Role::Staging, bytes(capacity)).await?;
        let (kernel, mut samples) = (gpu.kernel(GATHER)?, Vec::with_capacity(cells.len()));
        let bindings = gpu.device.bind(&kernel, &[&self.words, &probes])?;
        gpu.run(&mut Pass::new(
            cells.len(),
            up_to(capacity, Load::Small, 0.0),
            |commands, part| {
                let probe = |cell: &Cell| Probe { step: [cell.x, cell.y], ..Probe::default() };
                commands.write(&probes, 0, &Vec::from_iter(cells[part.clone()].iter().map(probe)));
                commands
                    .run(&bindings, [Dispatch::new(&kernel, (part.len() as u32).div_ceil(LANES))]);
                commands.read_back(&probes, 0..bytes(part.len()), &staging, None);
            },
            |part, words| {
                samples
                    .extend(cells[part].iter().zip(bytemuck::cast_slice(words)).map(sample_from));
                Ok(())
            },
        ))
        .await?;
        Ok(samples)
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

//! The host side of collaborative diffusion, in `shaders/diffusion/`.

use std::mem::offset_of;

use pathwave_model::tiling::TILE_SIDE;
use pathwave_model::{Cost, DiffusionPlan, Extent, FieldLayout, Layer, Scent};

use crate::budget::uniform_bytes;
use crate::device::{Bindings, Buffer, Commands, Dispatch, Kernel, Role, Stamp};
use crate::job::{Demand, Grant, Job, Load};
use crate::shaders::diffusion::bindings::{
    ClockHeader, LANES, Params, STEPS_PER_DISPATCH, Source, WINDOW_STRIDE,
};
use crate::shaders::diffusion::{CLIMB, DIFFUSE, SET_SOURCES, TICK};
use crate::transfer::{READING_BYTES, array_bytes};
use crate::{Gpu, ResidentField, ResidentLayer, Result};

/// Cells times steps. This keeps a submission to a fraction of a second on a slow GPU.
const WORK_PER_SUBMISSION: usize = 1 << 28;
const HEADER_BYTES: u64 = size_of::<ClockHeader>() as u64;

/// The values of a diffusion on the GPU.
#[derive(Debug)]
pub struct ResidentScents {
    extent: Extent,
    halves: Buffer,
    current_half: u32,
}

fn half_bytes(extent: Extent) -> u64 {
    extent.area() as u64 * size_of::<Scent>() as u64
}

fn clock_bytes(extent: Extent) -> u64 {
    HEADER_BYTES + 4 * extent.area().div_ceil(16) as u64
}

/// The memory that a run takes while it lasts.
fn run_bytes(extent: Extent, n_sources: usize) -> u64 {
    uniform_bytes::<Params>()
        + array_bytes::<Source>(n_sources)
        + clock_bytes(extent)
        + HEADER_BYTES
}

impl ResidentScents {
    /// The least memory in which a diffusion is made, run and read, with the layer.
    pub fn least_bytes(layer: &Layer, n_goals: usize) -> u64 {
        let extent = layer.extent();
        let kept = 2 * half_bytes(extent) + FieldLayout::directions(extent).bytes();
        ResidentLayer::bytes_for(layer) + kept + run_bytes(extent, n_goals) + READING_BYTES
    }

    /// A diffusion with no values yet, and the field that will hold its directions.
    pub async fn new(gpu: &mut Gpu, layer: &Layer) -> Result<(Self, ResidentField)> {
        let (extent, layout) = (layer.extent(), FieldLayout::directions(layer.extent()));
        gpu.make_room(Self::least_bytes(layer, 0) - ResidentLayer::bytes_for(layer))?;
        let halves = gpu.allocate("a diffusion", Role::Storage, 2 * half_bytes(extent)).await?;
        let words = gpu.allocate("a diffusion's directions", Role::Storage, layout.bytes()).await?;
        gpu.write(&words, 0, &layout.header(Cost::MAX)).await?;
        Ok((Self { extent, halves, current_half: 0 }, ResidentField { words, layout }))
    }

    /// Copies the values to the host.
    pub async fn read(&self, gpu: &mut Gpu) -> Result<Vec<Scent>> {
        let start = u64::from(self.current_half) * half_bytes(self.extent);
        gpu.read(&self.halves, start..start + half_bytes(self.extent)).await
    }

    /// Replaces the values, of which there must be one for each cell.
    pub async fn write(&mut self, gpu: &mut Gpu, values: &[Scent]) -> Result<()> {
        self.current_half = 0;
        gpu.write(&self.halves, 0, values).await?;
        gpu.wait_until_idle().await
    }

    /// Runs `plan`, writes the directions into `field`, and returns the steps taken.
    pub async fn diffuse(
        &mut self,
        gpu: &mut Gpu,
        layer: &Layer,
        resident: &ResidentLayer,
        plan: &DiffusionPlan,
        field: &ResidentField,
    ) -> Result<u32> {
        let (extent, damped) = (self.extent, plan.damped.iter().map(|&point| (point, Scent::NONE)));
        let sources: Vec<_> = (plan.goals.iter().copied().chain(damped))
            .map(|(cell, scent)| Source { scent, cell, padding: 0 })
            .collect();
        let params = Params {
            width: extent.width,
            height: extent.height,
            tiles_across: extent.in_tiles(TILE_SIDE).width,
            least_weight: u32::from(*layer.weight_range().start()),
            damping: plan.damping.into(),
            settles: plan.n_steps.is_none().into(),
            n_sources: sources.len() as u32,
        };
        let last_step = plan.n_steps.unwrap_or(u32::MAX);
        let header = ClockHeader { last_step, half: self.current_half, ..ClockHeader::default() };

        gpu.make_room(run_bytes(extent, sources.len()))?;
        let clock = gpu.allocate("a diffusion's clock", Role::Storage, clock_bytes(extent)).await?;
        let staging = gpu.allocate("the clock's readback", Role::Staging, HEADER_BYTES).await?;
        let uniform = gpu.uniform("a diffusion's parameters", params).await?;
        let sources = gpu.upload("a diffusion's sources", &sources).await?;
        let kernels =
            [gpu.kernel(SET_SOURCES)?, gpu.kernel(DIFFUSE)?, gpu.kernel(TICK)?, gpu.kernel(CLIMB)?];
        let buffers = [&uniform, &resident.nodes, &sources, &clock, &self.halves, &field.words];
        let bindings = gpu.device.bind(&kernels[1], &buffers)?;
        let mut job = Diffuse {
            scents: self,
            params,
            kernels,
            bindings,
            clock,
            staging,
            header,
            is_first: true,
        };
        gpu.run(&mut job).await.map(|()| job.header.step)
    }
}

struct Diffuse<'a> {
    scents: &'a mut ResidentScents,
    params: Params,
    kernels: [Kernel; 4],
    bindings: Bindings,
    clock: Buffer,
    staging: Buffer,
    /// As it was last read back.
    header: ClockHeader,
    is_first: bool,
}

impl Job for Diffuse<'_> {
    fn demand(&self, n_in_flight: usize) -> Option<Demand> {
        let (extent, ClockHeader { step, last_step, .. }) = (self.scents.extent, self.header);
        // A front moves a cell in a step, so few maps settle in less than their side.
        let guess = extent.width.max(extent.height).max(step) / if self.is_first { 1 } else { 4 };
        let n_steps = if last_step == u32::MAX { guess.max(16) } else { last_step - step };
        let most_steps = (WORK_PER_SUBMISSION / extent.area()).min(1024) as u32;
        (n_in_flight == 0 && (self.is_first || step != last_step)).then(|| Demand {
            load: Load::Diffusion,
            count: n_steps.min(most_steps).div_ceil(STEPS_PER_DISPATCH),
            units_each: 15.0 + extent.area() as f64 / 30_000.0,
        })
    }

    fn record(&mut self, commands: &mut Commands<'_>, Grant { count, .. }: Grant) {
        let Self { scents, kernels: [set_sources, diffuse, tick, climb], .. } = self;
        let (windows, tiles) =
            (scents.extent.in_tiles(WINDOW_STRIDE), scents.extent.in_tiles(TILE_SIDE));
        if self.is_first {
            commands.write(&self.clock, 0, &[self.header]);
        }
        if self.is_first && self.params.settles != 0 {
            commands.clear(&scents.halves, scents.halves.bytes());
        }
        let setting =
            Dispatch::new(set_sources, self.params.n_sources.div_ceil(LANES).min(1 << 14));
        let steps =
            (0..count).flat_map(|_| [Dispatch::over(diffuse, windows), Dispatch::new(tick, 1)]);
        let dispatches = self.is_first.then_some(setting).into_iter().chain(steps);
        commands.run(&self.bindings, dispatches.chain([Dispatch::over(climb, tiles)]));
        let expected = self.header.n_groups_done.wrapping_add(count * windows.area() as u32);
        let stamp = Stamp { offset: offset_of!(ClockHeader, n_groups_done), expected };
        commands.read_back(&self.clock, 0..HEADER_BYTES, &self.staging, Some(stamp));
    }

    fn absorb(&mut self, words: &[u32]) -> Result<()> {
        self.header = *bytemuck::from_bytes(bytemuck::cast_slice(words));
        (self.scents.current_half, self.is_first) = (self.header.half, false);
        Ok(())
    }
}

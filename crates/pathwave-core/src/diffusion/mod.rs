//! The host side of collaborative diffusion, in `shaders/diffusion/`.

use pathwave_model::tiling::TILE_SIDE;
use pathwave_model::{Cost, DiffusionPlan, Extent, FieldLayout, Layer, Scent};

use crate::device::{Buffer, Dispatch, Load, Role};
use crate::field::READING_BYTES;
use crate::memory::uniform_bytes;
use crate::shaders;
use crate::shaders::diffusion::bindings::{
    ClockHeader, LANES, Params, STEPS_PER_DISPATCH, Source, WINDOW_STRIDE,
};
use crate::{Gpu, GpuError, ResidentField, ResidentLayer};

/// Cells times steps. This keeps a submission to a fraction of a second on a slow GPU.
const WORK_PER_SUBMISSION: usize = 1 << 28;
const PARAMS_BYTES: u64 = uniform_bytes::<Params>();
const HEADER_BYTES: u64 = size_of::<ClockHeader>() as u64;

/// The values of a diffusion on the GPU. They count against the budget until this is dropped.
#[derive(Debug)]
pub struct ResidentScents {
    extent: Extent,
    halves: Buffer,
    current_half: u32,
}

impl ResidentScents {
    fn half_bytes(extent: Extent) -> u64 {
        (extent.area() * size_of::<Scent>()) as u64
    }
}

impl Gpu {
    /// The least memory in which a diffusion with a few goals is made, run and read.
    pub fn bytes_for_diffusion(extent: Extent) -> u64 {
        let kept = 2 * ResidentScents::half_bytes(extent) + FieldLayout::directions(extent).bytes();
        kept + run_bytes(extent, 0) + READING_BYTES
    }

    /// A diffusion with no values yet, and the field that will hold its directions.
    pub fn new_diffusion(
        &mut self,
        extent: Extent,
    ) -> Result<(ResidentScents, ResidentField), GpuError> {
        let (layout, scent_bytes) =
            (FieldLayout::directions(extent), 2 * ResidentScents::half_bytes(extent));
        self.make_room(Self::bytes_for_diffusion(extent))?;
        let halves = self.allocate("a diffusion", Role::Storage, scent_bytes)?;
        let words = self.allocate("a diffusion's directions", Role::Storage, layout.bytes())?;
        self.write_now(&words, 0, &layout.header(Cost::MAX))?;
        Ok((ResidentScents { extent, halves, current_half: 0 }, ResidentField { words, layout }))
    }

    /// Copies the values to the host.
    pub fn read_scents(&mut self, scents: &ResidentScents) -> Result<Vec<Scent>, GpuError> {
        let n_bytes = ResidentScents::half_bytes(scents.extent);
        let start = u64::from(scents.current_half) * n_bytes;
        self.read_back(&scents.halves, start..start + n_bytes)
    }

    /// Replaces the values, of which there must be one for each cell.
    pub fn write_scents(
        &mut self,
        scents: &mut ResidentScents,
        values: &[Scent],
    ) -> Result<(), GpuError> {
        scents.current_half = 0;
        self.write_now(&scents.halves, 0, values)
    }

    /// Runs `plan`, writes the directions into `field`, and returns the steps taken.
    pub fn diffuse(
        &mut self,
        (layer, resident): (&Layer, &ResidentLayer),
        plan: &DiffusionPlan,
        scents: &mut ResidentScents,
        field: &ResidentField,
    ) -> Result<u32, GpuError> {
        let extent = layer.extent();
        let damped = plan.damped.iter().map(|&point| (point, Scent::NONE));
        let sources: Vec<_> = (plan.goals.iter().copied().chain(damped))
            .map(|(cell, scent)| Source { scent, cell, padding: 0 })
            .collect();
        self.make_room(run_bytes(extent, sources.len()))?;
        let uniform = self.allocate("a diffusion's parameters", Role::Uniform, PARAMS_BYTES)?;
        let source_buffer =
            self.allocate("a diffusion's sources", Role::Overwritten, source_bytes(sources.len()))?;
        let clock = self.allocate("a diffusion's clock", Role::Storage, clock_bytes(extent))?;
        let staging = self.allocate("the clock's readback", Role::Staging, HEADER_BYTES)?;

        let Self { device, kernels, usage, .. } = self;
        let mut kernel = |which| kernels.get(device, which);
        let (mark, diffuse) =
            (kernel(shaders::diffusion::SET_SOURCES)?, kernel(shaders::diffusion::DIFFUSE)?);
        let (tick, climb) = (kernel(shaders::diffusion::TICK)?, kernel(shaders::diffusion::CLIMB)?);
        let buffers =
            [&uniform, &resident.nodes, &source_buffer, &clock, &scents.halves, &field.words];
        let bindings = device.bind(&diffuse, &buffers)?;
        let last_step = plan.n_steps.unwrap_or(u32::MAX);
        let mut header =
            ClockHeader { last_step, half: scents.current_half, ..ClockHeader::default() };
        device.checked(|| {
            device.write(&uniform, 0, &[params(layer, plan, sources.len())]);
            device.write(&source_buffer, 0, &sources);
            device.write(&clock, 0, &[header]);
        })?;

        let (windows, tiles) = (extent.in_tiles(WINDOW_STRIDE), extent.in_tiles(TILE_SIDE));
        let most_steps = (WORK_PER_SUBMISSION / extent.area()).min(1024) as u32;
        let mut is_first = true;
        loop {
            // A front moves a cell in a step, so few maps settle in less than their side.
            let guess =
                extent.width.max(extent.height).max(header.step) / if is_first { 1 } else { 4 };
            let n_steps = if header.last_step == u32::MAX {
                guess.max(16)
            } else {
                header.last_step - header.step
            };
            let units_per_dispatch = 15.0 + extent.area() as f64 / 30_000.0;
            let ration = device.ration(
                Load::Diffusion,
                n_steps.min(most_steps).div_ceil(STEPS_PER_DISPATCH),
                units_per_dispatch,
            );
            let n_dispatches = ration.count;
            let readback = device.checked(|| {
                let mut commands = device.commands_for(ration);
                if is_first && plan.n_steps.is_none() {
                    commands.clear(&scents.halves, 2 * ResidentScents::half_bytes(extent));
                }
                let marking =
                    Dispatch::new(&mark, (sources.len() as u32).div_ceil(LANES).min(1 << 14));
                let steps = (0..n_dispatches)
                    .flat_map(|_| [Dispatch::over(&diffuse, windows), Dispatch::new(&tick, 1)]);
                let dispatches = is_first.then_some(marking).into_iter().chain(steps);
                commands.run(&bindings, dispatches.chain([Dispatch::over(&climb, tiles)]));
                device.submit_and_read(commands, &clock, &staging, 0..HEADER_BYTES)
            })?;
            let n_groups_due =
                header.n_groups_done.wrapping_add(n_dispatches * windows.area() as u32);
            header = readback.wait_for_value(device)?;
            if header.n_groups_done != n_groups_due {
                return Err(GpuError::cut_short());
            }
            usage.launches += 1;
            (scents.current_half, is_first) = (header.half, false);
            if header.step == header.last_step {
                return Ok(header.step);
            }
        }
    }
}

fn params(layer: &Layer, plan: &DiffusionPlan, n_sources: usize) -> Params {
    let extent = layer.extent();
    Params {
        width: extent.width,
        height: extent.height,
        tiles_across: extent.in_tiles(TILE_SIDE).width,
        least_weight: u32::from(*layer.weight_range().start()),
        damping: plan.damping.into(),
        settles: plan.n_steps.is_none().into(),
        n_sources: n_sources as u32,
    }
}

fn source_bytes(n_sources: usize) -> u64 {
    (n_sources.max(1) * size_of::<Source>()) as u64
}

fn clock_bytes(extent: Extent) -> u64 {
    HEADER_BYTES + 4 * extent.area().div_ceil(16) as u64
}

/// The memory that a run takes while it lasts.
fn run_bytes(extent: Extent, n_sources: usize) -> u64 {
    PARAMS_BYTES + source_bytes(n_sources) + clock_bytes(extent) + HEADER_BYTES
}

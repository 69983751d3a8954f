//! Batches of line-of-sight tests, in `shaders/sight/`.

use pathwave_model::tiling::TILE_SIDE;
use pathwave_model::{Ground, Layer, Segment};

use crate::device::{Dispatch, Load, Role};
use crate::memory::uniform_bytes;
use crate::shaders::sight::{
    LOOK,
    look::{HIDDEN, LANES, LOOKED, Params},
};
use crate::{Gpu, GpuError, ResidentLayer};

const SEGMENT_BYTES: u64 = size_of::<Segment>() as u64;
const MAX_SEGMENTS: usize = 1 << 19;
/// This keeps a launch to a fraction of a second on a slow GPU.
const MAX_STEPS: u32 = 1 << 25;

impl Gpu {
    /// The least memory in which [`look`](Self::look) works.
    pub const BYTES_FOR_SIGHT: u64 = uniform_bytes::<Params>() + 2 * SEGMENT_BYTES * LANES as u64;

    /// The ground along each of `segments`, if the unit can go that way.
    pub fn look(
        &mut self,
        (layer, resident): (&Layer, &ResidentLayer),
        mut segments: &[Segment],
    ) -> Result<Vec<Option<Ground>>, GpuError> {
        self.make_room(Self::BYTES_FOR_SIGHT)?;
        let uniform =
            self.allocate("the sight's parameters", Role::Uniform, uniform_bytes::<Params>())?;
        let affordable = 1 << (self.budget.available() / 2 / SEGMENT_BYTES).ilog2();
        let capacity = segments.len().next_power_of_two().min(MAX_SEGMENTS).min(affordable);
        let lines = self.allocate(
            "the lines of sight",
            Role::Overwritten,
            capacity as u64 * SEGMENT_BYTES,
        )?;
        let staging = self.allocate("the lines' readback", Role::Staging, lines.bytes())?;
        let (device, mut grounds) = (&self.device, Vec::with_capacity(segments.len()));
        let kernel = self.kernels.get(device, LOOK)?;
        let bindings = device.bind(&kernel, &[&uniform, &resident.nodes, &lines])?;
        while !segments.is_empty() {
            let ration = device.ration(Load::Tables, n_in_launch(segments, capacity), 0.002);
            let part = segments.split_off(..ration.count as usize).unwrap_or_default();
            let params = Params {
                tiles_across: layer.extent().in_tiles(TILE_SIDE).width,
                n_segments: part.len() as u32,
            };
            let readback = device.checked(|| {
                device.write(&uniform, 0, &[params]);
                device.write(&lines, 0, part);
                let mut commands = device.commands_for(ration);
                commands
                    .run(&bindings, [Dispatch::new(&kernel, params.n_segments.div_ceil(LANES))]);
                device.submit_and_read(commands, &lines, &staging, 0..size_of_val(part) as u64)
            })?;
            let is_complete = readback.wait_and_read(device, |words| {
                grounds.extend(
                    words.iter().step_by(2).map(|&sum| (sum != HIDDEN).then_some(Ground(sum))),
                );
                words[1..].iter().step_by(2).all(|&mark| mark == LOOKED)
            })?;
            is_complete.then_some(()).ok_or_else(GpuError::cut_short)?;
            self.usage.launches += 1;
        }
        Ok(grounds)
    }
}

/// How many of the first `segments` one launch takes.
fn n_in_launch(segments: &[Segment], capacity: usize) -> u32 {
    let mut n_steps = 0;
    let fits = |segment: &&Segment| {
        n_steps += segment.n_steps();
        n_steps <= MAX_STEPS
    };
    segments.iter().take(capacity).take_while(fits).count() as u32
}

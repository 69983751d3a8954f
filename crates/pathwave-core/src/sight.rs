//! Batches of line-of-sight tests, in `shaders/sight/`.

use std::ops::Range;

use pathwave_model::tiling::TILE_SIDE;
use pathwave_model::{Layer, Segment, SegmentWeight};

use crate::budget::uniform_bytes;
use crate::device::{Dispatch, Role};
use crate::job::{Demand, Load, Pass};
use crate::shaders::common::weights::Weights;
use crate::shaders::sight;
use crate::shaders::sight::look::{HIDDEN, LANES, LOOKED, Params};
use crate::transfer::READING_BYTES;
use crate::{Gpu, GpuError, ResidentLayer, Result};

const SEGMENT_BYTES: u64 = size_of::<Segment>() as u64;
const MAX_SEGMENTS: usize = 1 << 19;
/// This keeps a launch to a fraction of a second on a slow GPU.
const MAX_STEPS: u32 = 1 << 25;

/// The least memory in which [`lines_of_sight`] works, with the layer.
pub fn least_bytes(layer: &Layer) -> u64 {
    ResidentLayer::bytes_for(layer) + uniform_bytes::<Params>() + READING_BYTES
}

/// The weight of each of `segments`, if the unit can go that way.
pub async fn lines_of_sight(
    gpu: &mut Gpu,
    layer: &Layer,
    resident: &ResidentLayer,
    segments: &[Segment],
) -> Result<Vec<Option<SegmentWeight>>> {
    gpu.make_room(uniform_bytes::<Params>() + READING_BYTES)?;
    let uniform = gpu.uniform("the lines' parameters", Params::default()).await?;
    let affordable = 1 << (gpu.piece_bytes(2)? / SEGMENT_BYTES).ilog2();
    let capacity = segments.len().next_power_of_two().min(MAX_SEGMENTS).min(affordable);
    let lines = gpu
        .allocate("the lines of sight", Role::Overwritten, capacity as u64 * SEGMENT_BYTES)
        .await?;
    let staging = gpu.allocate("the lines' readback", Role::Staging, lines.bytes()).await?;
    let (kernel, mut weights) =
        (gpu.kernel(sight::look(layer.is_wide()))?, Vec::with_capacity(segments.len()));
    let bindings = gpu.device.bind(&kernel, &[&uniform, &resident.nodes, &lines])?;
    let demand = |left: Range<usize>| {
        let mut n_steps = 0;
        let fits = |segment: &&Segment| {
            n_steps += segment.n_steps();
            n_steps <= MAX_STEPS
        };
        let count = segments[left].iter().take(capacity).take_while(fits).count() as u32;
        Demand { load: Load::Indexes, count, units_each: 0.002 }
    };
    gpu.run(&mut Pass::new(
        segments.len(),
        demand,
        |commands, part| {
            let (tiles_across, n_segments) =
                (layer.extent().in_tiles(TILE_SIDE).width, part.len() as u32);
            commands.write(
                &uniform,
                0,
                &[Params { weights: Weights::of(layer), tiles_across, n_segments }],
            );
            commands.write(&lines, 0, &segments[part]);
            commands.run(&bindings, [Dispatch::new(&kernel, n_segments.div_ceil(LANES))]);
            commands.read_back(&lines, 0..u64::from(n_segments) * SEGMENT_BYTES, &staging, None);
        },
        |_, words| {
            weights.extend(
                words.iter().step_by(2).map(|&sum| (sum != HIDDEN).then_some(SegmentWeight(sum))),
            );
            // Each line has a stamp of its own.
            words[1..]
                .iter()
                .step_by(2)
                .all(|&stamp| stamp == LOOKED)
                .then_some(())
                .ok_or_else(GpuError::cut_short)
        },
    ))
    .await?;
    Ok(weights)
}

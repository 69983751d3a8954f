//! The variants of the search kernel.

use pathwave_model::tiling::TILE_SHIFT;

use super::wire;
use crate::Lanes;
use crate::device::Access::{self, Read, ReadWrite, Uniform};
use crate::shader::{Recipe, Shader, wgsl};

const BINDINGS: &str = wgsl!("astar/bindings.wgsl");
const ANSWERS: &str = wgsl!("astar/answers.wgsl");

/// Whether the cost of a step depends on the cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Ground {
    Uniform,
    Weighted,
}

/// All that is fixed when the kernels are compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub lanes: Lanes,
    pub ground: Ground,
    pub near_capacity: u32,
    pub has_landmarks: bool,
}

impl Variant {
    /// The most that fits beside the far list in the 16 KiB that every device has.
    pub const MAX_NEAR_CAPACITY: u32 = 1024;
    /// The largest `slot_bytes` of any variant.
    pub const MAX_SLOT_BYTES: u64 = Self {
        lanes: Lanes::X256,
        ground: Ground::Uniform,
        near_capacity: Self::MAX_NEAR_CAPACITY,
        has_landmarks: false,
    }
    .slot_bytes();

    pub fn new(lanes: Lanes, ground: Ground, near_capacity: u32) -> Self {
        let near_capacity = near_capacity.clamp(2 * lanes.count(), Self::MAX_NEAR_CAPACITY);
        Self {
            lanes,
            ground,
            near_capacity: near_capacity.next_power_of_two(),
            has_landmarks: false,
        }
    }

    pub const fn slot_bytes(self) -> u64 {
        wire::SLOT_HEADER_BYTES + 8 * (self.near_capacity + self.far_capacity()) as u64
    }

    /// A block that is being spilled, and room for each lane to push once.
    const fn far_capacity(self) -> u32 {
        2 * self.lanes.count()
    }

    fn search_shader(self) -> Shader {
        self.shader("search").with_pieces(&[
            BINDINGS,
            wgsl!("common/saturating.wgsl"),
            wgsl!("common/layer.wgsl"),
            wgsl!("common/marks.wgsl"),
            wgsl!("astar/entry.wgsl"),
            wgsl!("astar/near_list.wgsl"),
            wgsl!("astar/far_list.wgsl"),
            wgsl!("astar/band.wgsl"),
            wgsl!("astar/costs.wgsl"),
            wgsl!("astar/landmarks.wgsl"),
            wgsl!("astar/grid_moves.wgsl"),
            wgsl!("astar/trace.wgsl"),
            wgsl!("astar/resume.wgsl"),
            wgsl!("astar/slice.wgsl"),
            wgsl!("astar/search.wgsl"),
        ])
    }

    fn shader(self, label: &'static str) -> Shader {
        Shader::new(label, &[wgsl!("common/grid.wgsl"), wgsl!("astar/jobs.wgsl")])
            .with_constant("TILE_SHIFT", TILE_SHIFT)
            .with_constant("PAGE_BITS", wire::PAGE_BITS)
            .with_constant("SWEEP_LANES", wire::SWEEP_LANES)
            .with_constant("RECORD_HEADER_WORDS", wire::RECORD_HEADER_WORDS)
            .with_constant("CONTINUED", wire::CONTINUED)
            .with_constant("END_OF_RECORDS", wire::END_OF_RECORDS)
            .with_constant("LANES", self.lanes.count())
            .with_constant("NEAR_CAPACITY", self.near_capacity)
            .with_constant("FAR_CAPACITY", self.far_capacity())
            .with_switch("WEIGHTED", self.ground == Ground::Weighted)
            .with_switch("HAS_LANDMARKS", self.has_landmarks)
    }
}

/// The three kernels of a slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SearchKernel {
    Search(Variant),
    Steward(Variant),
    Sweep(Variant),
    /// In place of the search, where requests and answers stay on the GPU.
    SearchInPlace(Variant),
    /// Before the first such slice.
    Intake(Variant),
}

impl Recipe for SearchKernel {
    fn bindings(self) -> &'static [Access] {
        match self {
            Self::Intake(_) => &[Uniform, Read, Read, ReadWrite, ReadWrite, ReadWrite],
            _ => &[Uniform, Read, Read, Read, ReadWrite, ReadWrite, ReadWrite, ReadWrite, Read],
        }
    }

    fn shader(self) -> Shader {
        match self {
            Self::Search(variant) => {
                variant.search_shader().with_pieces(&[wgsl!("astar/emit_records.wgsl")])
            }
            Self::SearchInPlace(variant) => {
                variant.search_shader().with_pieces(&[ANSWERS, wgsl!("astar/emit_in_place.wgsl")])
            }
            Self::Intake(variant) => variant.shader("intake").with_pieces(&[
                wgsl!("common/saturating.wgsl"),
                wgsl!("common/layer.wgsl"),
                ANSWERS,
                wgsl!("astar/intake.wgsl"),
            ]),
            Self::Steward(variant) => {
                variant.shader("steward").with_pieces(&[BINDINGS, wgsl!("pool/steward.wgsl")])
            }
            Self::Sweep(variant) => {
                variant.shader("sweep").with_pieces(&[BINDINGS, wgsl!("pool/sweep.wgsl")])
            }
        }
    }
}

//! The variants of the search kernel.

use crate::Lanes;
use crate::shaders::{KernelVariant, astar};

/// Whether the cost of a step depends on the cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Weights {
    Uniform,
    Varied,
    Wide,
}

/// All that is fixed when the kernels are compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub lanes: Lanes,
    pub weights: Weights,
    pub near_capacity: u32,
    pub has_landmarks: bool,
    pub is_hex: bool,
}

impl Variant {
    /// The most that fits beside the far list in the 16 KiB that every device has.
    pub const MAX_NEAR_CAPACITY: u32 = 1024;

    /// The largest `slot_bytes` of any variant.
    pub fn max_slot_bytes() -> u64 {
        Self::new(Lanes::X256, Weights::Uniform, Self::MAX_NEAR_CAPACITY).slot_bytes()
    }

    pub fn new(lanes: Lanes, weights: Weights, near_capacity: u32) -> Self {
        let near_capacity =
            near_capacity.clamp(2 * lanes.count(), Self::MAX_NEAR_CAPACITY).next_power_of_two();
        Self { lanes, weights, near_capacity, has_landmarks: false, is_hex: false }
    }

    pub fn slot_bytes(self) -> u64 {
        self.search(false).slot_bytes()
    }

    /// If `is_in_place`, the answers stay on the GPU.
    pub fn search(self, is_in_place: bool) -> KernelVariant {
        let Self { lanes, weights, near_capacity, has_landmarks, is_hex } = self;
        let (is_weighted, is_wide) = (weights != Weights::Uniform, weights == Weights::Wide);
        astar::search(
            lanes.count(),
            near_capacity,
            has_landmarks,
            is_in_place,
            is_hex,
            is_weighted,
            is_wide,
        )
    }

    pub fn page_allocator(self) -> KernelVariant {
        astar::page_allocator(self.lanes.count(), self.near_capacity)
    }

    pub fn page_sweep(self) -> KernelVariant {
        astar::page_sweep(self.lanes.count(), self.near_capacity)
    }
}

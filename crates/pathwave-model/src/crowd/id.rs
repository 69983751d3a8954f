//! The names of agents.

/// The bits of an agent's slot.
pub const SLOT_BITS: u32 = 22;

/// Names an agent of one crowd, also after that is saved and restored. No later agent gets the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AgentId {
    pub(super) slot: u32,
    pub(super) generation: u32,
}

impl AgentId {
    /// The most agents of one crowd, 4,194,304.
    pub const MAX_AGENTS: usize = 1 << SLOT_BITS;

    /// Its place in the crowd's buffer. A new agent takes the first that is free.
    pub fn index(self) -> usize {
        self.slot as usize
    }

    /// As one number, to be stored. Until any is removed, those count from 0.
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.slot)
    }

    /// The inverse of [`to_bits`](Self::to_bits).
    pub fn from_bits(bits: u64) -> Self {
        Self { slot: bits as u32, generation: (bits >> 32) as u32 }
    }
}

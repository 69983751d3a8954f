/// The width of the search kernel's workgroups.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "each is its number")]
pub enum Lanes {
    X32 = 32,
    X64 = 64,
    X128 = 128,
    X256 = 256,
}

impl Lanes {
    /// Every width, narrowest first.
    pub const ALL: [Self; 4] = [Self::X32, Self::X64, Self::X128, Self::X256];

    /// The number of lanes.
    pub const fn count(self) -> u32 {
        self as u32
    }
}

/// Overrides of the scheduler's own choices. None of them changes an answer.
///
/// Benchmarks sweep them, and tests use them to force every overflow.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tuning {
    /// The width of a workgroup.
    pub lanes: Option<Lanes>,
    /// The most searches in flight, or the workgroups in a round of fields.
    pub n_slots: Option<u32>,
    /// The near list's capacity. It is raised to a power of two, and to two entries a lane. For HPA*,
    /// the words of a first hash table.
    pub near_capacity: Option<u32>,
    /// Fixes how far above the least open estimate the threshold lies, in straight steps.
    pub delta_steps: Option<u8>,
    /// The steps that a workgroup takes in one dispatch.
    pub steps_per_slice: Option<u32>,
    /// Gives every workgroup its steps, as on a device that runs them all at once.
    pub runs_every_slot: bool,
    /// The dispatches of the search in one launch.
    pub slices_per_launch: Option<u32>,
    /// The share of a typical search's pages that is set aside for each one admitted.
    pub reserve_share: Option<f32>,
    /// The most output words in a launch. It is raised to hold one record.
    pub output_words: Option<u32>,
    /// The most bytes for the fields of HPA*'s ports. With less, legs are solved on demand.
    pub most_field_bytes: Option<u64>,
    /// The most bytes for HPA*'s stored routes.
    pub most_table_bytes: Option<u64>,
    /// The most bytes of labels in one binding.
    pub most_bank_bytes: Option<u64>,
}

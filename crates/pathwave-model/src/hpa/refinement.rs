/// How much of an HPA* path is worked out cell by cell. Its cost is always that of the whole.
///
/// A request that is answered exactly, such as a short one, gets its whole path all the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Refinement {
    /// All of it.
    #[default]
    Whole,
    /// At least this many steps, up to an entrance. To go on, ask again from the last cell: the
    /// rest never costs more than was left.
    FirstSteps(u32),
    /// None of it: the path is just its start.
    CostOnly,
}

impl Refinement {
    /// Hops are refined until they span this many steps.
    #[doc(hidden)]
    pub const fn n_steps(self) -> u32 {
        match self {
            Self::Whole => u32::MAX,
            Self::FirstSteps(n_steps) => n_steps,
            Self::CostOnly => 0,
        }
    }
}

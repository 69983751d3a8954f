use std::fmt;

/// How a request ended. It has the first status in this list that applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Status {
    /// The start or a goal is off the map.
    OutOfBounds,
    /// The unit does not fit at the start, and may not escape.
    StartBlocked,
    /// The unit fits at no goal, and a partial path was not asked for.
    GoalBlocked,
    /// A path exists, but costs more than the request's limit.
    OverLimit,
    /// A path exists, but costs more than [`Cost::MAX`](crate::Cost::MAX).
    CostOverflow,
    /// The path leads to a goal.
    Found,
    /// No goal can be reached. The path leads to the reachable cell nearest to one.
    Partial,
    /// No goal can be reached.
    NoPath,
}

impl Status {
    /// In the order of their codes, on which stored paths and the bindings rest.
    #[doc(hidden)]
    pub const ALL: [Self; 8] = [
        Self::Found,
        Self::Partial,
        Self::NoPath,
        Self::OutOfBounds,
        Self::StartBlocked,
        Self::GoalBlocked,
        Self::OverLimit,
        Self::CostOverflow,
    ];

    #[doc(hidden)]
    #[inline]
    pub fn code(self) -> u8 {
        Self::ALL.iter().take_while(|&&other| other != self).count() as u8
    }

    /// Whether a path and a cost come with this status.
    pub const fn has_path(self) -> bool {
        matches!(self, Self::Found | Self::Partial)
    }

    /// The name that the command line prints, such as `no_path`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::OutOfBounds => "out_of_bounds",
            Self::StartBlocked => "start_blocked",
            Self::GoalBlocked => "goal_blocked",
            Self::OverLimit => "over_limit",
            Self::CostOverflow => "cost_overflow",
            Self::Found => "found",
            Self::Partial => "partial",
            Self::NoPath => "no_path",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

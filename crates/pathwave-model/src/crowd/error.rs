use super::AgentId;
use crate::Cell;

/// Why a crowd could not be made, changed or restored. An `index` is that of an agent in the batch given.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CrowdError {
    /// The layer's diagonal rule lets paths cut corners.
    #[error(
        "round agents cannot cut corners, so a crowd needs the diagonal rule both-free or never"
    )]
    CutsCorners,
    /// An agent, or its destination, is not as it must be.
    #[error("agent {index}: {fault}")]
    #[non_exhaustive]
    Agent {
        /// Which.
        index: usize,
        /// What is wrong with it.
        fault: AgentFault,
    },
    /// The agent has been removed, or was never in this crowd.
    #[error("the crowd has no agent {}", .0.to_bits())]
    UnknownAgent(AgentId),
    /// The crowd would be larger than the engine supports.
    #[error("a crowd may have at most {} agents", AgentId::MAX_AGENTS)]
    TooMany,
    /// The paths and fields of a crowd would be too long in all.
    #[error("the paths and fields of a crowd may take at most 4 GiB")]
    RoutesTooLarge,
    /// Too little ground can be reached from the centre of a formation.
    #[error(
        "there is room for only {n_places} of the formation's {n_agents} agents around cell {centre}"
    )]
    #[non_exhaustive]
    NoRoom {
        /// The centre.
        centre: Cell,
        /// The places that were found.
        n_places: usize,
        /// Those that are needed.
        n_agents: usize,
    },
    /// The bytes are not those of a saved crowd.
    #[error("this is not a saved crowd of Pathwave's")]
    NotCrowd,
    /// A later release has saved it.
    #[error("the crowd has format version {0}, and this release reads version 1")]
    Version(u32),
    /// The bytes have been changed or cut short.
    #[error("the saved crowd is damaged: it has been changed or cut short")]
    Damaged,
    /// It was saved on a map of another size.
    #[error("the crowd was saved on a map of {0} x {1} cells")]
    OtherMap(u32, u32),
}

/// What is wrong with an agent. Its numbers are as they were given.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AgentFault {
    /// Its position is not on the map.
    #[error("the position ({}, {}) is outside the map", .0[0], .0[1])]
    OffMap([f64; 2]),
    /// The layer's unit does not fit there.
    #[error("the position ({}, {}) is in a wall, or where the unit does not fit", .0[0], .0[1])]
    InWall([f64; 2]),
    /// Its radius is out of range.
    #[error("the radius must be from 1/32 to 8 cells, not {0}")]
    Radius(f64),
    /// Its speed is.
    #[error("the speed must be from 0 to 16 cells a step, and at most 32 radii, not {0}")]
    Speed(f64),
    /// It has no mass.
    #[error("the mass must be at least 1")]
    Mass,
    /// A cell of its goal, its path or its field is not on the map.
    #[error("the cell {0} of its destination is outside the map")]
    DestinationOffMap(Cell),
    /// Its path has no cells.
    #[error("its path has no cells")]
    EmptyPath,
    /// Its field is [outward](crate::FieldSpec::outward).
    #[error("its field is outward, and leads to no goal")]
    OutwardField,
}

/// Two that read the same are equal, so one with a NaN equals itself.
impl PartialEq for AgentFault {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

impl Eq for AgentFault {}

use pathwave_model::ModelError;
use pathwave_model::jps::JumpRefusal;
use pathwave_model::labels::LabelFileError;

use super::ids::{GraphId, LayerId, MapId, MeshId};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the engine could not do what was asked.
///
/// A bad request is never an error: it gets a [`Status`](crate::Status) of its own.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A map, a profile, an edit or the goal of a field is invalid.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// The map was removed, or belongs to another engine.
    #[error("this engine has no {0:?}")]
    UnknownMap(MapId),
    /// The layer was removed, or belongs to another engine.
    #[error("this engine has no {0:?}")]
    UnknownLayer(LayerId),
    /// The graph was removed, or belongs to another engine.
    #[error("this engine has no {0:?}")]
    UnknownGraph(GraphId),
    /// The mesh was removed, or belongs to another engine.
    #[error("this engine has no {0:?}")]
    UnknownMesh(MeshId),
    /// An edit was meant for a mesh that follows a layer.
    #[error("this mesh follows a layer: edit its map or an overlay instead")]
    MeshOfLayer,
    /// An algorithm was asked of a mesh that cannot run there.
    #[error("{0} does not find any-angle paths: take auto, astar, dijkstra or labels")]
    NotAnyAngle(&'static str),
    /// An overlay was to lie on this layer, which is one itself.
    #[error("{0:?} is an overlay, so no other can lie on it")]
    IsOverlay(LayerId),
    /// An edit of an overlay was meant for this layer, which is none.
    #[error("{0:?} is no overlay")]
    NotOverlay(LayerId),
    /// An algorithm or an option that rests on cells was asked of a graph.
    #[error("{0} needs a grid, and cannot run on a graph")]
    NeedsGrid(&'static str),
    /// [`Algorithm::Jps`](crate::Algorithm::Jps) cannot run on the layer.
    #[error("jump point search cannot run here: {0}")]
    Jumps(#[from] JumpRefusal),
    /// [`Algorithm::Labels`](crate::Algorithm::Labels) cannot run on the layer.
    #[error("the algorithm labels cannot run here: {0}")]
    Labels(JumpRefusal),
    /// The labels of the layer or the graph would be larger than any budget can hold.
    #[error("the labels would have over 2^32 entries, or be for over 2^23 nodes")]
    LabelsTooLarge,
    /// Labels and landmarks cannot run with so many links.
    #[error(
        "this algorithm follows at most {most} links, and this unit can take {n_links}: take auto or astar"
    )]
    #[non_exhaustive]
    TooManyLinks {
        /// Those that the unit can take.
        n_links: usize,
        /// The limit.
        most: usize,
    },
    /// Saved labels are damaged, or are not those of the layer or the graph.
    #[error(transparent)]
    LabelFile(#[from] LabelFileError),
    /// A batch on the GPU cannot be made with these settings, for this reason.
    #[error("a batch on the GPU {0}")]
    BatchSettings(&'static str),
    /// The GPU that held a field, a diffusion or a crowd has failed.
    #[error(
        "it was lost when the GPU failed or work on it was cancelled; repair the field, or make the diffusion or the crowd again"
    )]
    Lost,
    /// The crowd is on the GPU of another engine.
    #[error("the crowd belongs to another engine")]
    ForeignCrowd,
    /// The version is one of another map than the layer's, or for an overlay not one of its own.
    #[error("the version belongs to another map")]
    ForeignVersion,
    /// A GPU was asked for, and there is none.
    #[error("no GPU adapter was found{}", if cfg!(feature = "any-wgpu") { "" } else { ": this build lacks the `gpu` feature" })]
    NoGpu,
    /// The GPU memory budget cannot hold the layer and one search, or the fields asked for.
    #[error("the GPU memory budget of {budget} bytes is too small: {needed} bytes are needed")]
    #[non_exhaustive]
    BudgetTooSmall {
        /// A budget that is enough.
        needed: u64,
        /// The budget that was set.
        budget: u64,
    },
    /// The [host memory budget](crate::EngineBuilder::host_memory) cannot hold the index that the
    /// algorithm needs.
    #[error("the host memory budget of {budget} bytes is too small: {needed} bytes are needed")]
    #[non_exhaustive]
    HostBudgetTooSmall {
        /// A budget that is enough. If even the arcs of a mesh have no room, one that holds those.
        needed: u64,
        /// The budget that was set.
        budget: u64,
    },
    /// The GPU could not be opened, cannot hold the work, or was lost.
    #[error("{message}")]
    #[non_exhaustive]
    Gpu {
        /// What can be done about it.
        fault: GpuFault,
        /// The details.
        message: String,
    },
    /// A batch on the GPU would have no requests, or too many.
    #[error("a batch on the GPU takes 1 to {most} requests, not {n_requests}")]
    #[non_exhaustive]
    BatchSize {
        /// The number asked for.
        n_requests: u32,
        /// The limit.
        most: u32,
    },
    /// A step was to be recorded for a crowd or a field that is in host memory.
    #[error("the crowd and the field must both be on the GPU")]
    NotOnGpu,
    /// A [`Scheduler`](crate::Scheduler) has too much waiting to take this too.
    #[error("the queue is full: it holds at most {capacity} requests")]
    #[non_exhaustive]
    QueueFull {
        /// Its capacity.
        capacity: usize,
    },
    /// The ticket has given its result already.
    #[error("the ticket has given its result already")]
    TicketSpent,
    /// The scheduler was dropped first, or work that was given to it has panicked.
    #[error("the scheduler has stopped")]
    Stopped,
    /// The CPU's threads could not be started.
    #[error("the worker threads could not be started: {0}")]
    Threads(String),
}

impl Error {
    /// Whether a method that needs less memory may yet succeed.
    pub(crate) fn is_lack_of_room(&self) -> bool {
        matches!(
            self,
            Self::BudgetTooSmall { .. } | Self::HostBudgetTooSmall { .. } | Self::LabelsTooLarge
        )
    }
}

/// The kinds of [`Error::Gpu`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GpuFault {
    /// An allocation failed. The engine has halved its budget, so another try may succeed.
    OutOfMemory,
    /// The device's limits, or a buffer of yours, are too small for the work.
    Unsuitable,
    /// The device could not be opened, refused a command or was lost.
    Failed,
}

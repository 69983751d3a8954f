use crate::{GraphId, JumpRefusal, LayerId, MapId, ModelError};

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
    /// An algorithm or an option that rests on cells was asked of a graph.
    #[error("{0} needs a grid, and cannot run on a graph")]
    NeedsGrid(&'static str),
    /// [`Algorithm::Jps`](crate::Algorithm::Jps) cannot run on the layer.
    #[error("jump point search cannot run here: {0}")]
    Jumps(#[from] JumpRefusal),
    /// The GPU failed while this field was being repaired.
    #[error("the field was lost in a failed repair; make it again")]
    FieldLost,
    /// The crowd is on the GPU of another engine.
    #[error("the crowd belongs to another engine")]
    ForeignCrowd,
    /// A GPU was asked for, and there is none.
    #[error("no GPU adapter was found{}", if cfg!(feature = "gpu") { "" } else { ": this build lacks the `gpu` feature" })]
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
    /// The GPU could not be opened, cannot hold the work, or was lost.
    #[error("{0}")]
    Gpu(String),
    /// The CPU's threads could not be started.
    #[error("the worker threads could not be started: {0}")]
    Threads(String),
}

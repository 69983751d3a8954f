//! The answers to a batch, and how the backends fill them in.

mod answers;
mod builder;
mod geometry;
mod owned;
mod writer;

#[cfg(feature = "serde")]
pub(crate) use answers::LinkStart;
pub use answers::{Path, Paths, TakenLink};
pub use builder::PathBuilder;
#[cfg(feature = "serde")]
pub(crate) use geometry::Cursor;
pub use geometry::Pose;
pub use owned::OwnedPath;
pub use writer::{Found, PathsShare, PathsWriter};

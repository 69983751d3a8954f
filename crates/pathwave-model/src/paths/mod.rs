//! The answers to a batch, and how the backends fill them in.

mod answers;
mod geometry;
mod owned;
mod writer;

pub use answers::{Path, Paths};
#[cfg(feature = "serde")]
pub(crate) use geometry::Cursor;
pub use geometry::Pose;
pub use owned::OwnedPath;
pub use writer::{Found, PathsShare, PathsWriter};

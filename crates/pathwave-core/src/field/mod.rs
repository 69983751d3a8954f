//! The host side of the field kernels in `shaders/field/`.

mod build;
mod links;
mod resident;
mod rounds;

pub(crate) use build::group_size;
pub use resident::{ResidentField, SAMPLE_WGSL};
pub(crate) use rounds::{Rounds, Start};

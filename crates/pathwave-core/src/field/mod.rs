//! The host side of the field kernels in `shaders/field/`.

mod build;
mod links;
mod resident;
mod rounds;

pub use resident::{ResidentField, SAMPLE_WGSL};

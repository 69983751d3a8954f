//! The host side of the field kernels in `shaders/field/`.

mod build;
mod read;
mod rounds;

use pathwave_model::FieldLayout;

use crate::device::Buffer;
pub(crate) use read::READING_BYTES;

/// WGSL that reads a field's buffer: `pathwave_sample(cell: vec2i) -> PathwaveSample`.
pub const SAMPLE_WGSL: &str = include_str!(concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/",
    env!("PATHWAVE_SHADERS"),
    "/field/sample.wgsl"
));

/// A field on the GPU. It counts against the memory budget until it is dropped.
#[derive(Debug)]
pub struct ResidentField {
    pub(crate) words: Buffer,
    pub(crate) layout: FieldLayout,
}

impl ResidentField {
    /// The storage buffer that holds the field.
    pub fn buffer(&self) -> &wgpu::Buffer {
        self.words.raw()
    }
}

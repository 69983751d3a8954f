//! The host side of the field kernels in `shaders/field/`.

mod build;
pub(crate) mod kernels;
mod read;
mod rounds;
pub(crate) mod wire;

use pathwave_model::FieldLayout;

use crate::device::Buffer;
use crate::shader::wgsl;
pub(crate) use read::READING_BYTES;

/// WGSL that reads a field's buffer: `pathwave_sample(cell: vec2i) -> PathwaveSample`.
pub const SAMPLE_WGSL: &str = wgsl!("field/sample.wgsl");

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

//! Builds a kernel's source from the pieces in `shaders/`, and from constants defined in Rust.

use std::fmt::Write;
use std::hash::Hash;

use crate::device::Access;

/// The text of a file in `shaders/`.
macro_rules! wgsl {
    ($path:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", env!("PATHWAVE_SHADERS"), "/", $path))
    };
}
pub(crate) use wgsl;

/// A name for a kernel, from which it can be compiled.
pub(crate) trait Recipe: Copy + Eq + Hash {
    fn bindings(self) -> &'static [Access];
    fn shader(self) -> Shader;
}

/// A complete WGSL module whose entry point is `main`.
#[derive(Clone, Debug)]
pub(crate) struct Shader {
    pub label: &'static str,
    pub source: String,
}

impl Shader {
    /// WGSL declarations may come in any order, so the pieces are simply joined.
    pub fn new(label: &'static str, pieces: &[&str]) -> Self {
        Self { label, source: pieces.join("\n") }
    }

    pub fn with_pieces(mut self, pieces: &[&str]) -> Self {
        self.source.extend(pieces.iter().copied());
        self
    }

    pub fn with_constant(self, name: &str, value: u32) -> Self {
        self.declare(name, format_args!("{value}u"))
    }

    pub fn with_switch(self, name: &str, is_on: bool) -> Self {
        self.declare(name, format_args!("{is_on}"))
    }

    fn declare(mut self, name: &str, value: std::fmt::Arguments<'_>) -> Self {
        writeln!(self.source, "const {name} = {value};").expect("a string takes any text");
        self
    }
}

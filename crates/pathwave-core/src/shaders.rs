//! The kernels in `shaders/`, and the host's view of what they declare.
//!
//! The build script links each file that has an entry point with [WESL](https://wesl-lang.dev), and
//! generates a module here for each folder and each file:
//!
//! | in `shaders/jps/search.wgsl` | here |
//! | --- | --- |
//! | `const ROOM = 4u;` | `jps::search::ROOM` |
//! | `struct Params`, without implicit padding | `jps::search::Params` |
//! | `struct Output`, ending in a runtime-sized array | `jps::search::OutputHeader` |
//! | the entry point | `jps::SEARCH`, a [`KernelVariant`] |
//! | the entry point, with `const LANES = one_of(32u, 64u);` | `jps::search(lanes)` |
//!
//! - A kernel has a variant for each combination of the `one_of` constants in the files that it
//!   uses, except those for which a constant `IS_VARIANT` is false. The arguments are the numbers and
//!   then the switches, each in alphabetical order. A switch of the kernel's own file can also be the
//!   condition of an `@if`. What depends on the variant is not generated: see
//!   [`KernelVariant::binding`].
//! - A kernel's bindings are all those declared in the files that it uses, so kernels that take them
//!   from the same files can share a bind group.
//! - `import kernel::name` gives a shared file what the kernel declares or `@publish`es, and
//!   `import model::NAME` a constant of the model crate, from `build/model.rs`.
//! - Workgroup memory is not zeroed. A kernel that has any must name its `local_invocation_index`
//!   `lane`, for the tests that fill that memory with garbage.

use std::fmt;

pub(crate) use generated::*;

/// A struct that has the layout of one in a shader.
macro_rules! host_struct {
    ($name:ident { $($fields:tt)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub struct $name { $($fields)* }

        impl Default for $name {
            fn default() -> Self {
                bytemuck::Zeroable::zeroed()
            }
        }
    };
}

#[allow(unused, clippy::all, reason = "the host needs only some of it")]
mod generated {
    use super::{Access, Binding, Entry, KernelVariant, Program};

    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}

/// How a kernel sees one binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Uniform,
    Read,
    ReadWrite,
}

/// A buffer that a kernel declares.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Binding {
    pub name: &'static str,
    pub access: Access,
    /// The size of all that comes before its runtime-sized array, if it has one.
    pub bytes: u64,
    /// The size of an element of that array, or 0.
    pub stride: u64,
}

/// Linked WGSL, which lacks only the constants of a variant.
struct Program {
    label: &'static str,
    body: &'static str,
    /// Statements that fill its workgroup memory with garbage.
    poison: &'static str,
}

struct Entry {
    program_ix: usize,
    constants: &'static str,
    lanes: u32,
    bindings: &'static [Binding],
}

/// Names a kernel, and all that is fixed when it is compiled.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct KernelVariant(usize);

impl KernelVariant {
    #[cfg(test)]
    pub fn all() -> impl Iterator<Item = Self> {
        (0..VARIANTS.len()).map(Self)
    }

    fn program(self) -> &'static Program {
        &PROGRAMS[VARIANTS[self.0].program_ix]
    }

    /// The kernel's file, such as `jps/search`.
    pub fn label(self) -> &'static str {
        self.program().label
    }

    /// The workgroup size.
    pub const fn lanes(self) -> u32 {
        VARIANTS[self.0].lanes
    }

    /// In the order of their numbers.
    pub const fn bindings(self) -> &'static [Binding] {
        VARIANTS[self.0].bindings
    }

    /// Panics if the kernel has no binding of that name.
    pub fn binding(self, name: &str) -> Binding {
        let found = self.bindings().iter().find(|binding| binding.name == name);
        *found.unwrap_or_else(|| panic!("{self:?} has no binding {name}"))
    }

    /// The size of one element of the binding `slots`.
    pub fn slot_bytes(self) -> u64 {
        self.binding("slots").stride
    }

    /// The linked WGSL, which variants share unless they import different files.
    pub fn body(self) -> &'static str {
        self.program().body
    }

    /// A complete WGSL module whose entry point is `main`.
    pub fn source(self) -> String {
        [VARIANTS[self.0].constants, self.body()].concat()
    }

    /// The same, but `main` first fills all workgroup memory with garbage.
    pub fn poisoned_source(self) -> String {
        let (mut source, poison) = (self.source(), self.program().poison);
        let main = source.find("fn main(").and_then(|at| Some(at + source[at..].find('{')? + 1));
        if let Some(at) = main.filter(|_| !poison.is_empty()) {
            source.insert_str(at, "poison(lane); workgroupBarrier();");
            source += &format!("const N_POISON_LANES = {}u;", self.lanes());
            source += &format!("fn poison(lane: u32) {{ {poison} }}");
        }
        source
    }
}

/// `source` without the unrolling by hand, which costs FXC seconds. See `common/unrolling.wgsl`.
pub(crate) fn without_unrolling(source: &str) -> String {
    source.replace("const UNROLLS = true;", "const UNROLLS = false;")
}

impl fmt::Debug for KernelVariant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let constants = VARIANTS[self.0].constants.replace("const ", "").replace(";\n", ", ");
        write!(f, "{}({})", self.label(), constants.trim_end_matches(", "))
    }
}

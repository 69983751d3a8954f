//! The few things that Pathwave asks of wgpu. Beside `adapter`, only this module calls it.

mod buffer;
mod commands;
mod compilation;
mod handle;
mod kernel;
mod pool;
mod queue;
mod stopwatch;

pub(crate) use buffer::{Buffer, Role};
pub(crate) use commands::{Commands, Dispatch, Stamp};
pub(crate) use handle::{Device, Owner};
pub(crate) use kernel::{Bindings, Kernel, Kernels};
pub(crate) use pool::BufferPool;
pub(crate) use queue::{Pending, Submission};
pub(crate) use stopwatch::Stopwatch;

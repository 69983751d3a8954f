//! Turns what Pathwave logs into Python's warnings.
//!
//! They wait in a queue for the calling thread, so that no thread of the engine needs the GIL.

use std::ffi::CString;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{LazyLock, Mutex};

use log::{Level, Log, Metadata, Record};
use pathwave_model::lock;
use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;

/// The frames from the package's own to its caller's.
const STACK_LEVEL: i32 = 2;

static QUEUE: LazyLock<(Sender<String>, Mutex<Receiver<String>>)> = LazyLock::new(|| {
    let (sender, receiver) = channel();
    (sender, Mutex::new(receiver))
});

struct Collector;

impl Log for Collector {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.level() <= Level::Warn && metadata.target().starts_with("pathwave")
    }

    fn log(&self, record: &Record<'_>) {
        if self.enabled(record.metadata()) {
            _ = QUEUE.0.send(record.args().to_string());
        }
    }

    fn flush(&self) {}
}

/// This is not done on import, because the command brings a logger of its own.
pub fn collect() {
    if log::set_logger(&Collector).is_ok() {
        log::set_max_level(Level::Warn.to_level_filter());
    }
}

pub fn show(py: Python<'_>) -> PyResult<()> {
    let messages = Vec::from_iter(lock(&QUEUE.1).try_iter());
    messages.into_iter().try_for_each(|message| {
        PyErr::warn(py, &py.get_type::<PyUserWarning>(), &CString::new(message)?, STACK_LEVEL)
    })
}

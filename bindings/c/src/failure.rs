//! Errors and panics, as codes and messages.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use pathwave::{Error, GpuFault, MeshError, ModelError};
use pathwave_io::FileError;

/// How a call ended. After any but `OK`, `pathwave_last_error` says more.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathwaveResult {
    /// The call did its work. A request without a path is no error: it has a `PathwaveStatus`.
    Ok = 0,
    /// The ticket's answer is not there yet.
    Pending = 1,
    /// A null pointer, a wrong length, or a value that is out of range. Nothing was changed.
    InvalidArgument = 2,
    /// A file could not be opened or understood.
    BadFile = 3,
    /// A memory budget is too small, or the GPU's memory is spent.
    OutOfMemory = 4,
    /// A GPU was asked for, and there is none or it has failed.
    GpuFailed = 5,
    /// Too many requests or edits are waiting. Try again later.
    QueueFull = 6,
    /// A fault in Pathwave, or threads could not be started. Free the engine's handles.
    Internal = 7,
}

#[derive(Debug)]
pub(crate) struct Failure {
    pub result: PathwaveResult,
    pub message: String,
}

pub(crate) type Result<T, E = Failure> = std::result::Result<T, E>;

pub(crate) fn invalid(message: impl Into<String>) -> Failure {
    Failure { result: PathwaveResult::InvalidArgument, message: message.into() }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let result = match error {
            Error::BudgetTooSmall { .. }
            | Error::HostBudgetTooSmall { .. }
            | Error::LabelsTooLarge
            | Error::Gpu { fault: GpuFault::OutOfMemory, .. } => PathwaveResult::OutOfMemory,
            Error::NoGpu | Error::Gpu { .. } | Error::Lost => PathwaveResult::GpuFailed,
            Error::QueueFull { .. } => PathwaveResult::QueueFull,
            Error::Stopped | Error::Threads(_) => PathwaveResult::Internal,
            _ => PathwaveResult::InvalidArgument,
        };
        Self { result, message: error.to_string() }
    }
}

impl From<ModelError> for Failure {
    fn from(error: ModelError) -> Self {
        Error::from(error).into()
    }
}

impl From<MeshError> for Failure {
    fn from(error: MeshError) -> Self {
        ModelError::from(error).into()
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        Self { result: PathwaveResult::BadFile, message: error.to_string() }
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of a call, so that no panic unwinds into C.
pub(crate) fn guard(body: impl FnOnce() -> Result<()>) -> PathwaveResult {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
        let message = format!("Pathwave has panicked: {text}");
        Err(Failure { result: PathwaveResult::Internal, message })
    });
    let Err(Failure { result, message }) = outcome else { return PathwaveResult::Ok };
    // This fails in the destructors of a thread that is ending.
    _ = LAST_ERROR.try_with(|last| last.replace(c_string(&message)));
    result
}

pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

/// Why the last call on this thread that was not `OK` ended so, in UTF-8. It is never null.
///
/// The library owns the text, which lasts until the next such call on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_of_its_own_thread() {
        let last = || LAST_ERROR.with_borrow(CString::clone);
        assert_eq!(guard(|| panic!("at {}\0", line!() > 0)), PathwaveResult::Internal);
        assert_eq!(&*last(), c"Pathwave has panicked: at true\\0");
        assert_eq!(&*std::thread::spawn(last).join().unwrap(), c"");
    }
}

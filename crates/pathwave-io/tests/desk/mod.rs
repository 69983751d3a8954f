//! Files to read, and what must be said of faulty ones.

use std::path::PathBuf;

use pathwave_io::FileError;
use tempfile::TempDir;

pub fn saved(name: &str, text: impl AsRef<[u8]>) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, text).unwrap();
    (folder, path)
}

#[track_caller]
pub fn assert_fault<T: std::fmt::Debug>(
    outcome: Result<T, FileError>,
    line: Option<u64>,
    cause: &str,
) {
    let error = outcome.unwrap_err();
    let message = error.to_string();
    assert!(error.line() == line && message.contains(cause), "{message}");
    assert!(message.starts_with(&*error.path().to_string_lossy()), "{message}");
}

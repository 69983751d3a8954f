//! Chooses the parser for a file.

use std::path::Path;

use super::element::{Element, Tracker};
use super::{json, xml};
use crate::FileError;
use crate::files::Files;
use crate::lines::{extension, read_text};

const MAX_FILE_BYTES: u64 = 1 << 30;

/// Reads a file in either format, whose root must be a `tag`.
pub(super) fn read(files: &Files, path: &Path, tag: &str) -> Result<Element, FileError> {
    let text = &read_text(files, path, MAX_FILE_BYTES)?;
    let lines = Tracker::new(path, text);
    let root = match extension(path).as_str() {
        "tmj" | "tsj" | "tj" | "json" => json::parse(text, tag, lines),
        _ => xml::parse(text, lines),
    }?;
    if root.tag == tag {
        Ok(root)
    } else {
        Err(root.source.error(format_args!("this is no Tiled {tag}")))
    }
}

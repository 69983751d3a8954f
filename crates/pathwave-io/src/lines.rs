//! Text files line by line, however they were saved.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use crate::FileError;
use crate::files::{Files, Input, length_of};

/// Far above any real line, and low enough that a file without line ends cannot fill memory.
const MAX_LINE_BYTES: usize = 1 << 20;
const NOT_TEXT: &str =
    "this is not UTF-8 text, nor UTF-16 with a byte-order mark: it holds a zero byte";

pub(crate) struct Lines {
    path: PathBuf,
    reader: BufReader<DecodeReaderBytes<Input, Vec<u8>>>,
    bytes: Vec<u8>,
    /// The current line, trimmed.
    text: String,
    /// The spaces that were trimmed from its start.
    indent: usize,
    number: u64,
    bare_tabs: Option<u64>,
    stays: bool,
}

impl Lines {
    pub fn open(path: &Path) -> Result<Self, FileError> {
        Self::among(&Files::OnDisk, path)
    }

    pub fn among(files: &Files, path: &Path) -> Result<Self, FileError> {
        let (reader, path) = (BufReader::new(decoded(files.open(path)?)), path.to_owned());
        let (bytes, text) = Default::default();
        Ok(Self { path, reader, bytes, text, indent: 0, number: 0, bare_tabs: None, stays: false })
    }

    /// Has the next [`advance`](Self::advance) give the current line again.
    pub fn stay(&mut self) {
        self.stays = true;
    }

    /// Goes on to the next line that is not blank, and returns whether there is one.
    pub fn advance(&mut self) -> Result<bool, FileError> {
        if std::mem::take(&mut self.stays) {
            return Ok(true);
        }
        self.bare_tabs = None;
        loop {
            let n_read = self.read_line().map_err(|error| self.file_error(error))?;
            if n_read == 0 {
                return Ok(false);
            }
            self.number += 1;
            if n_read >= MAX_LINE_BYTES {
                return Err(
                    self.error(format_args!("the line is over {MAX_LINE_BYTES} bytes long"))
                );
            }
            if self.bytes.contains(&0) {
                return Err(self.error(NOT_TEXT));
            }
            let text = String::from_utf8_lossy(&self.bytes);
            self.indent = text
                .trim_start_matches('\u{feff}')
                .bytes()
                .take_while(|&byte| byte == b' ')
                .count();
            // Tabs stay: at the start of a row of a table, one marks an empty field.
            let text = text.trim_matches(['\u{feff}', ' ', '\r', '\n']);
            if !text.trim().is_empty() {
                text.clone_into(&mut self.text);
                return Ok(true);
            }
            self.bare_tabs = self.bare_tabs.or(text.contains('\t').then_some(self.number));
        }
    }

    /// Reads up to LF, CRLF or the bare CR of Excel for the Mac, and returns the length with that.
    fn read_line(&mut self) -> io::Result<usize> {
        if self.bytes.ends_with(b"\r") && self.reader.fill_buf()?.starts_with(b"\n") {
            self.reader.consume(1);
        }
        self.bytes.clear();
        loop {
            let buffer = self.reader.fill_buf()?;
            let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let length = end.map_or(buffer.len(), |ix| ix + 1);
            self.bytes.extend_from_slice(&buffer[..length]);
            self.reader.consume(length);
            if end.is_some() || length == 0 || self.bytes.len() >= MAX_LINE_BYTES {
                return Ok(self.bytes.len());
            }
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn indent(&self) -> usize {
        self.indent
    }

    pub fn number(&self) -> u64 {
        self.number
    }

    /// The first of the blank lines just above the current one that has tabs, as an empty row does.
    pub fn bare_tabs(&self) -> Option<u64> {
        self.bare_tabs
    }

    /// An error on the current line.
    pub fn error(&self, cause: impl fmt::Display) -> FileError {
        self.error_at(self.number, cause)
    }

    pub fn error_at(&self, line: u64, cause: impl fmt::Display) -> FileError {
        FileError::at_line(&self.path, line, cause)
    }

    /// An error in the file as a whole.
    pub fn file_error(&self, cause: impl fmt::Display) -> FileError {
        FileError::new(&self.path, cause)
    }
}

/// All of a text file that may have up to `max_bytes`, without its byte-order mark.
pub(crate) fn read_text(files: &Files, path: &Path, max_bytes: u64) -> Result<String, FileError> {
    let too_large =
        || FileError::new(path, format_args!("the file is over {max_bytes} bytes long"));
    let (file, mut bytes) = (files.open(path)?, Vec::new());
    if length_of(&file).is_ok_and(|length| length > max_bytes) {
        return Err(too_large());
    }
    decoded(file)
        .take(max_bytes + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| FileError::new(path, error))?;
    if bytes.len() as u64 > max_bytes {
        return Err(too_large());
    }
    if bytes.contains(&0) {
        return Err(FileError::new(path, NOT_TEXT));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The text of `file` as UTF-8, without its byte-order mark.
fn decoded(file: Input) -> DecodeReaderBytes<Input, Vec<u8>> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file)
}

/// The start of `text`, safe to print in a message.
pub(crate) fn excerpt(text: &str) -> String {
    const MAX_CHARS: usize = 40;
    let ellipsis = if text.chars().nth(MAX_CHARS).is_some() { "..." } else { "" };
    let visible = text.chars().take(MAX_CHARS).map(|c| if c.is_control() { ' ' } else { c });
    visible.chain(ellipsis.chars()).collect()
}

/// The first few of `names`, for a message.
pub(crate) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const MAX_NAMES: usize = 20;
    let mut names = names.into_iter().map(|name| format!("`{}`", excerpt(name.as_ref())));
    let mut first = Vec::from_iter(names.by_ref().take(MAX_NAMES));
    first.extend(names.next().map(|_| "...".into()));
    if first.is_empty() { "none".into() } else { first.join(", ") }
}

/// The extension of `path` in lower case, or nothing.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

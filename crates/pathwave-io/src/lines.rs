//! Text files line by line, however they were saved, and the numbers in them.

use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use crate::FileError;

/// Far above any real line, and low enough that a file without line ends cannot fill memory.
const MAX_LINE_BYTES: u64 = 1 << 20;

pub(crate) struct Lines<'a> {
    path: &'a Path,
    reader: BufReader<File>,
    bytes: Vec<u8>,
    /// The current line, trimmed.
    text: String,
    /// The spaces that were trimmed from its start.
    indent: usize,
    number: u64,
}

impl<'a> Lines<'a> {
    pub fn open(path: &'a Path) -> Result<Self, FileError> {
        let file = File::open(path).map_err(|error| FileError::new(path, error))?;
        let reader = BufReader::new(file);
        Ok(Self { path, reader, bytes: Vec::new(), text: String::new(), indent: 0, number: 0 })
    }

    /// Goes on to the next line that is not blank, and returns whether there is one.
    pub fn advance(&mut self) -> Result<bool, FileError> {
        loop {
            self.bytes.clear();
            let n_read = (self.reader.by_ref().take(MAX_LINE_BYTES))
                .read_until(b'\n', &mut self.bytes)
                .map_err(|error| self.file_error(error))?;
            if n_read == 0 {
                return Ok(false);
            }
            self.number += 1;
            if n_read as u64 == MAX_LINE_BYTES {
                return Err(
                    self.error(format_args!("the line is over {MAX_LINE_BYTES} bytes long"))
                );
            }
            if self.bytes.contains(&0) {
                return Err(self.error("this is not UTF-8 text: it holds a zero byte"));
            }
            let text = String::from_utf8_lossy(&self.bytes);
            self.indent = text
                .trim_start_matches('\u{feff}')
                .bytes()
                .take_while(|&byte| byte == b' ')
                .count();
            // Tabs stay: at the start of a row of a table, one marks an empty field.
            let text = text.trim_matches(['\u{feff}', ' ', '\r', '\n']);
            if text.contains('\r') {
                return Err(self.error("lines end in a bare carriage return; save with LF or CRLF"));
            }
            if !text.trim().is_empty() {
                text.clone_into(&mut self.text);
                return Ok(true);
            }
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn indent(&self) -> usize {
        self.indent
    }

    /// An error on the current line.
    pub fn error(&self, cause: impl fmt::Display) -> FileError {
        FileError::at_line(self.path, self.number, cause)
    }

    /// An error in the file as a whole.
    pub fn file_error(&self, cause: impl fmt::Display) -> FileError {
        FileError::new(self.path, cause)
    }
}

/// A whole number, also if it is spelt `3.0`. One beyond 32 bits becomes the nearest within them,
/// which is as far off any map.
pub(crate) fn whole_number(name: &str, text: &str) -> Result<i32, String> {
    wide_number(name, text).map(|number| number.clamp(i32::MIN.into(), i32::MAX.into()) as i32)
}

/// Like [`whole_number`], in 64 bits.
pub(crate) fn wide_number(name: &str, text: &str) -> Result<i64, String> {
    let text = text.trim();
    if text.is_empty() {
        return Err(format!("{name} is missing"));
    }
    // `1.000` is a thousand in much of the world, so it is not taken for one.
    let (digits, decimals) = text.split_once('.').unwrap_or((text, ""));
    if decimals == "000" {
        return Err(format!("{name} is `{text}`, which is ambiguous; write it without the point"));
    }
    let is_whole = decimals.bytes().all(|digit| digit == b'0');
    match digits.parse::<i128>() {
        Ok(number) if is_whole => Ok(number.clamp(i64::MIN.into(), i64::MAX.into()) as i64),
        _ => Err(format!("{name} must be a whole number, not `{}`", excerpt(text))),
    }
}

/// The start of `text`, safe to print in a message.
pub(crate) fn excerpt(text: &str) -> String {
    const MAX_CHARS: usize = 40;
    let ellipsis = if text.chars().nth(MAX_CHARS).is_some() { "..." } else { "" };
    let visible = text.chars().take(MAX_CHARS).map(|c| if c.is_control() { ' ' } else { c });
    visible.chain(ellipsis.chars()).collect()
}

/// The extension of `path` in lower case, or nothing.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_are_read_as_people_write_them() {
        for (text, number) in
            [("3", 3), (" -4 ", -4), ("+5", 5), ("3.0", 3), ("99999999999", i32::MAX)]
        {
            assert_eq!(whole_number("x", text), Ok(number));
        }
        for text in ["", "3.5", "1.000", "1e3", "three", "."] {
            assert!(whole_number("x", text).is_err(), "{text}");
        }
    }
}

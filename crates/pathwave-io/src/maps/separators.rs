//! Whether `1,250` and `1.250` in a table have decimals or thousands, judged by its other numbers.

use crate::FileError;

/// What has been seen so far. Each doubt is the error for the first number that raised it.
pub(super) struct Separators {
    has_decimal_commas: bool,
    is_semicolon_delimited: bool,
    comma_doubt: Option<FileError>,
    point_doubt: Option<FileError>,
}

impl Separators {
    pub fn new(delimiter: u8) -> Self {
        Self {
            has_decimal_commas: false,
            is_semicolon_delimited: delimiter == b';',
            comma_doubt: None,
            point_doubt: None,
        }
    }

    #[inline]
    pub fn note(&mut self, number: &str, doubt: impl FnOnce() -> FileError) {
        let Some(ix) = number.bytes().position(|it| matches!(it, b'.' | b',')) else { return };
        let (whole, rest) = (&number[..ix], &number[ix + 1..]);
        let may_be_thousands = rest.len() == 3
            && (1..=3).contains(&whole.len())
            && !whole.starts_with(['0', '-'])
            && rest.bytes().all(|it| it.is_ascii_digit());
        match (number.as_bytes()[ix], may_be_thousands) {
            (b',', false) => self.has_decimal_commas = true,
            (b',', true) => _ = self.comma_doubt.get_or_insert_with(doubt),
            (_, true) => _ = self.point_doubt.get_or_insert_with(doubt),
            (_, false) => {}
        }
    }

    /// Both signs have been read as decimal ones. Fails if one may have marked thousands.
    pub fn check(self) -> Result<(), FileError> {
        let doubt = match self.comma_doubt {
            _ if self.has_decimal_commas => self.point_doubt,
            // Spreadsheets write semicolons where the comma is the decimal sign.
            Some(_) if self.is_semicolon_delimited => self.point_doubt,
            comma_doubt => comma_doubt,
        };
        doubt.map_or(Ok(()), Err)
    }
}

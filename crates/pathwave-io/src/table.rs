//! CSV as people save it: any common delimiter, and columns in any order and case.

use std::path::Path;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use crate::FileError;
use crate::lines::{Lines, excerpt};

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b' '];

/// Calls `read_row` with the fields under `columns` of each row.
///
/// Titles above the header and other columns are passed over. A file with no header must have
/// just these columns, in this order.
pub(crate) fn read_table<const N: usize>(
    path: &Path,
    columns: [&str; N],
    mut read_row: impl FnMut([&str; N]) -> Result<(), String>,
) -> Result<(), FileError> {
    let mut lines = Lines::open(path)?;
    let mut layout = find_layout(&mut lines, columns)?;
    let mut has_row = layout.starts_with_data || lines.advance()?;
    while has_row {
        let fields = layout.splitter.split(lines.text());
        if fields.iter().skip(layout.n_columns).any(|field| !field.is_empty()) {
            let (found, expected) = (fields.len(), layout.n_columns);
            return Err(lines.error(format_args!("the row has {found} fields, not {expected}")));
        }
        if fields.iter().any(|field| !field.is_empty()) {
            let row = layout.places.map(|place| fields.get(place).map_or("", String::as_str));
            read_row(row).map_err(|cause| lines.error(cause))?;
        }
        has_row = lines.advance()?;
    }
    Ok(())
}

struct Layout<const N: usize> {
    splitter: Splitter,
    /// Where each wanted column is.
    places: [usize; N],
    n_columns: usize,
    starts_with_data: bool,
}

/// Reads up to the header, or to the first row if there is none.
fn find_layout<const N: usize>(
    lines: &mut Lines<'_>,
    columns: [&str; N],
) -> Result<Layout<N>, FileError> {
    let expected = format!("expected a header with the columns {}", columns.join(","));
    let mut first_fault = None;
    while lines.advance()? {
        let mut has_numbers = false;
        for mut splitter in DELIMITERS.map(Splitter::new) {
            let names: Vec<_> =
                splitter.split(lines.text()).iter().map(|f| simplified(f)).collect();
            let n_columns = names.len();
            let places_of =
                |column| (0..n_columns).filter(|&ix| names[ix] == simplified(column)).collect();
            let places: [Vec<usize>; N] = columns.map(places_of);
            if places.iter().all(|places| !places.is_empty()) {
                if let Some(ix) = places.iter().position(|places| places.len() > 1) {
                    return Err(lines.error(format_args!("there are two {} columns", columns[ix])));
                }
                let places = places.map(|places| places[0]);
                return Ok(Layout { splitter, places, n_columns, starts_with_data: false });
            }
            let is_data =
                n_columns > 1 && names[..2].iter().all(|name| name.parse::<f64>().is_ok());
            if is_data && n_columns == N && first_fault.is_none() {
                let places = std::array::from_fn(|ix| ix);
                return Ok(Layout { splitter, places, n_columns, starts_with_data: true });
            }
            has_numbers |= is_data;
        }
        let found = excerpt(lines.text());
        first_fault.get_or_insert_with(|| lines.error(format_args!("{expected}, not `{found}`")));
        if has_numbers {
            break;
        }
    }
    Err(first_fault
        .unwrap_or_else(|| lines.file_error(format_args!("the file is empty; {expected}"))))
}

/// `Start X`, `startX` and `start_x` all name one column.
fn simplified(name: &str) -> String {
    name.to_lowercase().replace(['_', '-', ' '], "")
}

/// Splits one line at a time, so that line numbers stay exact.
struct Splitter {
    reader: Reader,
    delimiter: u8,
    unquoted: Vec<u8>,
    fields: Vec<String>,
}

impl Splitter {
    fn new(delimiter: u8) -> Self {
        let reader = ReaderBuilder::new().delimiter(delimiter).build();
        Self { reader, delimiter, unquoted: Vec::new(), fields: Vec::new() }
    }

    fn split(&mut self, line: &str) -> &[String] {
        self.reader.reset();
        self.fields.clear();
        self.unquoted.resize(line.len() + 1, 0);
        let (mut rest, mut length) = (line.as_bytes(), 0);
        loop {
            let (result, n_read, n_written) =
                self.reader.read_field(rest, &mut self.unquoted[length..]);
            (rest, length) = (&rest[n_read..], length + n_written);
            match result {
                ReadFieldResult::InputEmpty => {}
                ReadFieldResult::Field { .. } => {
                    let field =
                        String::from_utf8_lossy(&self.unquoted[..std::mem::take(&mut length)]);
                    // A run of spaces is one delimiter.
                    if self.delimiter != b' ' || !field.is_empty() {
                        self.fields.push(field.trim().to_owned());
                    }
                }
                ReadFieldResult::End | ReadFieldResult::OutputFull => return &self.fields,
            }
        }
    }
}

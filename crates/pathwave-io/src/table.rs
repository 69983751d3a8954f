//! CSV as people save it: any common delimiter, and columns in any order and case.

use std::path::Path;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use crate::FileError;
use crate::lines::{Lines, excerpt};
use crate::numbers::{any_number, is_error_value};

/// With any of the others, a comma may be a decimal one.
pub(crate) const DELIMITERS: [u8; 5] = [b';', b'\t', b'|', b',', b' '];

/// The rows of a table, read as they are needed.
///
/// Titles above the header and other columns are passed over. A file with no header must have
/// just the columns wanted, in their order.
pub(crate) struct Table<const N: usize> {
    lines: Lines,
    layout: Layout<N>,
}

impl<const N: usize> Table<N> {
    pub fn open(path: &Path, columns: [&str; N]) -> Result<Self, FileError> {
        Self::over(Lines::open(path)?, columns)
    }

    pub fn over(mut lines: Lines, columns: [&str; N]) -> Result<Self, FileError> {
        find_layout(&mut lines, columns).map(|layout| Self { lines, layout })
    }

    /// Logs a warning unless it has one of `columns`.
    pub fn warn_without(&self, columns: &[&str], consequence: &str) {
        if !columns.iter().any(|name| self.layout.names.contains(&simplified(name))) {
            let cause = format!("there is no column {}, so {consequence}", columns.join(" or "));
            log::warn!("{}", self.lines.file_error(cause));
        }
    }

    /// What `read` makes of the wanted fields of each row.
    pub fn rows<T, R>(
        self,
        mut read: R,
    ) -> impl Iterator<Item = Result<T, FileError>> + use<N, T, R>
    where
        R: FnMut([&str; N]) -> Result<T, String>,
    {
        self.rows_with([], move |fields, []| read(fields))
    }

    /// The same, with the fields of some `optional` columns too. Those are empty if the file has no such column.
    pub fn rows_with<const M: usize, T, R>(
        mut self,
        optional: [Option<&str>; M],
        mut read: R,
    ) -> impl Iterator<Item = Result<T, FileError>> + use<N, M, T, R>
    where
        R: FnMut([&str; N], [&str; M]) -> Result<T, String>,
    {
        let place_of = |name: &str| self.layout.names.iter().position(|it| *it == simplified(name));
        let mut further = optional.map(|name| name.and_then(place_of));
        until_an_error(move || {
            let Self {
                lines,
                layout:
                    Layout { splitter, places, n_columns, starts_with_data, may_lack_a_name, .. },
            } = &mut self;
            while std::mem::take(starts_with_data) || lines.advance()? {
                if splitter.has_open_quote(lines.text()) {
                    return Err(lines.error("a quote is not closed; a field must not span lines"));
                }
                let fields = splitter.split(lines.text());
                if std::mem::take(may_lack_a_name)
                    && fields.len() == *n_columns + 1
                    && lines.text().starts_with('"')
                {
                    if fields[*n_columns].is_empty() {
                        log::warn!("{}", lines.error("the row has a field more than the header; its first is not taken for a label"));
                    } else {
                        (*places, *n_columns) = (places.map(|place| place + 1), *n_columns + 1);
                        further = further.map(|place| place.map(|it| it + 1));
                    }
                }
                if fields.iter().skip(*n_columns).any(|field| !field.is_empty()) {
                    return Err(lines.error(format_args!(
                        "the row has {} fields, not {n_columns}",
                        fields.len()
                    )));
                }
                if fields.iter().any(|field| !field.is_empty()) {
                    let field = |place| fields.get(place).map_or("", String::as_str);
                    return read(places.map(field), further.map(|place| place.map_or("", field)))
                        .map(Some)
                        .map_err(|cause| lines.error(cause));
                }
            }
            Ok(None)
        })
    }
}

/// Reads ahead to a header with `column`, or to a first row of numbers, and returns its simplified fields.
pub(crate) fn peek(path: &Path, column: &str) -> Result<(Lines, Vec<String>), FileError> {
    let mut lines = Lines::open(path)?;
    while lines.advance()? {
        for mut splitter in DELIMITERS.map(Splitter::new) {
            let fields =
                without_padding(splitter.split(lines.text().trim_start_matches(['#', ' '])));
            let names = Vec::from_iter(fields.iter().map(|it| simplified(it)));
            let is_data = !lines.text().starts_with('#')
                && fields.len() > 1
                && fields[..2].iter().all(|it| any_number(it).is_some());
            if is_data || (names.len() > 1 && names.contains(&simplified(column))) {
                lines.stay();
                return Ok((lines, names));
            }
        }
    }
    // The table's own search for a header says best what is wrong.
    Ok((if path.is_file() { Lines::open(path)? } else { lines }, Vec::new()))
}

/// What `next` gives, up to its end or its first error.
pub(crate) fn until_an_error<T>(
    mut next: impl FnMut() -> Result<Option<T>, FileError>,
) -> impl Iterator<Item = Result<T, FileError>> {
    let mut has_failed = false;
    std::iter::from_fn(move || {
        let item = if has_failed { None } else { next().transpose() };
        item.inspect(|item| has_failed = item.is_err())
    })
}

struct Layout<const N: usize> {
    splitter: Splitter,
    /// Where each wanted column is.
    places: [usize; N],
    /// Those of all columns, simplified, if there is a header.
    names: Vec<String>,
    n_columns: usize,
    starts_with_data: bool,
    /// Until the first row, whether the header is quoted as R's is. That has no name for the rows' labels.
    may_lack_a_name: bool,
}

/// Reads up to the header, or to the first row if there is none.
fn find_layout<const N: usize>(
    lines: &mut Lines,
    columns: [&str; N],
) -> Result<Layout<N>, FileError> {
    let expected = format!("expected a header with the columns {}", columns.join(","));
    let (mut first_fault, mut has_strange_header) = (None, false);
    // For each delimiter, the fault of a short row that would otherwise pass for a title.
    let mut short_rows = DELIMITERS.map(|_| None);
    while lines.advance()? {
        let (mut has_numbers, mut could_be_header) = (false, false);
        for (mut splitter, short_row) in
            DELIMITERS.map(Splitter::new).into_iter().zip(&mut short_rows)
        {
            let is_spaced = splitter.delimiter == b' ';
            // NumPy writes its header as a comment.
            let fields = splitter.split(lines.text().trim_start_matches(['#', ' ']));
            let names: Vec<_> = fields.iter().map(|field| simplified(field)).collect();
            let n_columns = names.len();
            let places_of =
                |column| (0..n_columns).filter(|&ix| names[ix] == simplified(column)).collect();
            let places: [Vec<usize>; N] = columns.map(places_of);
            if places.iter().all(|places| !places.is_empty()) {
                if let Some(ix) = places.iter().position(|places| places.len() > 1) {
                    return Err(lines.error(format_args!("there are two {} columns", columns[ix])));
                }
                let places = places.map(|places| places[0]);
                return Ok(Layout {
                    splitter,
                    places,
                    names,
                    n_columns,
                    starts_with_data: false,
                    may_lack_a_name: lines.text().starts_with('"'),
                });
            }
            let is_data = !lines.text().starts_with('#')
                && n_columns > 1
                && fields[..2].iter().all(|field| any_number(field).is_some());
            let n_filled = without_padding(fields).len();
            if is_data && n_filled == N && !has_strange_header {
                match short_row.take() {
                    Some((Doubt::IsRow, fault)) => return Err(fault),
                    Some((Doubt::MayBeRow, fault)) => {
                        log::warn!("{fault}; it is taken for a title")
                    }
                    None => {}
                }
                if fields.iter().zip(0..N).all(|(field, ix)| field.parse() == Ok(ix)) {
                    log::warn!("{}", lines.error("this may number the columns, but is read as a row; a header would say which"));
                }
                let places = std::array::from_fn(|ix| ix);
                return Ok(Layout {
                    splitter,
                    places,
                    names: Vec::new(),
                    n_columns: N,
                    starts_with_data: true,
                    may_lack_a_name: false,
                });
            }
            has_numbers |= is_data && n_filled >= N;
            could_be_header |= n_filled == N;
            if let Some(doubt) = doubt_about(splitter.split(lines.text()), is_spaced)
                && !matches!(short_row, Some((Doubt::IsRow, _)))
            {
                *short_row = Some((
                    doubt,
                    lines.error(format_args!(
                        "expected a header or a row with the columns {}, not `{}`",
                        columns.join(","),
                        excerpt(lines.text())
                    )),
                ));
            }
        }
        has_strange_header |= could_be_header;
        let found = excerpt(lines.text());
        first_fault.get_or_insert_with(|| lines.error(format_args!("{expected}, not `{found}`")));
        if has_numbers {
            break;
        }
    }
    Err(first_fault
        .unwrap_or_else(|| lines.file_error(format_args!("the file is empty; {expected}"))))
}

/// Why a line above the first whole row may be no title.
#[derive(Clone, Copy)]
enum Doubt {
    IsRow,
    MayBeRow,
}

/// A title that `is_spaced` may well have some numbers.
fn doubt_about(fields: &[String], is_spaced: bool) -> Option<Doubt> {
    let is_value =
        |it: &String| it.is_empty() || it == "NA" || any_number(it).is_some() || is_error_value(it);
    let filled = without_padding(fields);
    let n_words = filled.iter().filter(|it| !is_value(it)).count();
    match fields {
        _ if !is_value(filled.first()?) => None,
        [only] if !is_error_value(only) => Some(Doubt::MayBeRow),
        _ if n_words == 0 => Some(Doubt::IsRow),
        _ => (!is_spaced && 2 * n_words < filled.len()).then_some(Doubt::MayBeRow),
    }
}

/// Spreadsheets pad short rows with empty fields.
pub(crate) fn without_padding(fields: &[String]) -> &[String] {
    &fields[..fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1)]
}

/// `Start X`, `startX` and `start_x` all name one column.
pub(crate) fn simplified(name: &str) -> String {
    name.to_lowercase().replace(['_', '-', ' '], "")
}

/// Splits one line at a time, so that line numbers stay exact.
pub(crate) struct Splitter {
    reader: Reader,
    delimiter: u8,
    unquoted: Vec<u8>,
    fields: Vec<String>,
}

impl Splitter {
    pub fn new(delimiter: u8) -> Self {
        let reader = ReaderBuilder::new().delimiter(delimiter).build();
        Self { reader, delimiter, unquoted: Vec::new(), fields: Vec::new() }
    }

    pub fn delimiter(&self) -> u8 {
        self.delimiter
    }

    /// A row of bare tabs just above the current line, if tabs are what it splits at.
    pub fn empty_row_above(&self, lines: &Lines) -> Option<u64> {
        lines.bare_tabs().filter(|_| self.delimiter == b'\t')
    }

    pub fn has_open_quote(&self, line: &str) -> bool {
        let opens = |field: &str| field.trim_start().starts_with('"');
        line.matches('"').count() % 2 == 1 && line.split(char::from(self.delimiter)).any(opens)
    }

    pub fn split(&mut self, line: &str) -> &[String] {
        self.reader.reset();
        let mut n_fields = 0;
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
                        // The strings are kept from line to line.
                        if n_fields == self.fields.len() {
                            self.fields.push(String::new());
                        }
                        field.trim().trim_matches('"').clone_into(&mut self.fields[n_fields]);
                        n_fields += 1;
                    }
                }
                ReadFieldResult::End | ReadFieldResult::OutputFull => {
                    return &self.fields[..n_fields];
                }
            }
        }
    }
}

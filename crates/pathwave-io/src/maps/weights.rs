//! Grids of numbers. A cell's terrain is its weight, and 0 is a wall.

use std::collections::HashSet;
use std::path::Path;

use pathwave_model::{Map, Profile, Terrain};

use super::file::{MapFile, check_size};
use crate::FileError;
use crate::lines::{Lines, excerpt};
use crate::numbers::any_number;
use crate::table::{DELIMITERS, Splitter};

/// From this length on, 0, 1, 2 and so on are likelier to be labels than weights.
const LEAST_RUN_OF_LABELS: usize = 4;

/// Infinity is a wall too.
pub(super) fn weight(number: f64) -> Option<Terrain> {
    let is_weight = (0.0..=255.0).contains(&number) && number.fract() == 0.0;
    if number == f64::INFINITY {
        Some(Terrain::WALL)
    } else {
        is_weight.then_some(Terrain(number as u8))
    }
}

pub(super) fn no_weight(found: impl ToString) -> String {
    format!(
        "a weight must be a whole number from 1 to 255, or 0 for a wall, not `{}`",
        excerpt(&found.to_string())
    )
}

pub(super) fn read_csv(path: &Path) -> Result<MapFile, FileError> {
    let mut lines = Lines::open(path)?;
    let (mut splitter, n_labels) = find_first_row(&mut lines)?;
    let (mut cells, mut width, mut height, mut counts_rows) = (Vec::new(), None, 0, n_labels == 0);
    let mut has_row = n_labels == 0 || lines.advance()?;
    while has_row {
        let row = without_padding(splitter.split(lines.text()));
        if let Some(fields) = row.get(n_labels..).filter(|_| !row.is_empty()) {
            let (length, width) = (fields.len(), *width.get_or_insert(fields.len()));
            if length != width {
                return Err(lines.error(format_args!(
                    "the row has {length} cells, but the map is {width} wide"
                )));
            }
            if height == 0
                && n_labels == 0
                && width >= LEAST_RUN_OF_LABELS
                && counts_from(0, fields)
            {
                return Err(lines.error(may_be_labels("row", "columns")));
            }
            counts_rows = counts_rows && counts_from(height, &row[..1]);
            height += 1;
            check_size(&lines, width, height)?;
            for (field, column) in fields.iter().zip(1 + n_labels..) {
                let fault = || lines.error(format_args!("column {column}: {}", no_weight(field)));
                cells.push(any_number(field).and_then(weight).ok_or_else(fault)?);
            }
        }
        has_row = lines.advance()?;
    }
    if counts_rows && height >= LEAST_RUN_OF_LABELS {
        return Err(lines.file_error(may_be_labels("column", "rows")));
    }
    let map = Map::new(width.unwrap_or(0) as u32, height as u32, &cells)
        .map_err(|error| lines.file_error(error))?;
    Ok(MapFile::new(map, Profile::default()))
}

fn counts_from(first: usize, fields: &[String]) -> bool {
    fields.iter().zip(first..).all(|(field, ix)| field.parse() == Ok(ix))
}

fn may_be_labels(line: &str, others: &str) -> String {
    format!(
        "the first {line} counts from 0, so it may number the {others}. Leave it out, or if it holds weights, write its 0 as 0.0"
    )
}

fn without_padding(fields: &[String]) -> &[String] {
    &fields[..fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1)]
}

/// Passes over titles. If it stops at a header with a corner, each row has a label, and it returns 1.
fn find_first_row(lines: &mut Lines) -> Result<(Splitter, usize), FileError> {
    while lines.advance()? {
        let delimiter =
            DELIMITERS.into_iter().find(|&delimiter| lines.text().contains(char::from(delimiter)));
        let mut splitter = Splitter::new(delimiter.unwrap_or(b','));
        let fields = without_padding(splitter.split(lines.text()));
        let Some((corner, others)) = fields.split_first() else { continue };
        // A row with a slip in it, or with other signs for walls, must not pass for a title.
        let is_comment = lines.text().rfind('#') == Some(0)
            && delimiter.is_none_or(|it| it == b' ' || corner != "#");
        let is_distinct = fields.iter().collect::<HashSet<_>>().len() == fields.len();
        let are_names = |fields: &[String]| {
            is_distinct && fields.iter().all(|field| any_number(field).is_none())
        };
        let is_word = |field: &String| field.chars().filter(|it| it.is_alphabetic()).count() > 3;
        let is_prose = is_distinct
            && delimiter == Some(b' ')
            && fields.iter().any(is_word)
            && fields.iter().filter(|it| any_number(it).is_some()).count()
                <= fields.len().div_ceil(2);
        let numbers_columns = counts_from(0, others) || counts_from(1, others);
        match () {
            () if is_comment || is_prose => {}
            () if corner.is_empty() && (numbers_columns || are_names(others)) => {
                return Ok((splitter, 1));
            }
            () if any_number(corner).is_none()
                && others.len() >= LEAST_RUN_OF_LABELS
                && numbers_columns =>
            {
                return Ok((splitter, 1));
            }
            () if are_names(fields) => {}
            () => return Ok((splitter, 0)),
        }
    }
    Err(lines.file_error("there is no row of weights"))
}

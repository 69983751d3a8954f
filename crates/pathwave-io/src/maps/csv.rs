//! Grids of weights as CSV.

use std::collections::HashSet;
use std::path::Path;

use super::file::{MapFile, check_size};
use super::heading::{FirstColumn, LEAST_RUN_OF_LABELS, find_first_row};
use super::separators::Separators;
use super::weights::{Settings, Weights, no_weight};
use crate::FileError;
use crate::files::Files;
use crate::lines::{Lines, excerpt};
use crate::numbers::{ambiguous, any_number, is_error_value};
use crate::table::without_padding;

/// Of a longer label, only the start is kept.
const MAX_LABEL_BYTES: usize = 256;

pub(super) fn read(files: &Files, path: &Path, settings: Settings) -> Result<MapFile, FileError> {
    let mut lines = Lines::among(files, path)?;
    let (mut splitter, kind) = find_first_row(&mut lines)?;
    let n_labels = usize::from(kind.is_labels());
    // A first column that may hold labels is set aside until all of it is known.
    let n_set_aside = usize::from(kind.is_labels() || kind == FirstColumn::Unnamed);
    let (mut weights, mut separators) =
        (Weights::new(settings), Separators::new(splitter.delimiter()));
    let (mut width, mut firsts, mut line_numbers) = (None, Vec::new(), Vec::new());
    let (mut gap, mut has_row) = (None, true);
    while has_row {
        gap = gap.or(splitter.empty_row_above(&lines).filter(|_| !firsts.is_empty()));
        let row = without_padding(splitter.split(lines.text()));
        if let Some(first) = row.first() {
            if let Some(line) = gap.or((row.len() == n_labels).then_some(lines.number())) {
                return Err(
                    lines.error_at(line, "the row is empty; write 0 for each wall, or take it out")
                );
            }
            let (fields, length) = (&row[n_labels..], row.len() - n_labels);
            let width = *width.get_or_insert(length);
            if length != width {
                return Err(lines.error(format_args!(
                    "the row has {length} cells, but the map is {width} wide"
                )));
            }
            if firsts.is_empty() && n_labels == 0 {
                check_for_numbering(fields, "row", "columns", |cause| lines.error(cause))?;
            }
            firsts.push(if first.len() > MAX_LABEL_BYTES { excerpt(first) } else { first.clone() });
            line_numbers.push(lines.number());
            check_size(&lines, width, firsts.len())?;
            for (field, column) in row.iter().zip(1..).skip(n_set_aside) {
                let fault = |cause| lines.error(format_args!("column {column}: {cause}"));
                parse(field, &mut separators, fault)
                    .and_then(|it| weights.push(it).map_err(fault))?;
            }
        } else {
            gap.get_or_insert(lines.number());
        }
        has_row = lines.advance()?;
    }

    let height = firsts.len();
    if !settle_labels(&lines, kind, &firsts, &weights)? && n_set_aside == 1 {
        let mut column = Vec::new();
        for (field, &line) in firsts.iter().zip(&line_numbers) {
            let fault = |cause| lines.error_at(line, format_args!("column 1: {cause}"));
            column.push(weights.weight_of(parse(field, &mut separators, fault)?).map_err(fault)?);
        }
        let width = weights.len() / height + 1;
        weights.rearrange(width * height, |others, ix| match ix % width {
            0 => column[ix / width],
            _ => others.get(ix - ix / width - 1),
        });
    }
    // Among whole numbers up to 255, `1,000` is one.
    if weights.is_wide() {
        separators.check()?;
    }
    let width = weights.len() / height;
    weights.into_file(path, width as u32, height as u32)
}

fn parse(
    field: &str,
    separators: &mut Separators,
    fault: impl Fn(String) -> FileError,
) -> Result<f64, FileError> {
    separators.note(field, || fault(ambiguous("the weight", field)));
    any_number(field).ok_or_else(|| fault(no_weight(field)))
}

/// Whether the first column has turned out to hold labels. Warns where that is in doubt.
fn settle_labels(
    lines: &Lines,
    kind: FirstColumn,
    firsts: &[String],
    weights: &Weights,
) -> Result<bool, FileError> {
    let (width, height) = (weights.len() / firsts.len(), firsts.len());
    let is_distinct = firsts.iter().collect::<HashSet<_>>().len() == height;
    let numbers = Vec::from_iter(firsts.iter().filter_map(|it| any_number(it)));
    let are_names =
        is_distinct && numbers.is_empty() && !firsts.iter().any(|it| is_error_value(it));
    let is_rising = height > 1 && numbers.len() == height && numbers.is_sorted_by(|a, b| a < b);
    if kind == FirstColumn::Unnamed && (are_names || is_rising) {
        log::warn!(
            "{}",
            lines.file_error("the first column has no name above it, and is read as labels")
        );
        return Ok(true);
    } else if kind == FirstColumn::UnderWords
        && is_rising
        && height > 2
        && !(height >= LEAST_RUN_OF_LABELS && counts_from(0, firsts))
    {
        log::warn!("{}", lines.file_error("the first column rises as labels do, but is read as weights; if it holds labels, call it `id`"));
    } else if !kind.is_labels() {
        check_for_numbering(firsts, "column", "rows", |cause| lines.file_error(cause))?;
    } else if !is_distinct && numbers.len() == height {
        let fault = lines.file_error(
            "the first line looks like a header above labelled rows, but the labels repeat. If it is a row, mend its first cell",
        );
        if kind == FirstColumn::DistinctLabels {
            return Err(fault);
        }
        log::warn!("{fault}");
    }
    let counts_rows = |first| (0..height).all(|y| weights.get(y * width) == (first + y) as f64);
    if kind.is_labels() && height >= LEAST_RUN_OF_LABELS && (counts_rows(0) || counts_rows(1)) {
        log::warn!(
            "{}",
            lines.file_error("the second column may number the rows too, but is read as weights")
        );
    }
    Ok(kind.is_labels())
}

fn counts_from(first: usize, fields: &[String]) -> bool {
    fields.iter().zip(first..).all(|(field, ix)| field.parse() == Ok(ix))
}

/// Refuses a first `line` that counts from 0, and warns of one that counts from 1.
fn check_for_numbering(
    fields: &[String],
    line: &str,
    others: &str,
    error: impl Fn(String) -> FileError,
) -> Result<(), FileError> {
    let doubt = |first: usize| {
        (fields.len() >= LEAST_RUN_OF_LABELS && counts_from(first, fields)).then(|| error(format!(
            "the first {line} counts from {first}, so it may number the {others}. Leave it out, or if it holds weights, write its {first} as {first}.0"
        )))
    };
    doubt(1).iter().for_each(|warning| log::warn!("{warning}"));
    doubt(0).map_or(Ok(()), Err)
}

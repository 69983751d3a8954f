//! ESRI ASCII grids: a header of keys with values, and then the cells from the north-west.

use std::collections::BTreeMap;
use std::path::Path;

use pathwave_model::Map;

use super::file::MapFile;
use super::weights::{Settings, Weights, no_weight};
use crate::FileError;
use crate::files::Files;
use crate::georeference::{Georeference, MAX_PROJECTION_BYTES, Reference};
use crate::lattice::Lattice;
use crate::lines::{Lines, excerpt, read_text};
use crate::numbers::{any_number, whole_number};

const KEYS: [&str; 10] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
];

pub(super) fn read(files: &Files, path: &Path, settings: Settings) -> Result<MapFile, FileError> {
    let mut lines = Lines::among(files, path)?;
    let header = Header::read(path, &mut lines)?;
    let (width, height) = (header.count("ncols")?, header.count("nrows")?);
    Map::check_size(width, height).map_err(|error| lines.file_error(error))?;
    let lattice = header.lattice(height)?;

    // It may be a word, such as `NA`.
    let mark = header.entries.get("nodata_value").map(|entry| entry.value.as_str());
    let mut weights = Weights::new(settings).with_no_data(mark.and_then(number));
    let (n_columns, n_cells) = (width as usize, width as usize * height as usize);
    let (mut n_lines, mut is_transposed, mut has_line) = (0, width != height, true);
    while has_line {
        let n_before = weights.len();
        for word in lines.text().split_ascii_whitespace() {
            let ix = weights.len();
            if ix == n_cells {
                return Err(lines.error(format_args!(
                    "there are more than the {width} x {height} numbers of the header"
                )));
            }
            let number = number(word).or_else(|| (mark == Some(word)).then_some(f64::NAN));
            number.ok_or_else(|| no_weight(word)).and_then(|it| weights.push(it)).map_err(
                |cause| {
                    let (row, column) = (ix / n_columns + 1, ix % n_columns + 1);
                    lines.error(format_args!("row {row}, column {column}: {cause}"))
                },
            )?;
        }
        n_lines += 1;
        is_transposed &= weights.len() - n_before == height as usize;
        has_line = lines.advance()?;
    }
    if weights.len() < n_cells {
        let cause = format!("the file ends after {} of {width} x {height} numbers", weights.len());
        return Err(lines.file_error(cause));
    }
    if is_transposed && height > 1 {
        let cause = format!(
            "there are {n_lines} lines of {height} numbers, so ncols and nrows may be swapped"
        );
        log::warn!("{}", lines.file_error(cause));
    }

    let mut file = weights.into_file(path, width, height)?;
    let beside =
        ["prj", "PRJ"].map(|it| path.with_extension(it)).into_iter().find(|it| files.has(it));
    let projection = beside.as_ref().and_then(|it| {
        read_text(files, it, MAX_PROJECTION_BYTES)
            .inspect_err(|error| log::warn!("going without a coordinate system: {error}"))
            .ok()
    });
    file.companions.extend(beside);
    let reference = projection.map_or(Reference::Unknown, Reference::Projection);
    Ok(file.located(path, Georeference::new(Some(lattice), reference)))
}

/// Also NaN as Microsoft's C library prints it.
#[inline]
fn number(word: &str) -> Option<f64> {
    let is_nan = || ["nan(ind)", "1.#QNAN", "1.#IND"].iter().any(|it| word.contains(it));
    any_number(word).or_else(|| is_nan().then_some(f64::NAN))
}

struct Header<'a> {
    path: &'a Path,
    entries: BTreeMap<&'static str, Entry>,
}

struct Entry {
    value: String,
    line: u64,
}

impl<'a> Header<'a> {
    /// Goes on to the first line of cells.
    fn read(path: &'a Path, lines: &mut Lines) -> Result<Self, FileError> {
        let mut entries = BTreeMap::<_, Entry>::new();
        while lines.advance()? {
            let mut words = lines.text().split_whitespace();
            let first = words.next().unwrap_or_default();
            let is_mark = entries.get("nodata_value").is_some_and(|mark| mark.value == first);
            if is_mark || number(first).is_some() {
                return Ok(Self { path, entries });
            }
            let name = first.to_lowercase().replace("centre", "center");
            let Some(key) = KEYS.into_iter().find(|&key| key == name) else {
                return Err(lines.error(format_args!(
                    "expected a number or a key of an ESRI ASCII grid ({}), not `{}`",
                    KEYS.join(", "),
                    excerpt(first)
                )));
            };
            let (Some(value), None) = (words.next(), words.next()) else {
                return Err(lines.error(format_args!("{key} must have one value")));
            };
            if entries.insert(key, Entry { value: value.into(), line: lines.number() }).is_some() {
                return Err(lines.error(format_args!("{key} is given twice")));
            }
        }
        Err(lines.file_error("there is no row of weights"))
    }

    /// What `read` makes of the one of `keys` that the header has.
    fn value<T>(
        &self,
        keys: &[&str],
        read: impl FnOnce(&str, &str) -> Result<T, String>,
    ) -> Result<T, FileError> {
        let mut found = keys.iter().filter_map(|&key| Some((key, self.entries.get(key)?)));
        match (found.next(), found.next()) {
            (Some((key, Entry { value, line })), None) => {
                read(key, value).map_err(|cause| FileError::at_line(self.path, *line, cause))
            }
            (_, Some((_, Entry { line, .. }))) => {
                let cause = format!("the header has both {}", keys.join(" and "));
                Err(FileError::at_line(self.path, *line, cause))
            }
            (None, None) => Err(FileError::new(
                self.path,
                format_args!("the header has no {}", keys.join(" or ")),
            )),
        }
    }

    fn count(&self, key: &str) -> Result<u32, FileError> {
        self.value(&[key], |key, text| {
            u32::try_from(whole_number(key, text)?).map_err(|_| format!("{key} must be above 0"))
        })
    }

    fn lattice(&self, height: u32) -> Result<Lattice, FileError> {
        let side = |key: &str, text: &str| {
            let side = any_number(text).filter(|it| Lattice::SIDES.contains(it));
            side.ok_or_else(|| format!("{key} must be above 0, not `{}`", excerpt(text)))
        };
        let edge = |keys: [&str; 2], side: f64| {
            self.value(&keys, |key, text| match any_number(text).filter(|it| it.is_finite()) {
                Some(at) => Ok(if key == keys[0] { at } else { at - side / 2.0 }),
                None => Err(format!("{key} must be a number, not `{}`", excerpt(text))),
            })
        };
        let (dx, dy) =
            (self.value(&["cellsize", "dx"], side)?, self.value(&["cellsize", "dy"], side)?);
        let corner = [edge(["xllcorner", "xllcenter"], dx)?, edge(["yllcorner", "yllcenter"], dy)?];
        Ok(Lattice { corner, column: [dx, 0.0], row: [0.0, -dy], n_rows: height })
    }
}

//! Grids of numbers. A cell's terrain is its weight, and 0 is a wall.

use std::error::Error;
use std::io::{BufReader, Read};
use std::path::Path;

use npyz::{DType, Deserialize, NpyFile, Order, TypeChar};
use pathwave_model::{Cell, Map, Profile, Terrain};

use super::MapFile;
use super::characters::check_size;
use crate::FileError;
use crate::lines::{Lines, excerpt, open};
use crate::table::{DELIMITERS, Splitter};

/// NumPy writes 128 for a grid.
const MAX_NUMPY_HEADER_BYTES: u64 = 1024;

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

fn number(field: &str) -> Option<f64> {
    field.parse().or_else(|_| field.replacen(',', ".", 1).parse()).ok()
}

pub(super) fn read_csv(path: &Path) -> Result<MapFile, FileError> {
    let mut lines = Lines::open(path)?;
    let (mut splitter, n_labels) = find_first_row(&mut lines)?;
    let (mut cells, mut width, mut height) = (Vec::new(), None, 0);
    let mut has_row = n_labels == 0 || lines.advance()?;
    while has_row {
        let fields =
            without_padding(splitter.split(lines.text())).get(n_labels..).unwrap_or_default();
        if !fields.is_empty() {
            let (length, width) = (fields.len(), *width.get_or_insert(fields.len()));
            if length != width {
                return Err(lines.error(format_args!(
                    "the row has {length} cells, but the map is {width} wide"
                )));
            }
            height += 1;
            check_size(&lines, width, height)?;
        }
        for (field, column) in fields.iter().zip(1 + n_labels..) {
            let fault = || lines.error(format_args!("column {column}: {}", no_weight(field)));
            cells.push(number(field).and_then(weight).ok_or_else(fault)?);
        }
        has_row = lines.advance()?;
    }
    let map = Map::new(width.unwrap_or(0) as u32, height as u32, &cells)
        .map_err(|error| lines.file_error(error))?;
    Ok(MapFile::new(map, Profile::default()))
}

fn without_padding(fields: &[String]) -> &[String] {
    &fields[..fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1)]
}

/// Passes over titles. If it stops at the numbers of the columns, each row has a label too, and it
/// returns 1.
fn find_first_row(lines: &mut Lines) -> Result<(Splitter, usize), FileError> {
    while lines.advance()? {
        let delimiter =
            DELIMITERS.into_iter().find(|&delimiter| lines.text().contains(char::from(delimiter)));
        let mut splitter = Splitter::new(delimiter.unwrap_or(b','));
        let fields = without_padding(splitter.split(lines.text()));
        let counts_from = |first: usize| {
            fields[1..].iter().zip(first..).all(|(field, ix)| number(field) == Some(ix as f64))
        };
        let n_numbers = fields.iter().filter(|field| number(field).is_some()).count();
        match fields {
            [corner, _, ..] if corner.is_empty() && (counts_from(0) || counts_from(1)) => {
                return Ok((splitter, 1));
            }
            // A row with a slip in it must not pass for a title.
            [first, ..] if 2 * n_numbers > fields.len() || number(first).is_some() => {
                return Ok((splitter, 0));
            }
            [first, _] if n_numbers == 1 && first.chars().count() < 3 => return Ok((splitter, 0)),
            _ => {}
        }
    }
    Err(lines.file_error("there is no row of weights"))
}

pub(super) fn read_numpy(path: &Path) -> Result<MapFile, FileError> {
    let mut file = BufReader::new(open(path)?);
    let read = || -> Result<Map, Box<dyn Error>> {
        let mut start = Vec::new();
        file.by_ref().take(MAX_NUMPY_HEADER_BYTES).read_to_end(&mut start)?;
        check_numpy_header(&start)?;
        let array = NpyFile::new(start.chain(file))?;
        let DType::Plain(kind) = array.dtype() else {
            return Err("the array must hold plain numbers".into());
        };
        match (kind.type_char(), kind.size_field()) {
            (TypeChar::Uint, 1) => read_array(array, |number: u8| number.into()),
            (TypeChar::Uint, 2) => read_array(array, |number: u16| number.into()),
            (TypeChar::Uint, 4) => read_array(array, |number: u32| number.into()),
            (TypeChar::Uint, 8) => read_array(array, |number: u64| number as f64),
            (TypeChar::Int, 1) => read_array(array, |number: i8| number.into()),
            (TypeChar::Int, 2) => read_array(array, |number: i16| number.into()),
            (TypeChar::Int, 4) => read_array(array, |number: i32| number.into()),
            (TypeChar::Int, 8) => read_array(array, |number: i64| number as f64),
            (TypeChar::Float, 4) => read_array(array, |number: f32| number.into()),
            (TypeChar::Float, 8) => read_array(array, |number: f64| number),
            (TypeChar::Bool, _) => {
                Err("true could mean a wall or open ground; save numbers, with 0 for a wall".into())
            }
            _ => Err(format!(
                "the array's type is {kind}, but must be an integer, float32 or float64"
            )
            .into()),
        }
    };
    read()
        .map(|map| MapFile::new(map, Profile::default()))
        .map_err(|cause| FileError::new(path, cause))
}

/// `npyz` believes any length and any shape, and takes exponential time over nested brackets.
fn check_numpy_header(start: &[u8]) -> Result<(), &'static str> {
    let (length, rest) = match start.strip_prefix(b"\x93NUMPY").ok_or("this is no NumPy array")? {
        [1, _, a, b, rest @ ..] => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
        [_, _, a, b, c, d, rest @ ..] => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
        _ => return Err("the header is cut short"),
    };
    let header =
        rest.get(..length as usize).ok_or("the header is cut short, or too long for a grid")?;
    let shape = header.split(|byte| b"()".contains(byte)).nth(1).unwrap_or_default();
    let is_flat = header.iter().filter(|byte| b"([{".contains(byte)).count() == 2;
    match shape.split(|&byte| byte == b',').map(<[u8]>::trim_ascii).collect::<Vec<_>>()[..] {
        [rows, columns] | [rows, columns, []] if is_flat && !columns.is_empty() => {
            (rows.len().max(columns.len()) < 10)
                .then_some(())
                .ok_or("the array is far larger than any map")
        }
        _ => Err("the array must have two dimensions, and hold plain numbers"),
    }
}

/// Memory follows the numbers that are really there, whatever the header says.
fn read_array<T: Deserialize>(
    array: NpyFile<impl Read>,
    widen: fn(T) -> f64,
) -> Result<Map, Box<dyn Error>> {
    let &[height, width] = array.shape() else {
        return Err("the array must have two dimensions".into());
    };
    let [height, width] = [height, width].map(|side| u32::try_from(side).unwrap_or(u32::MAX));
    Map::check_size(width, height)?;
    let (x_stride, y_stride) =
        if array.order() == Order::Fortran { (height, 1) } else { (1, width) };
    let mut cells = Vec::new();
    for (number, ix) in array.data()?.zip(0..) {
        let number = widen(
            number
                .map_err(|_| format!("the file ends after {ix} of {width} x {height} numbers"))?,
        );
        let fault = || {
            format!(
                "at [{}, {}]: {}",
                ix / y_stride % height,
                ix / x_stride % width,
                no_weight(number)
            )
        };
        cells.push(weight(number).ok_or_else(fault)?);
    }
    Ok(Map::from_fn(width, height, |Cell { x, y }| {
        cells[(x as u32 * x_stride + y as u32 * y_stride) as usize]
    })?)
}

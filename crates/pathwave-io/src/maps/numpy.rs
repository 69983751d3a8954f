//! NumPy arrays of weights.

use std::error::Error;
use std::io::{BufReader, Read};
use std::path::Path;

use npyz::{DType, Deserialize, NpyFile, Order, TypeChar};
use pathwave_model::Map;

use super::file::MapFile;
use super::weights::{Settings, Weights};
use crate::FileError;
use crate::files::Files;

/// NumPy writes 128 for a grid.
const MAX_HEADER_BYTES: u64 = 1024;

pub(super) fn read(files: &Files, path: &Path, settings: Settings) -> Result<MapFile, FileError> {
    let mut file = BufReader::new(files.open(path)?);
    let mut weights = Weights::new(settings);
    let read = || -> Result<[u32; 2], Box<dyn Error>> {
        let mut start = Vec::new();
        file.by_ref().take(MAX_HEADER_BYTES).read_to_end(&mut start)?;
        check_header(&start)?;
        let array = NpyFile::new(start.chain(file))?;
        let DType::Plain(kind) = array.dtype() else {
            return Err("the array must hold plain numbers".into());
        };
        match (kind.type_char(), kind.size_field()) {
            (TypeChar::Uint, 1) => read_array(array, &mut weights, |number: u8| number.into()),
            (TypeChar::Uint, 2) => read_array(array, &mut weights, |number: u16| number.into()),
            (TypeChar::Uint, 4) => read_array(array, &mut weights, |number: u32| number.into()),
            (TypeChar::Uint, 8) => read_array(array, &mut weights, |number: u64| number as f64),
            (TypeChar::Int, 1) => read_array(array, &mut weights, |number: i8| number.into()),
            (TypeChar::Int, 2) => read_array(array, &mut weights, |number: i16| number.into()),
            (TypeChar::Int, 4) => read_array(array, &mut weights, |number: i32| number.into()),
            (TypeChar::Int, 8) => read_array(array, &mut weights, |number: i64| number as f64),
            (TypeChar::Float, 4) => read_array(array, &mut weights, |number: f32| number.into()),
            (TypeChar::Float, 8) => read_array(array, &mut weights, |number: f64| number),
            (TypeChar::Bool, _) => {
                Err("true could mean a wall or open ground; save numbers, with 0 for a wall".into())
            }
            _ => Err(format!(
                "the array's type is {kind}, but must be an integer, float32 or float64"
            )
            .into()),
        }
    };
    let [width, height] = read().map_err(|cause| FileError::new(path, cause))?;
    weights.into_file(path, width, height)
}

/// `npyz` believes any length and any shape, and takes exponential time over nested brackets.
fn check_header(start: &[u8]) -> Result<(), &'static str> {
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

/// Returns the width and the height. Memory follows the numbers that are really there, whatever the header says.
fn read_array<T: Deserialize>(
    array: NpyFile<impl Read>,
    weights: &mut Weights,
    widen: impl Fn(T) -> f64,
) -> Result<[u32; 2], Box<dyn Error>> {
    let &[height, width] = array.shape() else {
        return Err("the array must have two dimensions".into());
    };
    let [height, width] = [height, width].map(|side| u32::try_from(side).unwrap_or(u32::MAX));
    Map::check_size(width, height)?;
    let (x_stride, y_stride) =
        if array.order() == Order::Fortran { (height, 1) } else { (1, width) };
    for (number, ix) in array.data()?.zip(0..) {
        let number = widen(
            number
                .map_err(|_| format!("the file ends after {ix} of {width} x {height} numbers"))?,
        );
        weights.push(number).map_err(|cause| {
            format!("at [{}, {}]: {cause}", ix / y_stride % height, ix / x_stride % width)
        })?;
    }
    if x_stride > 1 {
        let (width, height) = (width as usize, height as usize);
        weights
            .rearrange(width * height, |columns, ix| columns.get(ix % width * height + ix / width));
    }
    Ok([width, height])
}

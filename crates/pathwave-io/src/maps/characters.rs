//! Maps written as rows of characters. A cell's terrain is the code of its character.

use std::path::Path;

use pathwave_model::{Map, Profile, Terrain, Weight};

use super::file::{MapFile, Spelling, check_size};
use crate::FileError;
use crate::files::Files;
use crate::lines::{Lines, excerpt};
use crate::numbers::whole_number;

/// It may also have the `further` characters, which are blocked until a profile says otherwise.
pub(super) fn read_moving_ai(
    files: &Files,
    path: &Path,
    further: &[u8],
) -> Result<MapFile, FileError> {
    let mut lines = Lines::among(files, path)?;
    let size = read_moving_ai_header(&mut lines)?;
    read_rows(&mut lines, &MOVING_AI, further, Some(size))
}

pub(super) fn read_plain(files: &Files, path: &Path, further: &[u8]) -> Result<MapFile, FileError> {
    read_rows(&mut Lines::among(files, path)?, &PLAIN, further, None)
}

struct Legend {
    weight_of: fn(u8) -> Option<u8>,
    description: &'static str,
}

const MOVING_AI: Legend = Legend {
    weight_of: |symbol| match symbol {
        b'.' | b'G' | b'S' => Some(1),
        b'@' | b'O' | b'T' | b'W' => Some(0),
        _ => None,
    },
    description: "one of . G S @ O T W",
};

const PLAIN: Legend = Legend {
    weight_of: |symbol| match symbol {
        b'.' => Some(1),
        b'1'..=b'9' => Some(symbol - b'0'),
        b'#' => Some(0),
        _ => None,
    },
    description: "`.`, `#` or a weight of 1 to 9",
};

#[derive(Clone, Copy)]
struct Size {
    width: usize,
    height: usize,
}

fn read_moving_ai_header(lines: &mut Lines) -> Result<Size, FileError> {
    let (mut width, mut height) = (None, None);
    while lines.advance()? {
        let side = |name, text| match whole_number(name, text) {
            Ok(side) if (1..=Map::MAX_SIDE as i32).contains(&side) => Ok(Some(side as usize)),
            Ok(_) => {
                Err(lines.error(format_args!("{name} must be 1 to {}, not {text}", Map::MAX_SIDE)))
            }
            Err(cause) => Err(lines.error(cause)),
        };
        let line = lines.text().to_lowercase();
        match (&line.split_whitespace().collect::<Vec<_>>()[..], width.zip(height)) {
            (["type", "octile"], _) => {}
            (["type", other], _) => log::warn!(
                "{}",
                lines.error(format_args!(
                    "the type `{}` is read as `octile`; the diagonal rule says how units move",
                    excerpt(other)
                ))
            ),
            (["width", text], _) => width = side("width", text)?,
            (["height", text], _) => height = side("height", text)?,
            (["map"], Some((width, height))) => {
                return check_size(lines, width, height).map(|()| Size { width, height });
            }
            (["map"], None) => {
                return Err(lines.error("`width` and `height` must come before `map`"));
            }
            _ => {
                let found = excerpt(lines.text());
                return Err(lines.error(format_args!(
                    "expected `type`, `height`, `width` or `map`, not `{found}`"
                )));
            }
        }
    }
    Err(lines.file_error("the file ends before the line `map`"))
}

/// Memory follows the rows that are really there, whatever a header has `declared`.
fn read_rows(
    lines: &mut Lines,
    legend: &Legend,
    further: &[u8],
    declared: Option<Size>,
) -> Result<MapFile, FileError> {
    let mut width = declared.map(|size| size.width);
    let (mut symbols, mut height, mut indent) = (Vec::new(), 0, None);
    let is_known: [bool; 128] = std::array::from_fn(|code| {
        let symbol = code as u8;
        (legend.weight_of)(symbol).is_some()
            || symbol.is_ascii_graphic() && further.contains(&symbol)
    });
    while lines.advance()? {
        if *indent.get_or_insert(lines.indent()) != lines.indent() {
            return Err(lines.error("the row is indented unlike the first, and a space is no cell"));
        }
        let row = lines.text().trim_end();
        let is_unknown = |symbol: char| is_known.get(symbol as usize) != Some(&true);
        if let Some((x, symbol)) = row.chars().enumerate().find(|&(_, symbol)| is_unknown(symbol)) {
            let (column, expected) = (x + 1, legend.description);
            return Err(lines
                .error(format_args!("column {column} holds {symbol:?}, which is not {expected}, and has no weight in a profile")));
        }
        let (length, width) = (row.len(), *width.get_or_insert(row.len()));
        if length != width {
            return Err(lines
                .error(format_args!("the row has {length} cells, but the map is {width} wide")));
        }
        if declared.is_some_and(|size| size.height == height) {
            return Err(
                lines.error(format_args!("there are more rows than the height of {height}"))
            );
        }
        height += 1;
        check_size(lines, width, height)?;
        symbols.extend_from_slice(row.as_bytes());
    }
    if let Some(Size { height: expected, .. }) = declared.filter(|size| size.height != height) {
        return Err(lines.error(format_args!("the file ends after {height} of {expected} rows")));
    }
    let width = width.ok_or_else(|| lines.file_error("the file is empty"))?;
    let map =
        Map::new(width as u32, height as u32, &symbols).map_err(|error| lines.file_error(error))?;
    let weight = |Terrain(symbol)| Weight::new((legend.weight_of)(symbol).unwrap_or(0));
    Ok(MapFile {
        spelling: Spelling::Characters,
        ..MapFile::new(map, Profile::default().with_weights(weight))
    })
}

//! The tiles of a layer, in any encoding. They are unpacked as they are used, so that a layer takes
//! no memory, whatever it unpacks to.

use std::io::{BufReader, Read};

use base64::Engine;

use super::element::Element;
use crate::FileError;
use crate::lines::excerpt;

/// The bits above these flip and turn the tile.
pub(super) const TILE_BITS: u32 = 0x0fff_ffff;

/// Calls `visit` with the index and the tile of each of `n_cells` cells that has one.
pub(super) fn for_each_tile(
    layer: &Element,
    n_cells: usize,
    mut visit: impl FnMut(usize, u32) -> Result<(), FileError>,
) -> Result<(), FileError> {
    let data = layer.all("data").next().ok_or_else(|| layer.error("it has no data"))?;
    let mut n_read = 0;
    for number in numbers(data).map_err(|cause| layer.error(cause))? {
        match number.map_err(|cause| layer.error(format_args!("after {n_read} cells, {cause}")))?
            & TILE_BITS
        {
            _ if n_read == n_cells => {
                return Err(layer.error(format_args!("it has more than the map's {n_cells} cells")));
            }
            0 => {}
            tile => visit(n_read, tile)?,
        }
        n_read += 1;
    }
    if n_read == n_cells {
        Ok(())
    } else {
        Err(layer.error(format_args!("it has {n_read} of the map's {n_cells} cells")))
    }
}

type Numbers<'a> = Box<dyn Iterator<Item = Result<u32, String>> + 'a>;

fn numbers(data: &Element) -> Result<Numbers<'_>, String> {
    match data.attribute("encoding").unwrap_or("csv") {
        "csv" => {
            let number = |text: &str| {
                text.trim().parse().map_err(|_| format!("`{}` is no tile", excerpt(text.trim())))
            };
            Ok(Box::new(data.text.trim_end().split_terminator(',').map(number)))
        }
        "base64" => {
            let mut bytes = BufReader::new(unpacked(data)?);
            Ok(Box::new(std::iter::from_fn(move || {
                let mut word = [0; 4];
                match bytes.read_exact(&mut word) {
                    Ok(()) => Some(Ok(u32::from_le_bytes(word))),
                    Err(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => None,
                    Err(error) => Some(Err(damaged(error))),
                }
            })))
        }
        other => Err(format!("the encoding `{}` is unknown", excerpt(other))),
    }
}

fn unpacked(data: &Element) -> Result<Box<dyn Read>, String> {
    let text: String = data.text.split_whitespace().collect();
    let packed =
        std::io::Cursor::new(base64::prelude::BASE64_STANDARD.decode(text).map_err(damaged)?);
    Ok(match data.attribute("compression").unwrap_or_default() {
        "" => Box::new(packed),
        "zlib" => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
        "gzip" => Box::new(flate2::bufread::GzDecoder::new(packed)),
        "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(packed).map_err(damaged)?),
        other => return Err(format!("the compression `{}` is unknown", excerpt(other))),
    })
}

fn damaged(error: impl std::fmt::Display) -> String {
    format!("its data is damaged: {error}")
}

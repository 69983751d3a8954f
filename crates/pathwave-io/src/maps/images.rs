//! Images. A cell's terrain is its grey level.

use std::error::Error;
use std::io::{BufRead, BufReader, Seek};
use std::path::Path;

use image::{ImageDecoder, ImageFormat, ImageReader, Limits};
use pathwave_model::{Map, Profile, Terrain, Weight};

use super::file::MapFile;
use crate::FileError;
use crate::files::{Files, Input, length_of};

/// For what a decoder keeps beside the pixels, such as a compressed colour profile.
const MAX_DECODER_BYTES: u64 = 32 << 20;
/// For a small file that must be unpacked all at once.
const MAX_UNPACKED_BYTES: u64 = 128 << 20;

type Fault = Box<dyn Error>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Settings {
    pub threshold: Option<u8>,
    pub has_weights: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Pixel {
    pub grey: u8,
    pub alpha: u8,
}

pub(super) fn read(
    files: &Files,
    path: &Path,
    Settings { threshold, has_weights }: Settings,
) -> Result<MapFile, FileError> {
    let on_white = |Pixel { grey, alpha }| {
        255 - ((u16::from(255 - grey) * u16::from(alpha) + 127) / 255) as u8
    };
    let threshold = threshold.unwrap_or(if has_weights { 1 } else { 128 });
    let weight = |Terrain(grey)| match () {
        () if grey < threshold => Weight::BLOCKED,
        () if has_weights => Weight::new((255 - grey).saturating_add(1)),
        () => Weight::new(1),
    };
    Ok(MapFile::new(
        read_pixels(files, path, |pixel| Terrain(on_white(pixel)))?,
        Profile::default().with_weights(weight),
    ))
}

/// A map with a cell for each pixel.
pub(super) fn read_pixels(
    files: &Files,
    path: &Path,
    terrain_of: impl Fn(Pixel) -> Terrain,
) -> Result<Map, FileError> {
    let file = &mut BufReader::new(files.open(path)?);
    let mut decode = || match read_png_by_rows(file, &terrain_of)? {
        Some(map) => Ok(map),
        None => read_at_once(file, &terrain_of),
    };
    decode().map_err(|cause: Fault| FileError::new(path, cause))
}

/// `None` for any other format, and for an interlaced PNG.
fn read_png_by_rows(
    file: &mut BufReader<Input>,
    terrain_of: impl Fn(Pixel) -> Terrain,
) -> Result<Option<Map>, Fault> {
    if !file.fill_buf()?.starts_with(b"\x89PNG") {
        return Ok(None);
    }
    let mut decoder =
        png::Decoder::new_with_limits(file, png::Limits { bytes: MAX_DECODER_BYTES as usize });
    decoder.set_transformations(png::Transformations::EXPAND);
    let &png::Info { width, height, interlaced, .. } =
        decoder.read_header_info().map_err(damaged)?;
    Map::check_size(width, height)?;
    if interlaced {
        return Ok(None);
    }
    let (mut rows, mut cells) = (decoder.read_info().map_err(damaged)?, Vec::new());
    let n_channels = rows.output_color_type().0.samples();
    while let Some(row) = rows.next_row().map_err(damaged)? {
        let pixels = row.data().chunks_exact(row.data().len() / width as usize);
        cells.extend(
            pixels.map(|bytes| terrain_of(Pixel::new(bytes, n_channels, u16::from_be_bytes))),
        );
    }
    Ok(Some(Map::new(width, height, &cells)?))
}

fn read_at_once(
    file: &mut BufReader<Input>,
    terrain_of: impl Fn(Pixel) -> Terrain,
) -> Result<Map, Fault> {
    file.rewind()?;
    let (file_bytes, mut limits) = (length_of(file.get_ref())?, Limits::no_limits());
    limits.max_alloc = Some(MAX_DECODER_BYTES);
    let mut reader = ImageReader::new(&mut *file).with_guessed_format()?;
    reader.limits(limits);
    let format = reader.format().ok_or("this is no PNG, PGM or BMP image")?;
    let decoder = reader.into_decoder()?;
    let ((width, height), colour) = (decoder.dimensions(), decoder.color_type());
    Map::check_size(width, height)?;
    if decoder.total_bytes() > MAX_UNPACKED_BYTES.max(3 * file_bytes) {
        return Err(format!(
            "the image would unpack to over {} MiB; save it as a PNG without interlacing",
            MAX_UNPACKED_BYTES >> 20
        )
        .into());
    }
    let mut bytes = vec![0; decoder.total_bytes() as usize];
    decoder.read_image(&mut bytes).map_err(damaged)?;
    if format == ImageFormat::Pnm && has_more_than_comments(file) {
        return Err(
            format!("there is more than the {width} x {height} pixels of the header").into()
        );
    }
    let pixel = |bytes| Pixel::new(bytes, colour.channel_count().into(), u16::from_ne_bytes);
    let mut pixels = bytes.chunks_exact(colour.bytes_per_pixel().into()).map(pixel);
    Ok(Map::from_fn(width, height, |_| pixels.next().map_or(Terrain::WALL, &terrain_of))?)
}

fn has_more_than_comments(rest: impl BufRead) -> bool {
    let mut is_in_comment = false;
    rest.bytes().map_while(Result::ok).any(|byte| {
        is_in_comment = byte == b'#' || is_in_comment && byte != b'\n';
        !is_in_comment && !byte.is_ascii_whitespace()
    })
}

fn damaged(error: impl Error) -> String {
    format!("the image is cut short or damaged: {error}")
}

impl Pixel {
    fn new(bytes: &[u8], n_channels: usize, wide: fn([u8; 2]) -> u16) -> Self {
        let channel = |ix: usize| match bytes.len() == n_channels {
            true => 257 * u32::from(bytes[ix]),
            false => wide([bytes[2 * ix], bytes[2 * ix + 1]]).into(),
        };
        // The luma of Rec. 601.
        let grey = if n_channels < 3 {
            channel(0)
        } else {
            (299 * channel(0) + 587 * channel(1) + 114 * channel(2)) / 1000
        };
        let alpha = if n_channels.is_multiple_of(2) { channel(n_channels - 1) } else { 0xffff };
        let [grey, alpha] = [grey, alpha].map(|level| ((level + 128) / 257) as u8);
        Self { grey, alpha }
    }
}

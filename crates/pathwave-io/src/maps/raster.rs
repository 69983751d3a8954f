//! Images. A cell's terrain is its grey level.

use std::error::Error;
use std::io::BufReader;
use std::path::Path;

use image::{ImageDecoder, ImageReader, Limits};
use pathwave_model::{Map, Profile, Terrain, Weight};

use super::MapFile;
use crate::FileError;
use crate::lines::open;

/// For what a decoder keeps beside the pixels, such as a compressed colour profile.
const MAX_DECODER_BYTES: u64 = 32 << 20;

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
        read_pixels(path, |pixel| Terrain(on_white(pixel)))?,
        Profile::default().with_weights(weight),
    ))
}

/// A map with a cell for each pixel.
pub(super) fn read_pixels(
    path: &Path,
    terrain_of: impl Fn(Pixel) -> Terrain,
) -> Result<Map, FileError> {
    let mut reader = ImageReader::new(BufReader::new(open(path)?));
    let mut limits = Limits::no_limits();
    limits.max_alloc = Some(MAX_DECODER_BYTES);
    reader.limits(limits);
    let decode = || -> Result<Map, Box<dyn Error>> {
        let reader = reader.with_guessed_format()?;
        reader.format().ok_or("this is no PNG, PGM or BMP image")?;
        let decoder = reader.into_decoder()?;
        let ((width, height), colour) = (decoder.dimensions(), decoder.color_type());
        Map::check_size(width, height)?;
        // Zeroed memory is not taken from the system until it is written, so a false size costs nothing.
        let bytes = bytemuck::try_zeroed_vec(decoder.total_bytes() as usize);
        let mut bytes = bytes.map_err(|()| "there is not enough memory to unpack the image")?;
        decoder
            .read_image(&mut bytes)
            .map_err(|error| format!("the image is cut short or damaged: {error}"))?;
        let (pixel_bytes, n_channels) =
            (colour.bytes_per_pixel().into(), colour.channel_count().into());
        let mut pixels =
            bytes.chunks_exact(pixel_bytes).map(|bytes| terrain_of(Pixel::new(bytes, n_channels)));
        Ok(Map::from_fn(width, height, |_| pixels.next().unwrap_or(Terrain::WALL))?)
    };
    decode().map_err(|cause| FileError::new(path, cause))
}

impl Pixel {
    fn new(bytes: &[u8], n_channels: usize) -> Self {
        let channel = |ix: usize| match bytes.len() == n_channels {
            true => 257 * u32::from(bytes[ix]),
            false => u16::from_ne_bytes([bytes[2 * ix], bytes[2 * ix + 1]]).into(),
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

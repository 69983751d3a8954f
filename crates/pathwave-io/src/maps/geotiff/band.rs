//! The numbers of one image in a TIFF file, from its chunks: strips or tiles.

use std::error::Error;

use pathwave_model::Map;
use tiff::TiffResult;
use tiff::decoder::{ChunkType, DecodingResult};
use tiff::tags::Tag;

use super::source::Tiff;

/// The values of `SampleFormat`.
const UNSIGNED: u16 = 1;
const SIGNED: u16 = 2;
const FLOAT: u16 = 3;
const BLACK_IS_ZERO: u16 = 1;
pub(super) const ONE_BAND: &str =
    "a map has one weight for each cell; take one out, as `gdal_translate -b 1` does";

pub(super) type Fault = Box<dyn Error>;

/// Hands each row to `take`, from the top. Only one row of chunks is in memory at a time.
pub(super) fn read_band(
    tiff: &mut Tiff,
    mut take: impl FnMut(&[f64]) -> Result<(), String>,
) -> Result<(), Fault> {
    let n_bits = check_samples(tiff)?;
    let ((width, height), (chunk_width, chunk_height)) =
        (tiff.dimensions()?, tiff.chunk_dimensions());
    if chunk_width > Map::MAX_SIDE {
        return Err(
            format!("tiles of {chunk_width} x {chunk_height} are wider than any map").into()
        );
    }
    let lengths = tiff.get_tag_u64_vec(match tiff.get_chunk_type() {
        ChunkType::Strip => Tag::StripByteCounts,
        ChunkType::Tile => Tag::TileByteCounts,
    })?;
    let (n_across, mut row) = (width.div_ceil(chunk_width), Vec::new());
    let row_bytes = (chunk_width as usize * n_bits).div_ceil(8);
    for first_ix in (0..height.div_ceil(chunk_height)).map(|n_above| n_above * n_across) {
        let mut chunks = Vec::new();
        for ix in first_ix..first_ix + n_across {
            // A sparse file leaves out the chunks that have no data.
            let is_stored = lengths.get(ix as usize) != Some(&0);
            let samples = is_stored.then(|| read_chunk(tiff, ix, row_bytes)).transpose()?;
            let width = tiff.chunk_data_dimensions(ix).0 as usize;
            chunks.push(Chunk { samples, width, row_bytes, n_bits });
        }
        for y in 0..tiff.chunk_data_dimensions(first_ix).1 as usize {
            row.clear();
            chunks.iter().for_each(|chunk| chunk.append_row(y, &mut row));
            take(&row)?;
        }
    }
    Ok(())
}

/// With the padding of a tile at the right edge. To leave that out the decoder would go row by row,
/// and then it fails on sound LZW data: <https://github.com/image-rs/image-tiff/issues/395>.
fn read_chunk(tiff: &mut Tiff, ix: u32, row_bytes: usize) -> TiffResult<DecodingResult> {
    let mut samples = DecodingResult::U8(Vec::new());
    tiff.read_chunk_to_buffer(&mut samples, ix, row_bytes).map(|()| samples)
}

/// Refuses what the decoder would misread, and returns the bits of a sample.
fn check_samples(tiff: &mut Tiff) -> Result<usize, Fault> {
    let mut value = |tag| {
        let values = tiff.find_tag_unsigned_vec::<u16>(tag)?;
        Ok::<_, Fault>(values.and_then(|it| it.first().copied()).unwrap_or(1))
    };
    if let n_bands @ 2.. = value(Tag::SamplesPerPixel)? {
        return Err(format!("the file has {n_bands} bands, but {ONE_BAND}").into());
    }
    if value(Tag::FillOrder)? != 1 || value(Tag::PhotometricInterpretation)? != BLACK_IS_ZERO {
        return Err(
            "the order of bits or the meaning of samples is an unusual one; save it anew".into()
        );
    }
    match (value(Tag::SampleFormat)?, value(Tag::BitsPerSample)?) {
        (UNSIGNED, n_bits @ (1 | 2 | 4))
        | (UNSIGNED | SIGNED, n_bits @ (8 | 16 | 32 | 64))
        | (FLOAT, n_bits @ (16 | 32 | 64)) => Ok(n_bits.into()),
        (UNSIGNED | SIGNED | FLOAT, n_bits) => {
            Err(format!("samples of {n_bits} bits cannot be read; save them with 16, 32 or 64")
                .into())
        }
        _ => Err("the samples must be integers or real numbers".into()),
    }
}

struct Chunk {
    samples: Option<DecodingResult>,
    /// The samples of a row that are no padding.
    width: usize,
    row_bytes: usize,
    n_bits: usize,
}

impl Chunk {
    fn append_row(&self, y: usize, row: &mut Vec<f64>) {
        let Self { width, row_bytes, n_bits, .. } = *self;
        let first = y * (8 * row_bytes / n_bits);
        let span = first..first + width;
        match &self.samples {
            None => row.extend(span.map(|_| f64::NAN)),
            Some(DecodingResult::U8(all)) if n_bits < 8 => {
                // Each row begins on a byte, and the first sample has the high bits.
                let bytes = &all[y * row_bytes..];
                let sample = |bit: usize| (bytes[bit / 8] << (bit % 8)) >> (8 - n_bits);
                row.extend((0..width).map(|x| f64::from(sample(x * n_bits))));
            }
            Some(DecodingResult::U8(all)) => append(&all[span], row),
            Some(DecodingResult::U16(all)) => append(&all[span], row),
            Some(DecodingResult::U32(all)) => append(&all[span], row),
            Some(DecodingResult::U64(all)) => row.extend(all[span].iter().map(|&it| it as f64)),
            Some(DecodingResult::I8(all)) => append(&all[span], row),
            Some(DecodingResult::I16(all)) => append(&all[span], row),
            Some(DecodingResult::I32(all)) => append(&all[span], row),
            Some(DecodingResult::I64(all)) => row.extend(all[span].iter().map(|&it| it as f64)),
            Some(DecodingResult::F16(all)) => append(&all[span], row),
            Some(DecodingResult::F32(all)) => append(&all[span], row),
            Some(DecodingResult::F64(all)) => append(&all[span], row),
        }
    }
}

fn append<T: Copy + Into<f64>>(samples: &[T], row: &mut Vec<f64>) {
    row.extend(samples.iter().map(|&it| it.into()));
}

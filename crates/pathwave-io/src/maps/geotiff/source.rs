//! Shows every image to the decoder as plain grey, so that it returns the numbers as they are stored.
//!
//! A GIS does not care how a band would be drawn. The `tiff` crate does: it inverts one whose 0 is
//! white, and refuses a mask or one with a palette, as maps of land cover have.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use tiff::TiffResult;
use tiff::decoder::{Decoder, Limits};
use tiff::tags::{ByteOrder, Tag};

use crate::files::Input;

/// A whole map of 64-bit numbers may be one strip.
const MAX_CHUNK_BYTES: usize = 8 * pathwave_model::Map::MAX_CELLS;
const BIG_TIFF_VERSION: u16 = 43;
const SHORT_TYPE: u16 = 3;
const BLACK_IS_ZERO: u16 = 1;

pub(super) type Tiff = Decoder<BufReader<Patched>>;

/// A file in which one number reads differently.
pub(super) struct Patched {
    file: Input,
    /// The offset and the bytes.
    patch: Option<(u64, [u8; 2])>,
}

pub(super) fn open(file: Input) -> TiffResult<Tiff> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = MAX_CHUNK_BYTES;
    // The packed bytes are streamed.
    limits.intermediate_buffer_size = usize::MAX;
    Ok(Decoder::new(BufReader::new(Patched { file, patch: None }))?.with_limits(limits))
}

/// Goes to the image with this index.
pub(super) fn select(tiff: &mut Tiff, ix: usize) -> TiffResult<()> {
    tiff.seek_to_image(ix)?;
    let grey = match tiff.byte_order() {
        ByteOrder::LittleEndian => BLACK_IS_ZERO.to_le_bytes(),
        ByteOrder::BigEndian => BLACK_IS_ZERO.to_be_bytes(),
    };
    let patch = find_interpretation(tiff)?.map(|offset| (offset, grey));
    tiff.inner().get_mut().patch = patch;
    tiff.seek_to_image(ix)
}

/// The offset of the present image's `PhotometricInterpretation`.
fn find_interpretation(tiff: &mut Tiff) -> io::Result<Option<u64>> {
    let Some(directory) = tiff.ifd_pointer() else { return Ok(None) };
    tiff.goto_offset(2)?;
    let is_big = tiff.read_short()? == BIG_TIFF_VERSION;
    tiff.goto_offset_u64(directory.0)?;
    let n_entries = if is_big { tiff.read_long8()? } else { tiff.read_short()?.into() };
    for _ in 0..n_entries {
        let (tag, kind, _count) = (tiff.read_short()?, tiff.read_short()?, tiff.read_ifd_offset()?);
        if (tag, kind) == (Tag::PhotometricInterpretation.to_u16(), SHORT_TYPE) {
            return tiff.inner().stream_position().map(Some);
        }
        tiff.read_ifd_offset()?;
    }
    Ok(None)
}

impl Read for Patched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (start, length) = (self.file.stream_position()?, self.file.read(buffer)?);
        for (offset, byte) in self.patch.into_iter().flat_map(|(first, bytes)| (first..).zip(bytes))
        {
            if let Some(ix) = offset.checked_sub(start).filter(|&ix| ix < length as u64) {
                buffer[ix as usize] = byte;
            }
        }
        Ok(length)
    }
}

impl Seek for Patched {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

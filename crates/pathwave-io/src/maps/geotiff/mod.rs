//! GeoTIFF files of one band.

mod band;
mod source;

use std::path::Path;

use pathwave_model::Map;
use tiff::TiffError;
use tiff::tags::Tag;

use super::file::MapFile;
use super::weights::{Settings, Weights};
use crate::FileError;
use crate::files::Files;
use crate::geo_tags::GeoTags;
use crate::georeference::{Georeference, Reference};
use crate::lines::excerpt;
use crate::numbers::any_number;
use band::{Fault, ONE_BAND, read_band};
use source::Tiff;

const GDAL_METADATA: Tag = Tag::Unknown(42_112);
/// The bits of `NewSubfileType`.
const IS_OVERVIEW: u32 = 1;
const IS_MASK: u32 = 4;
/// Far more than all the overviews and their masks.
const MAX_IMAGES: usize = 256;

pub(super) fn read(files: &Files, path: &Path, settings: Settings) -> Result<MapFile, FileError> {
    let explain = |fault: Fault| match fault.downcast_ref() {
        Some(TiffError::UnsupportedError(cause)) => FileError::new(
            path,
            format_args!("{cause}; save it with deflate, LZW, zstd or no compression"),
        ),
        Some(cause) => FileError::new(
            path,
            format_args!("this is no TIFF file, or it is cut short or damaged: {cause}"),
        ),
        None => FileError::new(path, fault),
    };
    let tiff = &mut source::open(files.open(path)?).map_err(|error| explain(error.into()))?;
    let Raster { weights, width, height, tags } =
        read_raster(path, tiff, settings).map_err(explain)?;
    let world_file = path.with_extension("tfw");
    if tags.lattice(height).is_none() && files.has(&world_file) {
        let cause = "a world file is not read; `gdal_translate` puts the position into a GeoTIFF";
        log::warn!("{}", FileError::new(&world_file, cause));
    }
    let georeference = Georeference::new(tags.lattice(height), Reference::Tags(tags));
    Ok(weights.into_file(path, width, height)?.located(path, georeference))
}

struct Raster {
    weights: Weights,
    width: u32,
    height: u32,
    tags: GeoTags,
}

fn read_raster(path: &Path, tiff: &mut Tiff, settings: Settings) -> Result<Raster, Fault> {
    let (width, height) = tiff.dimensions()?;
    Map::check_size(width, height)?;
    let tags = GeoTags::read(tiff)?;
    let mut weights = Weights::new(settings).with_no_data(no_data(tiff)?);
    let metadata = tiff.get_tag_ascii_string(GDAL_METADATA).unwrap_or_default();
    if is_scaled(&metadata) {
        let cause = "the band's scale and offset are not applied; `gdal_translate -unscale -ot Float32` does that";
        log::warn!("{}", FileError::new(path, cause));
    }

    let mut has_data = Vec::new();
    if let Some(mask_ix) = find_mask(tiff)? {
        source::select(tiff, mask_ix)?;
        if tiff.dimensions()? != (width, height) {
            return Err("the mask does not have the size of the raster".into());
        }
        read_band(tiff, |row| {
            has_data.extend(row.iter().map(|&level| level > 0.0));
            Ok(())
        })?;
    }
    source::select(tiff, 0)?;
    read_band(tiff, |row| {
        let first = weights.len();
        for (x, &number) in row.iter().enumerate() {
            let is_masked = has_data.get(first + x) == Some(&false);
            weights
                .push(if is_masked { f64::NAN } else { number })
                .map_err(|cause| format!("at cell {x},{}: {cause}", first / row.len()))?;
        }
        Ok(())
    })?;
    Ok(Raster { weights, width, height, tags })
}

fn no_data(tiff: &mut Tiff) -> Result<Option<f64>, Fault> {
    let text = tiff.find_tag(Tag::GdalNodata)?.map(|it| it.into_string()).transpose()?;
    let parse = |text: &str| {
        any_number(text)
            .ok_or_else(|| format!("the no-data value `{}` is no number", excerpt(text)))
    };
    Ok(text.as_deref().map(str::trim).filter(|it| !it.is_empty()).map(parse).transpose()?)
}

/// Whether GDAL's metadata says that the numbers stand for others.
fn is_scaled(metadata: &str) -> bool {
    [(r#"role="scale">"#, 1.0), (r#"role="offset">"#, 0.0)].into_iter().any(|(start, neutral)| {
        let value = metadata.split_once(start).and_then(|(_, rest)| rest.split('<').next());
        value.is_some_and(|it| any_number(it.trim()) != Some(neutral))
    })
}

/// The index of the image that tells which cells have data. Of the others, only overviews may follow the first.
fn find_mask(tiff: &mut Tiff) -> Result<Option<usize>, Fault> {
    let (mut pointer, mut mask_ix) = (tiff.ifd_pointer(), None);
    for ix in 0..MAX_IMAGES {
        let Some(here) = pointer else { return Ok(mask_ix) };
        let directory = tiff.read_directory(here)?;
        let kind = tiff.read_directory_tags(&directory).find_tag_unsigned(Tag::NewSubfileType)?;
        match kind.unwrap_or(0_u32) & (IS_OVERVIEW | IS_MASK) {
            _ if ix == 0 => {}
            0 => break,
            IS_MASK => mask_ix = Some(ix),
            _ => {}
        }
        pointer = directory.next();
    }
    Err(format!("the file holds several images, but {ONE_BAND}").into())
}

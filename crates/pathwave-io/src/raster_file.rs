//! One plane of a field as a raster for a GIS.

use std::io::{self, Cursor, Write};
use std::path::Path;

use pathwave_model::FieldGrid;
use tiff::TiffResult;
use tiff::encoder::colortype::{ColorType, Gray64Float, GrayI32};
use tiff::encoder::{TiffEncoder, TiffValue};
use tiff::tags::Tag;

use crate::field_file::Number;
use crate::files::Files;
use crate::geo_tags::GeoTags;
use crate::georeference::{MAX_PROJECTION_BYTES, Reference};
use crate::lattice::Lattice;
use crate::lines::{extension, read_text};
use crate::output::write_whole;
use crate::picture::cells;
use crate::{FileError, Georeference, Plane, write_field};

/// For a number that is not finite. The planes of whole numbers have −1 where nothing is reached.
const NO_DATA: f64 = -9999.0;

impl Georeference {
    /// Like [`write_field`], but a `path` that ends in `.asc`, `.tif` or `.tiff` gets a raster in
    /// this place, where unreached cells have no data.
    ///
    /// The coordinate system is kept if the format is that of the input. For `.asc` it goes into a
    /// `.prj` file of the same name.
    ///
    /// # Errors
    /// As for [`check_format`](Self::check_format), or if a file cannot be written.
    pub fn write_field(
        &self,
        path: impl AsRef<Path>,
        field: &FieldGrid,
        plane: Plane<'_>,
    ) -> Result<(), FileError> {
        let path = path.as_ref();
        match extension(path).as_str() {
            "asc" => self.write_esri(path, field, plane),
            "tif" | "tiff" => self.write_geotiff(path, field, plane),
            _ => write_field(path, field, plane),
        }
    }

    /// Checks, before the work on a field, that the format of `path` can describe this place.
    ///
    /// # Errors
    /// For `.asc`, if north is not up.
    pub fn check_format(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let path = path.as_ref();
        if extension(path) == "asc" && self.lattice.is_some_and(|it| !it.is_north_up()) {
            let cause =
                "an ESRI ASCII grid has north up, and this map is turned or flipped; write a .tif";
            return Err(FileError::new(path, cause));
        }
        Ok(())
    }

    fn write_esri(
        &self,
        path: &Path,
        field: &FieldGrid,
        plane: Plane<'_>,
    ) -> Result<(), FileError> {
        self.check_format(path)?;
        write_whole(path, |out| {
            write_esri_header(out, field, self.lattice)?;
            // With a decimal point in every number, no reader takes the grid for one of integers.
            match plane {
                Plane::Numbers(_) => writeln!(out, "NODATA_value {NO_DATA:?}"),
                Plane::Direction | Plane::Goal => writeln!(out, "NODATA_value -1"),
            }?;
            for cell in cells(field.width(), field.height()) {
                let end = if cell.x == field.width() as i32 - 1 { '\n' } else { ' ' };
                match plane.at(field, cell) {
                    Number::Real(number) => write!(out, "{:?}{end}", or_no_data(number)),
                    Number::Whole(number) => write!(out, "{number}{end}"),
                }?;
            }
            Ok(())
        })?;
        let projection = path.with_extension("prj");
        match &self.reference {
            Reference::Projection(text) if path.is_file() => write_projection(path, text)?,
            _ if projection.is_file() => {
                let cause = "this is not from the map, but a GIS will apply it to the new grid";
                log::warn!("{}", FileError::new(&projection, cause));
            }
            Reference::Tags(tags) if tags.is_geographic().is_some() => warn_of_lost_system(path),
            _ => {}
        }
        Ok(())
    }

    fn write_geotiff(
        &self,
        path: &Path,
        field: &FieldGrid,
        plane: Plane<'_>,
    ) -> Result<(), FileError> {
        let tags = match &self.reference {
            Reference::Tags(tags) => Some(tags.clone()),
            Reference::Projection(_) | Reference::Unknown => self.lattice.map(GeoTags::of),
        };
        let numbers =
            cells(field.width(), field.height()).map(|cell| match plane.at(field, cell) {
                Number::Real(number) => or_no_data(number),
                Number::Whole(number) => number.into(),
            });
        write_whole(path, |out| {
            let bytes = match plane {
                Plane::Numbers(_) => encode::<Gray64Float>(field, tags, NO_DATA, numbers),
                Plane::Direction | Plane::Goal => {
                    encode::<GrayI32>(field, tags, -1.0, numbers.map(|it| it as i32))
                }
            };
            Ok(out.write_all(&bytes?)?)
        })?;
        if matches!(self.reference, Reference::Projection(_)) {
            warn_of_lost_system(path);
        }
        Ok(())
    }
}

/// A `.prj` file that says the same already is left alone, since it may be the input's.
fn write_projection(grid: &Path, text: &str) -> Result<(), FileError> {
    let path = grid.with_extension("prj");
    if path.is_file()
        && read_text(&Files::OnDisk, &path, MAX_PROJECTION_BYTES).is_ok_and(|old| old == text)
    {
        return Ok(());
    }
    write_whole(&path, |out| Ok(out.write_all(text.as_bytes())?))
}

fn or_no_data(number: f64) -> f64 {
    if number.is_finite() { number } else { NO_DATA }
}

fn warn_of_lost_system(path: &Path) {
    let cause =
        "it has the map's position but no coordinate system, which only the map's own format keeps";
    log::warn!("{}", FileError::new(path, cause));
}

/// All but the value for no data. A map that lies nowhere gets cells of side 1 from the origin.
fn write_esri_header(
    out: &mut impl Write,
    field: &FieldGrid,
    lattice: Option<Lattice>,
) -> io::Result<()> {
    let ([x, y], dx, dy) =
        lattice.map_or(([0.0; 2], 1.0, 1.0), |it| (it.corner, it.column[0], -it.row[1]));
    writeln!(out, "ncols {}\nnrows {}", field.width(), field.height())?;
    writeln!(out, "xllcorner {x}\nyllcorner {y}")?;
    // Few programs know `dx` and `dy`, so they are not used for a difference in the last digits.
    if (dx - dy).abs() <= 1e-9 * dx {
        writeln!(out, "cellsize {dx}")
    } else {
        writeln!(out, "dx {dx}\ndy {dy}")
    }
}

/// In memory, because the encoder seeks and the output may be a pipe.
fn encode<C: ColorType>(
    field: &FieldGrid,
    tags: Option<GeoTags>,
    no_data: f64,
    mut samples: impl Iterator<Item = C::Inner>,
) -> TiffResult<Vec<u8>>
where
    [C::Inner]: TiffValue,
{
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes)?;
    let mut image = encoder.new_image::<C>(field.width(), field.height())?;
    tags.iter().try_for_each(|tags| tags.write(image.encoder()))?;
    image.encoder().write_tag(Tag::GdalNodata, no_data.to_string().as_str())?;
    while let count @ 1.. = image.next_strip_sample_count() {
        image.write_strip(&Vec::from_iter(samples.by_ref().take(count as usize)))?;
    }
    image.finish()?;
    Ok(bytes.into_inner())
}

//! Where a raster lies, as a GIS sees it.

use pathwave_model::Placement;

use crate::geo_tags::GeoTags;
use crate::lattice::{Lattice, length, plus};

/// For a `.prj` file.
pub(crate) const MAX_PROJECTION_BYTES: u64 = 1 << 16;

/// The position of a raster and its coordinate system, for [writing](Self::write_field) another in
/// the same place.
///
/// Unlike a [`Placement`], it can describe cells that are not square.
#[derive(Clone, Debug, PartialEq)]
pub struct Georeference {
    /// `None` for a TIFF file that has only control points, or nothing at all.
    pub(crate) lattice: Option<Lattice>,
    pub(crate) reference: Reference,
}

/// The coordinate system, in the input's own words.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Reference {
    Unknown,
    /// The text of a `.prj` file.
    Projection(String),
    Tags(GeoTags),
}

impl Georeference {
    pub(crate) fn new(lattice: Option<Lattice>, reference: Reference) -> Self {
        Self { lattice, reference }
    }

    /// For a map of `map_height` rows that lies at `placement`, in no named coordinate system.
    pub fn from_placement(placement: Placement, map_height: u32) -> Self {
        let placement = placement.for_unit(&Default::default());
        let last = map_height.saturating_sub(1) as i32;
        let centre = placement.position_of_f64((0, last));
        // Only the direction is taken from the difference, whose length is not exact.
        let step_to = |cell: (i32, i32)| {
            let step = plus(placement.position_of_f64(cell), -1.0, centre);
            step.map(|it| it / length(step) * placement.cell_size())
        };
        let (column, row) = (step_to((1, last)), step_to((0, last + 1)));
        let corner = plus(plus(centre, -0.5, column), 0.5, row);
        Self::new(Some(Lattice { corner, column, row, n_rows: map_height }), Reference::Unknown)
    }

    /// Why distances on the grid may not be those on the ground, if there is a reason.
    pub(crate) fn distortion(&self, n_columns: u32) -> Option<String> {
        const ADVICE: &str = "every step is costed as if cells were square. Project the raster to square cells for true distances";
        let lattice = self.lattice?;
        let is_in_degrees = match &self.reference {
            Reference::Unknown => None,
            Reference::Projection(text) => Some(is_geographic(text)),
            Reference::Tags(tags) => tags.is_geographic(),
        };
        let fault = if is_in_degrees == Some(true) {
            "the cells are in degrees, so they are not square on the ground".into()
        } else if lattice.placement().is_none() {
            let (width, height) = (length(lattice.column), length(lattice.row));
            format!("the cells, with sides of {width} and {height}, are not square")
        } else if is_in_degrees.is_none() && lattice.looks_like_degrees(n_columns) {
            "no coordinate system is given, and the cells may be in degrees".into()
        } else {
            return None;
        };
        Some(format!("{fault}; {ADVICE}"))
    }
}

/// In well-known text, or in the older format of ArcInfo.
fn is_geographic(projection: &str) -> bool {
    let text = projection.to_uppercase();
    let has = |word| text.contains(word);
    !has("PROJCS")
        && !has("PROJCRS")
        && ["GEOGCS", "GEOGCRS", "GEODCRS", "GEOGRAPHIC"].into_iter().any(has)
}

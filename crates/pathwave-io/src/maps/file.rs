//! What the reader of each format returns.

use std::path::{Path, PathBuf};

use pathwave_model::{Map, Placement, Profile, Terrain, Weight};

use crate::lattice::Lattice;
use crate::lines::Lines;
use crate::picture::cells;
use crate::{FileError, Georeference};

/// A map, and the profile that gives its terrain the meaning that its format has.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MapFile {
    /// The cells. A terrain is the code of a character, a grey level, an occupancy, a weight or
    /// LDtk's value. A grid with a fraction or a number above 255 has wide weights instead.
    pub map: Map,
    /// The format's own weights, and otherwise the defaults, as changed by any
    /// [profile](crate::MapReader::profile).
    pub profile: Profile,
    /// Where the map lies, if its format says: a ROS map in metres, an infinite Tiled map in tiles,
    /// and a raster with square cells in the units of its coordinate system.
    pub placement: Option<Placement>,
    /// What an ESRI ASCII grid or a GeoTIFF says of its place.
    pub georeference: Option<Georeference>,
    /// The other files that were read: an image, tilesets, templates, a level, a `.prj` or masks.
    pub companions: Vec<PathBuf>,
    pub(crate) spelling: Spelling,
    /// Whether some walls stand for missing data.
    pub(crate) has_no_data: bool,
}

/// How a profile names the terrains of a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spelling {
    Characters,
    Numbers,
    /// Numbers, and `unknown`.
    Occupancies,
}

impl MapFile {
    pub(super) fn new(map: Map, profile: Profile) -> Self {
        Self {
            map,
            profile,
            placement: None,
            georeference: None,
            companions: Vec::new(),
            spelling: Spelling::Numbers,
            has_no_data: false,
        }
    }

    /// The same map with a weight in each cell, and 0 for a wall, so that any profile serves it.
    #[must_use]
    pub fn into_weights(mut self) -> Self {
        self.apply_weights();
        self
    }

    /// Replaces each terrain by the weight that the profile gives it.
    pub(super) fn apply_weights(&mut self) {
        let Self { map, profile, spelling, .. } = self;
        if map.scale().is_none() {
            for cell in cells(map.width(), map.height()) {
                let weight = map.terrain(cell).and_then(|kind| profile.weight(kind).factor());
                map.set_terrain(cell, Terrain(weight.map_or(0, u8::from)))
                    .expect("it has terrains");
            }
            *profile = profile.clone().with_weights(|Terrain(kind)| Weight::new(kind));
            *spelling = Spelling::Numbers;
        }
    }

    /// Gives the raster that was read from `path` its place.
    pub(super) fn located(self, path: &Path, georeference: Georeference) -> Self {
        if let Some(cause) = georeference.distortion(self.map.width()) {
            log::warn!("{}", FileError::new(path, cause));
        }
        let placement = georeference.lattice.and_then(Lattice::placement);
        Self { placement, georeference: Some(georeference), ..self }
    }
}

/// For a map that is read row by row.
pub(super) fn check_size(lines: &Lines, width: usize, height: usize) -> Result<(), FileError> {
    Map::check_size(width as u32, height as u32).map_err(|error| lines.error(error))
}

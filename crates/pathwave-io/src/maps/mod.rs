//! Maps, in whichever format their names tell. `docs/formats.md` describes each.

mod characters;
mod csv;
mod esri;
mod file;
mod geotiff;
mod heading;
mod images;
mod ldtk;
mod masks;
mod numpy;
mod ros;
mod separators;
mod tiled;
mod weights;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pathwave_model::{Charge, CostScale, HexLayout, Map, ModelError, Terrain, Weight};

use crate::FileError;
use crate::files::Files;
use crate::lines::extension;
use crate::profile::ProfileFile;
pub use file::MapFile;
pub(crate) use file::Spelling;
pub(crate) use ros::UNKNOWN;

/// Reads a map with the usual settings of a [`MapReader`].
///
/// # Errors
/// As for [`MapReader::read`].
pub fn read_map(path: impl AsRef<Path>) -> Result<MapFile, FileError> {
    MapReader::default().read(path)
}

/// Settings for the formats that leave a choice. One that does not fit the file is an error.
///
/// ```no_run
/// let file = pathwave_io::MapReader::default().collision_layer("Walls").read("town.tmx")?;
/// println!("{} x {}", file.map.width(), file.map.height());
/// # Ok::<(), pathwave_io::FileError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct MapReader {
    files: Files,
    image: images::Settings,
    tiled: tiled::Settings,
    weights: weights::Settings,
    hex: Option<HexLayout>,
    level: Option<String>,
    profile: Option<PathBuf>,
    keep_outs: Vec<PathBuf>,
    speed_masks: Vec<PathBuf>,
}

impl MapReader {
    /// In an image, grey levels below this are walls. The default is 128, or 1 with grey weights.
    pub fn threshold(mut self, level: u8) -> Self {
        self.image.threshold = Some(level);
        self
    }

    /// Whether a pixel's weight is 256 less its grey level, instead of 1.
    pub fn grey_weights(mut self, has_weights: bool) -> Self {
        self.image.has_weights = has_weights;
        self
    }

    /// In a Tiled map, the layer whose tiles are walls. The default is `collision`, if there is one.
    /// In an LDtk level, the integer grid to read.
    pub fn collision_layer(mut self, name: impl Into<String>) -> Self {
        self.tiled.collision_layer = Some(name.into());
        self
    }

    /// In a Tiled map, the property that makes a tile, an object or a layer solid. The default is `collides`.
    pub fn collision_property(mut self, name: impl Into<String>) -> Self {
        self.tiled.collision_property = Some(name.into());
        self
    }

    /// In a Tiled map, the global ids of tiles that are walls.
    pub fn collision_tiles(mut self, ids: impl IntoIterator<Item = RangeInclusive<u32>>) -> Self {
        self.tiled.collision_tiles = ids.into_iter().collect();
        self
    }

    /// Takes the cells for hexagons. A Tiled map says so itself, and must then agree.
    pub fn hexagons(mut self, layout: impl Into<Option<HexLayout>>) -> Self {
        self.hex = layout.into();
        self
    }

    /// In an LDtk project, the level to read, as `Level` or `World/Level`. The default is the first.
    pub fn level(mut self, name: impl Into<String>) -> Self {
        self.level = Some(name.into());
        self
    }

    /// A [profile](crate::read_profile) to apply. A map of characters may then have any that it gives a weight.
    pub fn profile(mut self, path: impl Into<PathBuf>) -> Self {
        self.profile = Some(path.into());
        self
    }

    /// In a Tiled map, the only layers whose tiles' properties count.
    pub fn layers(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.tiled.layers = names.into_iter().map(Into::into).collect();
        self
    }

    /// In a Tiled map, the property that holds a tile's weight. The default is `weight`.
    pub fn weight_property(mut self, name: impl Into<String>) -> Self {
        self.tiled.weight_property = Some(name.into());
        self
    }

    /// In a grid of weights, a value that is a wall, besides any that the file names itself.
    pub fn no_data(mut self, value: f64) -> Self {
        self.weights.no_data = Some(value);
        self
    }

    /// Which weight a step is charged. With [`Charge::Mean`], a map of any format gets wide weights:
    /// those that its profile gives its terrains.
    pub fn charge(mut self, charge: Charge) -> Self {
        self.weights.charge = charge;
        self
    }

    /// For a map of wide weights, the scale. The default is derived from the weights.
    pub fn cost_scale(mut self, scale: CostScale) -> Self {
        self.weights.scale = Some(scale);
        self
    }

    /// For a map of wide weights that will be inflated, derives the scale with
    /// [headroom](pathwave_model::WeightOptions::headroom). A mask does so too.
    pub fn headroom(mut self) -> Self {
        self.weights.has_headroom = true;
        self
    }

    /// Adds a keep-out mask of Nav2, for a map that has a [placement](MapFile::placement). Its occupied cells
    /// are walls, and those partly occupied cost more. The map's terrains become the weights that its
    /// profile gives them.
    pub fn keep_out(mut self, path: impl Into<PathBuf>) -> Self {
        self.keep_outs.push(path.into());
        self.headroom()
    }

    /// Adds a speed mask of Nav2, for a map that has a [placement](MapFile::placement). A value v of 1 to 99
    /// leaves (100 − v)% of [full speed](Map::speed_limit). The map gets wide weights.
    pub fn speed_mask(mut self, path: impl Into<PathBuf>) -> Self {
        self.speed_masks.push(path.into());
        self.headroom()
    }

    /// Takes every file from among these names and contents, and none from the disk. Folders
    /// count only among files of one name, so a map finds its image or tilesets wherever it says they are.
    ///
    /// ```
    /// let reader = pathwave_io::MapReader::default().in_memory([("yard.txt", &b"..#\n...\n"[..])]);
    /// assert_eq!(reader.read("yard.txt")?.map.width(), 3);
    /// # Ok::<(), pathwave_io::FileError>(())
    /// ```
    pub fn in_memory(
        mut self,
        files: impl IntoIterator<Item = (impl Into<PathBuf>, impl Into<Arc<[u8]>>)>,
    ) -> Self {
        let files = files.into_iter().map(|(name, bytes)| (name.into(), bytes.into()));
        self.files = Files::InMemory(files.collect());
        self
    }

    /// Reads a Moving AI `.map`, a `.txt` of characters, a `.png`, `.pgm` or `.bmp` image, a ROS
    /// `.yaml`, a Tiled `.tmx`, `.tmj` or `.json`, an LDtk `.ldtk` or `.ldtkl`, or weights as `.csv`,
    /// `.npy`, an ESRI `.asc` or a GeoTIFF `.tif`.
    ///
    /// # Errors
    /// If a file cannot be read or understood, or the map is beyond the limits of [`Map`].
    pub fn read(&self, path: impl AsRef<Path>) -> Result<MapFile, FileError> {
        let (path, files) = (path.as_ref(), &self.files);
        let profile = self.profile.as_ref().map(|it| ProfileFile::read(files, it)).transpose()?;
        let characters = profile.as_ref().map(ProfileFile::characters).unwrap_or_default();
        let mut file = self.read_cells(path, &characters)?;
        let hex = match (file.map.hex_layout(), self.hex) {
            (Some(own), Some(given)) if own != given => {
                let cause = format!("its hexagons are {}, not {}", own.name(), given.name());
                return Err(FileError::new(path, cause));
            }
            // What a file says of its place is for square cells.
            (None, Some(given)) => {
                (file.placement, file.georeference) = (None, None);
                Some(given)
            }
            (own, _) => own,
        };
        if hex.is_some() && !(self.keep_outs.is_empty() && self.speed_masks.is_empty()) {
            return Err(FileError::new(path, ModelError::NeedsSquares("a mask")));
        }
        if let Some(profile) = profile {
            file.profile = profile.apply(&file)?;
        }
        if file.has_no_data && file.profile.weight(Terrain::WALL) != Weight::BLOCKED {
            let cause = "the profile opens terrain 0, and so the cells without data";
            log::warn!("{}", FileError::new(path, cause));
        }
        self.keep_outs.iter().try_for_each(|mask| masks::keep_out(files, mask, &mut file))?;
        file = self.weights.finish(path, file, !self.speed_masks.is_empty())?;
        self.speed_masks.iter().try_for_each(|mask| masks::limit_speed(files, mask, &mut file))?;
        file.map = hex.into_iter().fold(file.map, Map::with_hexagons);
        Ok(file)
    }

    fn read_cells(&self, path: &Path, characters: &[u8]) -> Result<MapFile, FileError> {
        let refuse = |cause| Err(FileError::new(path, cause));
        let is_for_image = self.image != images::Settings::default();
        let is_for_tiled = self.tiled != tiled::Settings::default();
        let (level, layer) = (self.level.as_deref(), self.tiled.collision_layer.as_deref());
        let is_only_for_tiled = self.tiled
            != tiled::Settings { collision_layer: layer.map(Into::into), ..Default::default() };
        let (files, extension) = (&self.files, extension(path));
        let is_numbers = ["csv", "tsv", "npy", "asc", "tif", "tiff"].contains(&&*extension);
        match extension.as_str() {
            _ if self.weights.no_data.is_some() && !is_numbers => {
                refuse("a no-data value is for grids of weights only: .csv, .npy, .asc and .tif")
            }
            "ldtk" | "ldtkl" if !is_for_image && !is_only_for_tiled => {
                ldtk::read(files, path, level, layer)
            }
            _ if level.is_some() && !extension.starts_with("ldtk") => {
                refuse("levels are for LDtk projects only")
            }
            "png" | "bmp" | "pgm" | "pbm" | "ppm" | "pnm" if !is_for_tiled => {
                images::read(files, path, self.image)
            }
            "tmx" | "tmj" | "json" if !is_for_image => tiled::read(files, path, &self.tiled),
            _ if is_for_image && is_for_tiled => refuse("no map has both grey levels and layers"),
            "tif" | "tiff" if is_for_image => refuse(
                "a TIFF file is read as a grid of weights; a threshold and grey weights are for images only",
            ),
            _ if is_for_image => refuse("a threshold and grey weights are for images only"),
            _ if is_for_tiled => refuse("layers and properties are for Tiled maps only"),
            "map" => characters::read_moving_ai(files, path, characters),
            "txt" => characters::read_plain(files, path, characters),
            "yaml" | "yml" => ros::read(files, path),
            "csv" | "tsv" => csv::read(files, path, self.weights),
            "npy" => numpy::read(files, path, self.weights),
            "asc" => esri::read(files, path, self.weights),
            "tif" | "tiff" => geotiff::read(files, path, self.weights),
            _ => refuse(
                "the name does not tell the map's format: expected .map, .txt, .png, .pgm, .bmp, .yaml, .tmx, .tmj, .json, .ldtk, .csv, .npy, .asc or .tif",
            ),
        }
    }
}

//! Maps, in whichever format their names tell. `docs/formats.md` describes each.

mod characters;
mod file;
mod numpy;
mod raster;
mod ros;
mod tiled;
mod weights;

use std::path::Path;

use crate::FileError;
use crate::lines::extension;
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
    image: raster::Settings,
    tiled: tiled::Settings,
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
    pub fn collision_layer(mut self, name: impl Into<String>) -> Self {
        self.tiled.collision_layer = Some(name.into());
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

    /// Reads a Moving AI `.map`, a `.txt` of characters, a `.png`, `.pgm` or `.bmp` image, a ROS
    /// `.yaml`, a Tiled `.tmx`, `.tmj` or `.json`, or a `.csv` or `.npy` of weights.
    ///
    /// # Errors
    /// If a file cannot be read or understood, or the map is beyond the limits of [`Map`](pathwave_model::Map).
    pub fn read(&self, path: impl AsRef<Path>) -> Result<MapFile, FileError> {
        let (path, refuse) = (path.as_ref(), |cause| Err(FileError::new(path.as_ref(), cause)));
        let is_for_image = self.image != raster::Settings::default();
        let is_for_tiled = self.tiled != tiled::Settings::default();
        match extension(path).as_str() {
            "png" | "bmp" | "pgm" | "pbm" | "ppm" | "pnm" if !is_for_tiled => {
                raster::read(path, self.image)
            }
            "tmx" | "tmj" | "json" if !is_for_image => tiled::read(path, &self.tiled),
            _ if is_for_image && is_for_tiled => refuse("no map has both grey levels and layers"),
            _ if is_for_image => refuse("a threshold and grey weights are for images only"),
            _ if is_for_tiled => refuse("layers and properties are for Tiled maps only"),
            "map" => characters::read_moving_ai(path),
            "txt" => characters::read_plain(path),
            "yaml" | "yml" => ros::read(path),
            "csv" | "tsv" => weights::read_csv(path),
            "npy" => numpy::read(path),
            _ => refuse(
                "the name does not tell the map's format: expected .map, .txt, .png, .pgm, .bmp, .yaml, .tmx, .tmj, .json, .csv or .npy",
            ),
        }
    }
}

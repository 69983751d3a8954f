//! The maps of ROS's map_server, read as Nav2 reads them. A cell's terrain is its occupancy.

use std::cell::Cell;
use std::path::Path;

use pathwave_model::{Placement, Profile, Terrain, Weight};
use serde::Deserialize;

use super::file::{MapFile, Spelling};
use super::images::{Pixel, read_pixels};
use crate::FileError;
use crate::files::Files;
use crate::lines::read_text;

/// ROS's −1.
pub(crate) const UNKNOWN: Terrain = Terrain(255);
pub(super) const OCCUPIED: Terrain = Terrain(100);
/// The level that map savers give to unknown space.
const UNKNOWN_GREY: u8 = 205;
const MAX_YAML_BYTES: u64 = 1 << 14;

#[derive(Debug, Deserialize)]
#[serde(expecting = "a map_server file, with `image`, `resolution` and `origin`")]
struct Description {
    image: String,
    resolution: f64,
    origin: (f64, f64, Yaw),
    occupied_thresh: f32,
    free_thresh: f32,
    #[serde(alias = "Mode", alias = "MODE")]
    mode: Option<String>,
    #[serde(alias = "Negate", alias = "NEGATE")]
    negate: Option<String>,
}

/// Map savers have written `nan` and `-nan`, which to YAML are words.
#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "a yaw in radians")]
enum Yaw {
    Number(f64),
    Word(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mode {
    Trinary,
    Scale,
    Raw,
}

/// What the pixels mean.
#[derive(Clone, Copy, Debug)]
struct Legend {
    mode: Mode,
    is_negated: bool,
    free: f32,
    occupied: f32,
}

pub(super) fn read(files: &Files, path: &Path) -> Result<MapFile, FileError> {
    let text = read_text(files, path, MAX_YAML_BYTES)?;
    let at_key = |key: &str, cause: &str| {
        FileError::at_offset(path, &text, text.find(&format!("{key}:")).unwrap_or(0), cause)
    };
    let description: Description =
        serde_norway::from_str(&text).map_err(|error| match error.location() {
            Some(place) => FileError::at_line(path, place.line() as u64, error),
            None => FileError::new(path, error),
        })?;
    let legend =
        description.check().map_err(|(key, rule)| at_key(key, &format!("{key} must be {rule}")))?;
    let image =
        files.named_in(path, &description.image).map_err(|cause| at_key("image", &cause))?;

    let frees_unknown = Cell::new(false);
    let map = read_pixels(files, &image, |pixel| {
        let occupancy = legend.occupancy(pixel);
        frees_unknown.update(|it| it | (pixel.grey == UNKNOWN_GREY && occupancy == Terrain(0)));
        occupancy
    })?;
    if frees_unknown.get() {
        let cause = "pixels of level 205, the usual grey of unknown space, are read as free; in trinary mode a free_thresh of 0.196 keeps them unknown";
        log::warn!("{}", at_key("free_thresh", cause));
    }
    let [x, y, yaw] = description.pose();
    let placement =
        Placement::new_f64([x, y], description.resolution).with_y_up(map.height()).with_yaw(yaw);
    let weight = |terrain: Terrain| {
        if terrain < OCCUPIED { Weight::new(1 + terrain.0) } else { Weight::BLOCKED }
    };
    let profile = Profile::default().with_weights(weight);
    Ok(MapFile {
        placement: Some(placement),
        companions: vec![image],
        spelling: Spelling::Occupancies,
        ..MapFile::new(map, profile)
    })
}

impl Description {
    /// A yaw that is neither a number nor NaN is infinite here.
    fn pose(&self) -> [f64; 3] {
        let (x, y, ref yaw) = self.origin;
        let yaw = match yaw {
            &Yaw::Number(yaw) => yaw,
            Yaw::Word(word) => word.trim_end_matches("(ind)").parse().unwrap_or(f64::INFINITY),
        };
        [x, y, if yaw.is_nan() { 0.0 } else { yaw }]
    }

    /// Fails with the first key that breaks its rule, and the rule.
    fn check(&self) -> Result<Legend, (&'static str, &'static str)> {
        let mode = match self.mode.as_deref().unwrap_or("trinary").to_lowercase().as_str() {
            "trinary" => Mode::Trinary,
            "scale" => Mode::Scale,
            "raw" => Mode::Raw,
            _ => return Err(("mode", "trinary, scale or raw")),
        };
        let is_negated = match self.negate.as_deref().unwrap_or("0").to_lowercase().as_str() {
            "1" | "1.0" | "true" | "yes" | "on" => true,
            "0" | "0.0" | "false" | "no" | "off" => false,
            _ => return Err(("negate", "0 or 1")),
        };
        let (free, occupied) = (self.free_thresh, self.occupied_thresh);
        match () {
            () if !(1e-9..=1e9).contains(&self.resolution) => {
                Err(("resolution", "above 0, in metres"))
            }
            () if !self.pose().iter().all(|at| at.abs() < 1e15) => {
                Err(("origin", "three finite numbers"))
            }
            () if mode != Mode::Raw && !(0.0..=1.0).contains(&occupied) => {
                Err(("occupied_thresh", "0 to 1"))
            }
            () if mode != Mode::Raw && !(0.0..=occupied).contains(&free) => {
                Err(("free_thresh", "0 to occupied_thresh"))
            }
            () => Ok(Legend { mode, is_negated, free, occupied }),
        }
    }
}

impl Legend {
    /// In single precision, like Nav2, so that a level on a threshold falls on the same side.
    fn occupancy(self, Pixel { grey, alpha }: Pixel) -> Terrain {
        let (shade, Self { free, occupied, .. }) = (f32::from(grey) / 255.0, self);
        let share = if self.is_negated { shade } else { 1.0 - shade };
        match self.mode {
            Mode::Raw if grey <= OCCUPIED.0 => Terrain(grey),
            Mode::Raw => UNKNOWN,
            _ if alpha < u8::MAX => UNKNOWN,
            _ if share <= free => Terrain(0),
            _ if share >= occupied => OCCUPIED,
            Mode::Scale => Terrain(((share - free) / (occupied - free) * 100.0).round() as u8),
            Mode::Trinary => UNKNOWN,
        }
    }
}

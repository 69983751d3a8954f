//! What all grids of numbers share: which numbers are walls, and whether the weights fit a byte.

use std::fmt;
use std::path::Path;

use pathwave_model::{Charge, CostScale, Map, ModelError, Profile, Side, WeightOptions};

use super::file::MapFile;
use crate::FileError;
use crate::lines::excerpt;
use crate::picture::cells;

/// The share of a cost that rounding may change without a warning.
const PROMISED_ERROR: f64 = 0.001;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Settings {
    pub no_data: Option<f64>,
    pub scale: Option<CostScale>,
    pub charge: Charge,
    pub has_headroom: bool,
}

/// The cells of a grid as they are read, row by row. They take a byte each until one needs more.
pub(super) struct Weights {
    cells: Cells,
    settings: Settings,
    no_data: Vec<f64>,
    has_zero: bool,
    has_infinity: bool,
    has_no_data: bool,
}

/// 0 is a wall in both.
enum Cells {
    Bytes(Vec<u8>),
    Wide(Vec<f64>),
}

impl Weights {
    pub fn new(settings: Settings) -> Self {
        Self {
            cells: Cells::Bytes(Vec::new()),
            settings,
            no_data: Vec::from_iter(settings.no_data),
            has_zero: false,
            has_infinity: false,
            has_no_data: false,
        }
    }

    /// Makes a wall of the file's own value for missing data too.
    pub fn with_no_data(mut self, value: Option<f64>) -> Self {
        self.no_data.extend(value);
        self
    }

    /// Adds a cell, unless `number` is neither a weight nor a wall.
    #[inline]
    pub fn push(&mut self, number: f64) -> Result<(), String> {
        self.weight_of(number).map(|weight| self.cells.push(weight))
    }

    /// `number`, or 0 if it is a wall.
    #[inline]
    pub fn weight_of(&mut self, number: f64) -> Result<f64, String> {
        if number.is_nan()
            || self.no_data.iter().any(|&mark| WeightOptions::is_marked(number, mark))
        {
            self.has_no_data = true;
            Ok(0.0)
        } else if number == f64::INFINITY {
            self.has_infinity = true;
            Ok(0.0)
        } else if number < 0.0 {
            Err(negative(number))
        } else {
            self.has_zero |= number == 0.0;
            Ok(number)
        }
    }

    pub fn len(&self) -> usize {
        match &self.cells {
            Cells::Bytes(cells) => cells.len(),
            Cells::Wide(cells) => cells.len(),
        }
    }

    pub fn get(&self, ix: usize) -> f64 {
        match &self.cells {
            Cells::Bytes(cells) => cells[ix].into(),
            Cells::Wide(cells) => cells[ix],
        }
    }

    pub fn is_wide(&self) -> bool {
        matches!(self.cells, Cells::Wide(_))
    }

    /// Replaces the cells by `count` others, which `weight_at` makes of the present ones.
    pub fn rearrange(&mut self, count: usize, weight_at: impl Fn(&Self, usize) -> f64) {
        let mut cells = Cells::Bytes(Vec::new());
        (0..count).for_each(|ix| cells.push(weight_at(self, ix)));
        self.cells = cells;
    }

    pub fn into_file(self, path: &Path, width: u32, height: u32) -> Result<MapFile, FileError> {
        let map = match &self.cells {
            Cells::Bytes(cells) => Map::new(width, height, cells),
            Cells::Wide(cells) => self.settings.wide_map(width, height, cells),
        };
        let map = map.map_err(|error| FileError::new(path, error))?;
        if self.has_zero && (self.has_infinity || self.has_no_data) {
            let others = if self.has_infinity { "infinity" } else { "no data" };
            let cause = format!(
                "cells of 0 are walls, like those of {others}; if they are free to cross, give them a small weight"
            );
            log::warn!("{}", FileError::new(path, cause));
        }
        Ok(MapFile { has_no_data: self.has_no_data, ..MapFile::new(map, Profile::default()) })
    }
}

impl Cells {
    #[inline]
    fn push(&mut self, weight: f64) {
        match self {
            Self::Wide(cells) => cells.push(weight),
            Self::Bytes(cells) if f64::from(weight as u8) == weight => cells.push(weight as u8),
            Self::Bytes(cells) => {
                *self = Self::Wide(cells.iter().map(|&it| it.into()).chain([weight]).collect());
            }
        }
    }
}

#[cold]
fn negative(number: f64) -> String {
    let number = if number.fract() == 0.0 && number > -1e16 {
        number.to_string()
    } else {
        format!("{number:?}")
    };
    format!("a weight must not be negative; if {number} marks missing data, give --nodata={number}")
}

pub(super) fn no_weight(found: &str) -> String {
    let hint = if matches!(found, "" | "NA") { "; save missing values as `nan`" } else { "" };
    format!("a weight must be a number, or 0 for a wall, not `{}`{hint}", excerpt(found))
}

impl Settings {
    fn wide_map<T: Copy + Into<f64>>(
        self,
        width: u32,
        height: u32,
        weights: &[T],
    ) -> Result<Map, ModelError> {
        let options = WeightOptions::default().scale(self.scale).charge(self.charge);
        Map::from_weights_with(width, height, weights, options.headroom(self.has_headroom))
    }

    /// Gives a map of any format the weights that the settings need, once it has its profile. Speed
    /// limits need wide ones.
    pub fn finish(
        self,
        path: &Path,
        mut file: MapFile,
        is_slowed: bool,
    ) -> Result<MapFile, FileError> {
        let note = |cause: &dyn fmt::Display| FileError::new(path, cause);
        if file.map.scale().is_none() && (is_slowed || self.charge != Charge::Entered) {
            file.apply_weights();
            file.map = self.widen(&file.map).map_err(|error| note(&error))?;
        }
        if self.scale.is_some() && file.map.scale().is_none() {
            return Err(note(
                &"a cost scale is for wide weights, and this map has no fraction and no number above 255",
            ));
        }
        if file.map.rounding_error() > PROMISED_ERROR {
            log::warn!("{}", note(&self.coarse_rounding(&file.map)));
        }
        Ok(file)
    }

    /// The terrains of `map`, as wide weights.
    fn widen(self, map: &Map) -> Result<Map, ModelError> {
        let cells = cells(map.width(), map.height());
        let weights = Vec::from_iter(cells.clone().filter_map(|cell| Some(map.terrain(cell)?.0)));
        let mut wide = self.wide_map(map.width(), map.height(), &weights)?;
        for cell in cells {
            for side in [Side::East, Side::South, Side::West, Side::North] {
                if map.is_closed(cell, side) {
                    wide.close_move(cell, side)?;
                }
            }
        }
        Ok(wide)
    }

    fn coarse_rounding(self, map: &Map) -> String {
        let percent = (map.rounding_error() * 1e4).ceil() / 100.0;
        let percent = if percent < 1e6 { percent.to_string() } else { format!("{percent:.1e}") };
        let (why, hint) = match self.scale {
            Some(_) => ("the cost scale is coarse for the least weight", ""),
            None => (
                "the weights are far apart for costs of 32 bits",
                ". If the greatest weight marks missing data, name it with --nodata",
            ),
        };
        format!(
            "{why}, so a cost may be off by up to {percent}%, and a path may cost about twice that share more than the cheapest{hint}"
        )
    }
}

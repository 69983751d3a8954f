//! Maps, and their edits.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytemuck::CheckedBitPattern;
use pathwave::{Cell, Edit, Map, MapId, Side, Terrain, WeightOptions, internals};

use crate::engine::PathwaveEngine;
use crate::failure::{PathwaveResult, Result, guard, invalid};
use crate::pointers::{array, at_most, choice, expect_length, free, give, required, text};

/// More would never fit the scheduler's queue.
pub(crate) const MAX_EDITS: usize = 1 << 22;

/// A position: `x` to the right and `y` down, from 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PathwaveCell {
    /// The column.
    pub x: i32,
    /// The row.
    pub y: i32,
}

impl From<PathwaveCell> for Cell {
    fn from(PathwaveCell { x, y }: PathwaveCell) -> Self {
        Self { x, y }
    }
}

impl From<Cell> for PathwaveCell {
    fn from(Cell { x, y }: Cell) -> Self {
        Self { x, y }
    }
}

/// A grid of terrains or of weights, in an engine.
pub struct PathwaveMap {
    pub(crate) shared: Arc<SharedMap>,
}

pub(crate) struct SharedMap {
    pub engine: PathwaveEngine,
    pub id: MapId,
    /// Edits are tried on this, so that a bad one is refused without waiting for the engine.
    copy: Mutex<Map>,
}

impl SharedMap {
    pub fn lock(&self) -> MutexGuard<'_, Map> {
        self.copy.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn size(&self) -> [u32; 2] {
        let map = self.lock();
        [map.width(), map.height()]
    }

    pub fn edit(&self, edits: impl FnOnce(&Map) -> Result<Vec<Edit>>) -> Result<()> {
        let mut copy = self.lock();
        let edits = edits(&copy)?;
        at_most(edits.len(), MAX_EDITS, "edits")?;
        internals::apply_edits(&mut copy, &edits)?;
        Ok(self.engine.scheduler.edit_map(self.id, edits).map(drop)?)
    }
}

impl Drop for SharedMap {
    fn drop(&mut self) {
        let id = self.id;
        _ = self.engine.scheduler.run(move |engine| engine.remove_map(id).map(drop));
    }
}

pub(crate) fn add(engine: &PathwaveEngine, map: Map) -> Result<PathwaveMap> {
    let copy = Mutex::new(map.clone());
    let id = engine.call(move |engine| Ok(engine.add_map(map)))?;
    Ok(PathwaveMap { shared: Arc::new(SharedMap { engine: engine.clone(), id, copy }) })
}

fn check_size(width: u32, height: u32, length: usize, name: &str) -> Result<()> {
    Map::check_size(width, height)?;
    expect_length(length, width as usize * height as usize, name)
}

/// A map of `width * height` terrains, row by row from the top.
///
/// Unless a profile says otherwise, a terrain's number is its weight, and 0 is a wall. A step costs
/// its length times the weight of the cell that it enters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_map_new(
    engine: Option<&PathwaveEngine>,
    width: u32,
    height: u32,
    terrains: *const u8,
    n_terrains: usize,
    out: Option<&mut MaybeUninit<*mut PathwaveMap>>,
) -> PathwaveResult {
    give(out, || {
        check_size(width, height, n_terrains, "terrains")?;
        // SAFETY: The header asks this of every array.
        let terrains = unsafe { array(terrains, n_terrains, "terrains") }?;
        add(required(engine, "engine")?, Map::new(width, height, terrains)?)
    })
}

/// A map of any positive weights, in which 0, infinity and NaN are walls.
///
/// Costs are rounded, as a rule by under 0.1%. Edits and overlays have room beyond these weights.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_map_from_weights(
    engine: Option<&PathwaveEngine>,
    width: u32,
    height: u32,
    weights: *const f32,
    n_weights: usize,
    out: Option<&mut MaybeUninit<*mut PathwaveMap>>,
) -> PathwaveResult {
    give(out, || {
        check_size(width, height, n_weights, "weights")?;
        // SAFETY: The header asks this of every array.
        let weights = unsafe { array(weights, n_weights, "weights") }?;
        let options = WeightOptions::default().headroom(true);
        let map = Map::from_weights_with(width, height, weights, options)?;
        add(required(engine, "engine")?, map)
    })
}

/// Reads a map in any format that the command takes. `path` is UTF-8.
///
/// Its cells become weights, as the format means them, so 0 is a wall there too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_map_read(
    engine: Option<&PathwaveEngine>,
    path: *const c_char,
    out: Option<&mut MaybeUninit<*mut PathwaveMap>>,
) -> PathwaveResult {
    give(out, || {
        let engine = required(engine, "engine")?;
        // SAFETY: The header asks this of every string.
        let file = pathwave_io::read_map(unsafe { text(path, "path") }?)?;
        add(engine, file.into_weights().map)
    })
}

/// The numbers of columns and of rows. It does not block.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_map_size(
    map: Option<&PathwaveMap>,
    width: Option<&mut MaybeUninit<u32>>,
    height: Option<&mut MaybeUninit<u32>>,
) -> PathwaveResult {
    guard(|| {
        let (width, height) = (required(width, "width")?, required(height, "height")?);
        let [n_columns, n_rows] = required(map, "map")?.shared.size();
        width.write(n_columns);
        height.write(n_rows);
        Ok(())
    })
}

/// A value for each cell of a rectangle.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PathwaveEdit {
    /// A corner.
    pub first: PathwaveCell,
    /// The opposite corner, which is included. For one cell it equals `first`.
    pub last: PathwaveCell,
    /// The terrain or the weight.
    pub value: f64,
}

/// Sets the terrains or the weights of rectangles, in order: all of them, or after an error none.
///
/// It does not block. Every later call sees the change, in all layers of the map. It takes up to 2^22 edits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_map_edit(
    map: Option<&PathwaveMap>,
    edits: *const PathwaveEdit,
    n_edits: usize,
) -> PathwaveResult {
    guard(|| {
        // SAFETY: The header asks this of every array.
        let edits = unsafe { array(edits, n_edits, "edits") }?;
        required(map, "map")?.shared.edit(|map| {
            let convert = |&PathwaveEdit { first, last, value }| match map.scale() {
                Some(_) => Ok(Edit::fill_weight(first, last, value)),
                None if f64::from(value as u8) == value => {
                    Ok(Edit::fill(first, last, Terrain(value as u8)))
                }
                None => Err(invalid(format!("a terrain is one of 0 to 255, not {value}"))),
            };
            edits.iter().map(convert).collect()
        })
    })
}

/// A side of a cell.
#[repr(u32)]
#[derive(Clone, Copy, CheckedBitPattern)]
pub enum PathwaveSide {
    /// Towards a greater `x`.
    East = 0,
    /// Towards a greater `y`.
    South = 1,
    /// Towards a lesser `x`.
    West = 2,
    /// Towards a lesser `y`.
    North = 3,
}

/// Closes or opens the move out of each of `cells` through a `PathwaveSide`, like an edit.
///
/// The move back stays as it is, so a thin wall takes two calls.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_map_set_moves(
    map: Option<&PathwaveMap>,
    cells: *const PathwaveCell,
    n_cells: usize,
    side: u32,
    is_open: bool,
) -> PathwaveResult {
    guard(|| {
        // SAFETY: The header asks this of every array.
        let cells = unsafe { array(cells, n_cells, "cells") }?;
        let side = match choice(side, "PathwaveSide")? {
            PathwaveSide::East => Side::East,
            PathwaveSide::South => Side::South,
            PathwaveSide::West => Side::West,
            PathwaveSide::North => Side::North,
        };
        let edit = if is_open { Edit::open_move } else { Edit::close_move };
        required(map, "map")?.shared.edit(|_| Ok(cells.iter().map(|&it| edit(it, side)).collect()))
    })
}

/// The same, for the move from each of `cells` to the one of `neighbours` that has its index.
///
/// The two must share a side. This can name all six moves of a hexagon.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_map_set_moves_to(
    map: Option<&PathwaveMap>,
    cells: *const PathwaveCell,
    neighbours: *const PathwaveCell,
    n_cells: usize,
    is_open: bool,
) -> PathwaveResult {
    guard(|| {
        // SAFETY: The header asks this of every array.
        let (cells, neighbours) =
            unsafe { (array(cells, n_cells, "cells")?, array(neighbours, n_cells, "neighbours")?) };
        let edit = if is_open { Edit::open_move_to } else { Edit::close_move_to };
        let edits = cells.iter().zip(neighbours).map(|(&from, &to)| edit(from, to));
        required(map, "map")?.shared.edit(|_| Ok(edits.collect()))
    })
}

/// The map leaves its engine once its layers are freed too.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_map_free(map: Option<Box<PathwaveMap>>) {
    free(map);
}

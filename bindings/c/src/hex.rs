//! Maps of hexagons, and their coordinates.

use std::mem::MaybeUninit;

use bytemuck::CheckedBitPattern;
use pathwave::HexLayout;

use crate::failure::{PathwaveResult, Result, guard};
use crate::map::{PathwaveCell, PathwaveMap, add};
use crate::pointers::{choice, give, required};

/// How hexagons lie in offset coordinates.
#[repr(u32)]
#[derive(Clone, Copy, CheckedBitPattern)]
pub enum PathwaveHex {
    /// Pointed tops, with the odd rows shifted to the right.
    OddR = 1,
    /// Pointed tops, with the even rows shifted to the right.
    EvenR = 2,
    /// Flat tops, with the odd columns shifted down.
    OddQ = 3,
    /// Flat tops, with the even columns shifted down.
    EvenQ = 4,
}

fn layout_of(number: u32) -> Result<HexLayout> {
    Ok(HexLayout::NAMED[choice::<PathwaveHex>(number, "PathwaveHex")? as usize - 1].1)
}

/// A copy of `map` as it is now, whose cells are hexagons that lie as a `PathwaveHex` says.
///
/// A step to any of the six neighbours costs the weight that it enters.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_map_with_hexagons(
    map: Option<&PathwaveMap>,
    hex: u32,
    out: Option<&mut MaybeUninit<*mut PathwaveMap>>,
) -> PathwaveResult {
    give(out, || {
        let map = &required(map, "map")?.shared;
        let copy = map.lock().clone();
        add(&map.engine, copy.with_hexagons(layout_of(hex)?))
    })
}

/// The `PathwaveHex` of `map`, or 0 for squares. It does not block.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_map_hex(
    map: Option<&PathwaveMap>,
    hex: Option<&mut MaybeUninit<u32>>,
) -> PathwaveResult {
    guard(|| {
        let layout = required(map, "map")?.shared.lock().hex_layout();
        required(hex, "hex")?.write(layout.map_or(0, |it| it as u32 + 1));
        Ok(())
    })
}

/// The centre of `cell`, from the top left corner of the box round the map. Neighbours are 1 apart.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_hex_centre(
    hex: u32,
    cell: PathwaveCell,
    x: Option<&mut MaybeUninit<f64>>,
    y: Option<&mut MaybeUninit<f64>>,
) -> PathwaveResult {
    guard(|| {
        let (x, y, centre) = (required(x, "x")?, required(y, "y")?, layout_of(hex)?.centre(cell));
        x.write(centre[0]);
        y.write(centre[1]);
        Ok(())
    })
}

/// The cell that holds such a point.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_hex_cell_at(
    hex: u32,
    x: f64,
    y: f64,
    cell: Option<&mut MaybeUninit<PathwaveCell>>,
) -> PathwaveResult {
    guard(|| {
        required(cell, "cell")?.write(layout_of(hex)?.cell_at([x, y]).into());
        Ok(())
    })
}

/// The axial coordinates of `cell`.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_hex_to_axial(
    hex: u32,
    cell: PathwaveCell,
    q: Option<&mut MaybeUninit<i32>>,
    r: Option<&mut MaybeUninit<i32>>,
) -> PathwaveResult {
    guard(|| {
        let (q, r, axial) = (required(q, "q")?, required(r, "r")?, layout_of(hex)?.to_axial(cell));
        q.write(axial[0]);
        r.write(axial[1]);
        Ok(())
    })
}

/// The cell that has these axial coordinates.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_hex_from_axial(
    hex: u32,
    q: i32,
    r: i32,
    cell: Option<&mut MaybeUninit<PathwaveCell>>,
) -> PathwaveResult {
    guard(|| {
        required(cell, "cell")?.write(layout_of(hex)?.from_axial([q, r]).into());
        Ok(())
    })
}

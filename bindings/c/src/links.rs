//! Links and floors.

use std::mem::MaybeUninit;

use pathwave::{Edit, Link, LinkId, LinkKind, Map};

use crate::failure::{PathwaveResult, Result, guard, invalid};
use crate::map::{PathwaveCell, PathwaveMap, add};
use crate::pointers::{array, give, required};

/// A one-way move between any two cells. A unit can take it if it fits at both ends.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PathwaveLink {
    /// Its number, which is yours to choose, below 2^22. Of two equally good links a path takes the lower.
    pub id: u32,
    /// Where it begins.
    pub from: PathwaveCell,
    /// Where it ends.
    pub to: PathwaveCell,
    /// All that the move costs, in cells times weight. It may be 0.
    pub cost: f64,
    /// A profile can bar a unit from some kinds.
    pub kind: u8,
}

/// A link that a path takes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PathwaveTakenLink {
    /// It leads from the path's point of this index, counted from the path's first, to the next.
    pub point: u32,
    /// Its number on the map.
    pub id: u32,
}

/// Adds each link, or replaces the one that has its id, like an edit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_map_set_links(
    map: Option<&PathwaveMap>,
    links: *const PathwaveLink,
    n_links: usize,
) -> PathwaveResult {
    guard(|| {
        // SAFETY: The header asks this of every array.
        let links = unsafe { array(links, n_links, "links") }?;
        let edit = |&PathwaveLink { id, from, to, cost, kind }| {
            Ok(Edit::set_link(LinkId(id), Link::new(from, to, cost)?.with_kind(LinkKind(kind))))
        };
        required(map, "map")?.shared.edit(|_| links.iter().map(edit).collect())
    })
}

/// Removes the links that have these ids, like an edit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_map_remove_links(
    map: Option<&PathwaveMap>,
    ids: *const u32,
    n_ids: usize,
) -> PathwaveResult {
    guard(|| {
        // SAFETY: The header asks this of every array.
        let ids = unsafe { array(ids, n_ids, "ids") }?;
        let edits = ids.iter().map(|&id| Edit::remove_link(LinkId(id)));
        required(map, "map")?.shared.edit(|_| Ok(edits.collect()))
    })
}

/// One map that has a copy of each of `floors`, in the engine of the first. Only links lead between them.
///
/// They lie side by side, and `pathwave_map_cell_on` gives their cells.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_map_from_floors(
    floors: *const Option<&PathwaveMap>,
    n_floors: usize,
    out: Option<&mut MaybeUninit<*mut PathwaveMap>>,
) -> PathwaveResult {
    give(out, || {
        // SAFETY: The header asks this of every array.
        let floors = unsafe { array(floors, n_floors, "floors") }?;
        let first = required(floors.first().copied().flatten(), "the first floor")?;
        // One map may be given twice, so each lock is let go at once.
        let copy =
            |&floor: &Option<&PathwaveMap>| Ok(required(floor, "a floor")?.shared.lock().clone());
        let copies = floors.iter().map(copy).collect::<Result<Vec<_>>>()?;
        add(&first.shared.engine, Map::from_floors(&copies)?)
    })
}

/// The cell of `map` that is `cell` of `floor`. If there is none, it is one far off the map. It does not block.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_map_cell_on(
    map: Option<&PathwaveMap>,
    floor: usize,
    cell: PathwaveCell,
    out: Option<&mut MaybeUninit<PathwaveCell>>,
) -> PathwaveResult {
    guard(|| {
        required(out, "out")?
            .write(required(map, "map")?.shared.lock().cell_on(floor, cell).into());
        Ok(())
    })
}

/// The floor that `cell` is on, and which of its cells it is. It fails if there is none, and does not block.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_map_floor_of(
    map: Option<&PathwaveMap>,
    cell: PathwaveCell,
    floor: Option<&mut MaybeUninit<usize>>,
    out: Option<&mut MaybeUninit<PathwaveCell>>,
) -> PathwaveResult {
    guard(|| {
        let (floor, out) = (required(floor, "floor")?, required(out, "out")?);
        let found = required(map, "map")?.shared.lock().floor_of(cell);
        let (number, own) =
            found.ok_or_else(|| invalid(format!("{},{} is on no floor", cell.x, cell.y)))?;
        floor.write(number);
        out.write(own.into());
        Ok(())
    })
}

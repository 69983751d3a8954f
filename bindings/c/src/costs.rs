//! Cost matrices and fields, in arrays of the caller's.

use pathwave::{Cell, Cost, FieldSpec};

use crate::failure::{PathwaveResult, Result, guard, invalid};
use crate::layer::{PathwaveLayer, SharedLayer};
use crate::map::PathwaveCell;
use crate::pointers::{array, expect_length, fill, out_array, required};

fn value_of(cost: Option<Cost>, layer: &SharedLayer) -> f64 {
    cost.map_or(f64::INFINITY, |cost| layer.scale.value_of(cost))
}

/// # Safety
/// As for [`array`].
unsafe fn cells(first: *const PathwaveCell, length: usize, name: &str) -> Result<Vec<Cell>> {
    // SAFETY: The caller promises this.
    Ok(unsafe { array(first, length, name) }?.iter().map(|&it| it.into()).collect())
}

/// Fills `costs` with a row for each start and a column for each goal.
///
/// `INFINITY` means that there is no path, or none whose integer cost fits 32 bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_cost_matrix(
    layer: Option<&PathwaveLayer>,
    starts: *const PathwaveCell,
    n_starts: usize,
    goals: *const PathwaveCell,
    n_goals: usize,
    costs: *mut f64,
    n_costs: usize,
) -> PathwaveResult {
    guard(|| {
        let layer = &required(layer, "layer")?.shared;
        expect_length(n_costs, n_starts.saturating_mul(n_goals), "costs")?;
        // SAFETY: The header asks this of every array.
        let (starts, goals, costs) = unsafe {
            let costs = out_array(costs, n_costs, "costs")?;
            (cells(starts, n_starts, "starts")?, cells(goals, n_goals, "goals")?, costs)
        };
        let (id, options) = (layer.id, pathwave::Options::default());
        let table = layer.engine().call(move |it| it.cost_matrix(id, &starts, &goals, options))?;
        fill(costs, |ix| value_of(table.get(ix / n_goals, ix % n_goals), layer));
        Ok(())
    })
}

/// Fills two arrays of `width * height` entries, row by row, with a flow field to the cheapest goal.
///
/// `costs` has `INFINITY` where no goal is reached. `directions` has the next move: 0 to 7 for E, S,
/// W, N, SE, SW, NW and NE, 8 at a goal, 9 for a link, and -1 where none is reached. The path from a cell tells
/// which link.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_field(
    layer: Option<&PathwaveLayer>,
    goals: *const PathwaveCell,
    n_goals: usize,
    costs: *mut f64,
    directions: *mut i8,
    n_cells: usize,
) -> PathwaveResult {
    guard(|| {
        let layer = &required(layer, "layer")?.shared;
        let [width, height] = layer.map.size().map(|side| side as usize);
        expect_length(n_cells, width * height, "a field")?;
        // SAFETY: The header asks this of every array.
        let (goals, costs, directions) = unsafe {
            let goals = cells(goals, n_goals, "goals")?;
            (
                goals,
                out_array(costs, n_cells, "costs")?,
                out_array(directions, n_cells, "directions")?,
            )
        };
        let id = layer.id;
        let grid = layer.engine().call(move |engine| {
            let field = engine.field(id, &FieldSpec::to_any(goals))?;
            engine.read_field(&field)
        })?;
        if let Some(Cell { x, y }) = grid.overflow() {
            return Err(invalid(format!("the integer cost at {x},{y} does not fit 32 bits")));
        }
        let cell = |ix| Cell::new((ix % width) as i32, (ix / width) as i32);
        fill(costs, |ix| value_of(grid.sample(cell(ix)).cost, layer));
        fill(directions, |ix| grid.sample(cell(ix)).flow_number(cell(ix)));
        Ok(())
    })
}

use std::path::Path;

use pathwave_model::{Cell, Map};

use crate::FileError;
use crate::floors::Floors;
use crate::lines::excerpt;
use crate::numbers::whole_number;
use crate::table::Table;

/// `map`, with the moves closed that a CSV file lists under the columns `x,y,direction`, and if the map
/// has floors perhaps `floor`.
///
/// # Errors
/// If the file cannot be read, or names a cell off the map or a direction other than E, S, W or N. Among
/// hexagons a direction is a move in offset coordinates, and may be SE, SW, NW or NE where the cell has that.
pub fn read_closed_moves(path: impl AsRef<Path>, mut map: Map) -> Result<Map, FileError> {
    let (table, floors) = (Table::open(path.as_ref(), ["x", "y", "direction"])?, Floors::of(&map));
    let optional = floors.columns(&table, ["floor"]);
    let rows = table.rows_with(optional, |[x, y, direction], [floor]| {
        let cell = Cell::new(whole_number("x", x)?, whole_number("y", y)?);
        let cell = floors.require(cell, "floor", floor)?;
        let (dx, dy) = match (direction.to_lowercase().as_str(), map.hex_layout()) {
            ("e" | "east", _) => (1, 0),
            ("s" | "south", _) => (0, 1),
            ("w" | "west", _) => (-1, 0),
            ("n" | "north", _) => (0, -1),
            ("se", Some(_)) => (1, 1),
            ("sw", Some(_)) => (-1, 1),
            ("nw", Some(_)) => (-1, -1),
            ("ne", Some(_)) => (1, -1),
            (_, hex) => {
                let last = if hex.is_some() { "W, N, SE, SW, NW or NE" } else { "W or N" };
                return Err(format!(
                    "direction must be E, S, {last}, not `{}`",
                    excerpt(direction)
                ));
            }
        };
        let neighbour = (cell.x.wrapping_add(dx), cell.y.wrapping_add(dy));
        map.close_move_to(cell, neighbour).map_err(|error| error.to_string())
    });
    rows.collect::<Result<(), _>>()?;
    Ok(map)
}

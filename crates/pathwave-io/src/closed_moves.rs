use std::path::Path;

use pathwave_model::{Map, Side};

use crate::FileError;
use crate::lines::excerpt;
use crate::numbers::whole_number;
use crate::table::Table;

/// `map`, with the moves closed that a CSV file lists under the columns `x,y,direction`.
///
/// # Errors
/// If the file cannot be read, or names a cell off the map or a direction other than E, S, W or N.
pub fn read_closed_moves(path: impl AsRef<Path>, mut map: Map) -> Result<Map, FileError> {
    let rows = Table::open(path.as_ref(), ["x", "y", "direction"])?.rows(|[x, y, direction]| {
        let cell = (whole_number("x", x)?, whole_number("y", y)?);
        let side = match direction.to_lowercase().as_str() {
            "e" | "east" => Side::East,
            "s" | "south" => Side::South,
            "w" | "west" => Side::West,
            "n" | "north" => Side::North,
            _ => {
                return Err(format!(
                    "direction must be E, S, W or N, not `{}`",
                    excerpt(direction)
                ));
            }
        };
        map.close_move(cell, side).map_err(|error| error.to_string())
    });
    rows.collect::<Result<(), _>>()?;
    Ok(map)
}

use std::path::Path;

use pathwave_model::{Map, Side};

use crate::FileError;
use crate::lines::{excerpt, whole_number};
use crate::table::read_table;

/// `map`, with the moves closed that a CSV file lists under the columns `x,y,direction`.
///
/// # Errors
/// If the file cannot be read, or names a cell off the map or a direction other than E, S, W or N.
pub fn read_closed_moves(path: impl AsRef<Path>, mut map: Map) -> Result<Map, FileError> {
    read_table(path.as_ref(), ["x", "y", "direction"], |[x, y, direction]| {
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
    })?;
    Ok(map)
}

use std::path::Path;

use pathwave_model::{Cell, Link, LinkKind, Map, Placement};

use crate::FileError;
use crate::floors::Floors;
use crate::numbers::{real_number, whole_number};
use crate::table::Table;

const COLUMNS: [&str; 5] = ["from_x", "from_y", "to_x", "to_y", "cost"];
const OPTIONAL: [&str; 3] = ["from_floor", "to_floor", "kind"];

/// `map`, with a link for each row of a CSV file that has the columns `from_x,from_y,to_x,to_y,cost`, and perhaps
/// `from_floor`, `to_floor` and `kind`. With a `placement`, the ends and the cost are in the world's units.
///
/// # Errors
/// If the file cannot be read, or a row names a cell off the map, or has no cost that a link can have.
pub fn read_links(
    path: impl AsRef<Path>,
    mut map: Map,
    placement: Option<Placement>,
) -> Result<Map, FileError> {
    let (table, floors) = (Table::open(path.as_ref(), COLUMNS)?, Floors::of(&map));
    if map.n_floors() > 1 {
        table.warn_without(&OPTIONAL[..2], "all links are on floor 0");
    }
    let add = |fields: [&str; 5], optional: [&str; 3]| {
        let end = |nth: usize| {
            let [x, y] = [2 * nth, 2 * nth + 1].map(|ix| (COLUMNS[ix], fields[ix]));
            let cell = match placement {
                Some(it) => it.cell_at_f64([real_number(x.0, x.1)?, real_number(y.0, y.1)?]),
                None => Cell::new(whole_number(x.0, x.1)?, whole_number(y.0, y.1)?),
            };
            floors.require(cell, OPTIONAL[nth], optional[nth])
        };
        let (from, to) = (end(0)?, end(1)?);
        let cost = real_number("cost", fields[4])? / placement.map_or(1.0, Placement::cell_size);
        let kind = if optional[2].is_empty() { 0 } else { whole_number("kind", optional[2])? };
        let kind =
            LinkKind(kind.try_into().map_err(|_| format!("kind must be 0 to 255, not {kind}"))?);
        let added = Link::new(from, to, cost).and_then(|link| map.add_link(link.with_kind(kind)));
        added.map(drop).map_err(|error| error.to_string())
    };
    table.rows_with(OPTIONAL.map(Some), add).collect::<Result<(), _>>()?;
    Ok(map)
}

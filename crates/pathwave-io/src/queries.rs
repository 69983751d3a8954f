use std::path::Path;

use pathwave_model::{Cell, Map};

use crate::FileError;
use crate::lines::{Lines, excerpt, extension, whole_number};
use crate::table::read_table;

/// A start and a goal from a file.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Query {
    /// Where the path begins.
    pub start: Cell,
    /// Where it ends.
    pub goal: Cell,
    /// The optimal length that a scenario states: under the default rules, with diagonals of √2.
    pub published_length: Option<f64>,
}

/// Reads a Moving AI `.scen` for `map`, or else CSV with the columns
/// `start_x,start_y,goal_x,goal_y`.
///
/// # Errors
/// If the file cannot be read or understood, or is a scenario for a map of another size.
pub fn read_queries(path: impl AsRef<Path>, map: &Map) -> Result<Vec<Query>, FileError> {
    let (path, mut queries) = (path.as_ref(), Vec::new());
    if extension(path) != "scen" {
        read_table(path, COORDINATES, |row| query(row, None).map(|query| queries.push(query)))?;
        return Ok(queries);
    }
    let mut lines = Lines::open(path)?;
    if !lines.advance()? {
        return Err(lines.file_error("the file is empty; expected `version 1`"));
    }
    let header = lines.text().to_lowercase();
    let mut has_row = match header.split_whitespace().collect::<Vec<_>>()[..] {
        ["version", "1" | "1.0"] => lines.advance()?,
        ["version", ..] => return Err(lines.error("only scenarios of version 1 can be read")),
        _ => true,
    };
    while has_row {
        queries.push(scenario_row(lines.text(), map).map_err(|cause| lines.error(cause))?);
        has_row = lines.advance()?;
    }
    Ok(queries)
}

const COORDINATES: [&str; 4] = ["start_x", "start_y", "goal_x", "goal_y"];

fn query(fields: [&str; 4], published_length: Option<f64>) -> Result<Query, String> {
    let number = |ix: usize| whole_number(COORDINATES[ix], fields[ix]);
    let (start, goal) = (Cell::new(number(0)?, number(1)?), Cell::new(number(2)?, number(3)?));
    Ok(Query { start, goal, published_length })
}

fn scenario_row(line: &str, map: &Map) -> Result<Query, String> {
    // The fields are counted from the end, because the map's name may hold spaces.
    let fields: Vec<_> = line.split_whitespace().collect();
    let [_bucket, _name, .., width, height, start_x, start_y, goal_x, goal_y, length] = fields[..]
    else {
        return Err(format!(
            "expected 9 fields (bucket, map, width, height, start x and y, goal x and y, length), found {}",
            fields.len()
        ));
    };
    let (width, height) = (whole_number("width", width)?, whole_number("height", height)?);
    if (width, height) != (map.width() as i32, map.height() as i32) {
        return Err(format!(
            "the scenario is for a {width} x {height} map, but the map is {} x {}",
            map.width(),
            map.height()
        ));
    }
    let length = (length.parse().ok().filter(|length: &f64| length.is_finite()))
        .ok_or_else(|| format!("length must be a number, not `{}`", excerpt(length)))?;
    query([start_x, start_y, goal_x, goal_y], Some(length))
}

use std::path::Path;

use pathwave_model::{Cell, Map, Placement};

use crate::FileError;
use crate::floors::Floors;
use crate::lines::{Lines, extension};
use crate::numbers::{real_number, whole_number};
use crate::table::{Table, until_an_error};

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
/// `start_x,start_y,goal_x,goal_y`. If the map has floors, `start_floor` and `goal_floor` may say which.
///
/// The rows are read as they are needed, and end with the first that is faulty, such as one for a map
/// of another size.
///
/// # Errors
/// If the file cannot be opened, or its header is not understood.
pub fn read_queries(path: impl AsRef<Path>, map: &Map) -> Result<Box<Queries>, FileError> {
    let path = path.as_ref();
    if extension(path) != "scen" {
        let (table, floors) = (Table::open(path, COORDINATES)?, Floors::of(map));
        let optional = floors.columns(&table, FLOORS);
        return Ok(Box::new(table.rows_with(optional, move |row, on| {
            let Query { start, goal, published_length } = query(row, None)?;
            let [start, goal] =
                [floors.place(start, FLOORS[0], on[0])?, floors.place(goal, FLOORS[1], on[1])?];
            Ok(Query { start, goal, published_length })
        })));
    }
    scenario(path, Some(map), |fields, length| query(fields, Some(length)))
}

pub(crate) type Rows<T> = Box<dyn Iterator<Item = Result<T, FileError>> + Send>;

/// What `read` makes of the four coordinates and the length in each row.
pub(crate) fn scenario<T: 'static>(
    path: &Path,
    map: Option<&Map>,
    read: fn([&str; 4], f64) -> Result<T, String>,
) -> Result<Rows<T>, FileError> {
    let (size, mut lines) =
        (map.map(|it| (it.width() as i32, it.height() as i32)), Lines::open(path)?);
    let is_title = |line: &str| {
        line.split_whitespace().count() < 9
            && !line.to_lowercase().starts_with("version")
            && !line.starts_with(|first: char| first.is_ascii_digit())
    };
    loop {
        if !lines.advance()? {
            return Err(lines.file_error("there is no scenario; expected `version 1`"));
        }
        if !is_title(lines.text()) {
            break;
        }
    }
    let header = lines.text().to_lowercase();
    let mut is_on_a_row = match header.split_whitespace().collect::<Vec<_>>()[..] {
        ["version", "1" | "1.0"] => false,
        ["version", ..] => return Err(lines.error("only scenarios of version 1 can be read")),
        _ => true,
    };
    Ok(Box::new(until_an_error(move || {
        let has_row = std::mem::take(&mut is_on_a_row) || lines.advance()?;
        has_row
            .then(|| {
                scenario_row(lines.text(), size).and_then(|(fields, length)| read(fields, length))
            })
            .transpose()
            .map_err(|cause| lines.error(cause))
    })))
}

/// Like [`read_queries`], for CSV whose coordinates are positions in the world.
///
/// # Errors
/// As for `read_queries`, and for a scenario, which is always in cells.
pub fn read_world_queries(
    path: impl AsRef<Path>,
    placement: Placement,
) -> Result<Box<Queries>, FileError> {
    let path = path.as_ref();
    if extension(path) == "scen" {
        return Err(FileError::new(path, "a scenario is in cells, not in positions in the world"));
    }
    Ok(Box::new(Table::open(path, COORDINATES)?.rows(move |fields| {
        let number = |ix: usize| real_number(COORDINATES[ix], fields[ix]);
        let [start, goal] = [[number(0)?, number(1)?], [number(2)?, number(3)?]]
            .map(|at| placement.cell_at_f64(at));
        Ok(Query { start, goal, published_length: None })
    })))
}

type Queries = dyn Iterator<Item = Result<Query, FileError>> + Send;

const COORDINATES: [&str; 4] = ["start_x", "start_y", "goal_x", "goal_y"];
const FLOORS: [&str; 2] = ["start_floor", "goal_floor"];

fn query(fields: [&str; 4], published_length: Option<f64>) -> Result<Query, String> {
    let number = |ix: usize| whole_number(COORDINATES[ix], fields[ix]);
    let (start, goal) = (Cell::new(number(0)?, number(1)?), Cell::new(number(2)?, number(3)?));
    Ok(Query { start, goal, published_length })
}

fn scenario_row(line: &str, size: Option<(i32, i32)>) -> Result<([&str; 4], f64), String> {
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
    if let Some((map_width, map_height)) = size.filter(|&it| it != (width, height)) {
        return Err(format!(
            "the scenario is for a {width} x {height} map, but the map is {map_width} x {map_height}"
        ));
    }
    Ok(([start_x, start_y, goal_x, goal_y], real_number("length", length)?))
}

//! Queries and lists of points whose coordinates have fractions, and may have heights.

use std::path::Path;

use pathwave_model::Map;
use pathwave_model::mesh::MeshPoint;

use crate::FileError;
use crate::lines::extension;
use crate::numbers::real_number;
use crate::queries::{Rows, scenario};
use crate::table::{Table, peek};

/// A start and a goal from a file, for an any-angle path.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshQuery {
    /// Where the path begins.
    pub start: MeshPoint,
    /// Where it ends.
    pub goal: MeshPoint,
    /// The length that a scenario states. That of a path along the grid is only an upper bound.
    pub published_length: Option<f64>,
}

/// Reads a `.scen`, or else CSV with the columns `start_x,start_z,goal_x,goal_z`, and for heights also
/// `start_y` and `goal_y`. Without any z, y stands for it. A scenario must suit the `map`, if there is one.
///
/// The rows are read as they are needed, and end with the first that is faulty.
///
/// # Errors
/// If the file cannot be opened, or its header is not understood.
pub fn read_mesh_queries(
    path: impl AsRef<Path>,
    map: Option<&Map>,
) -> Result<Rows<MeshQuery>, FileError> {
    fn query<const N: usize>(numbers: [f64; N]) -> MeshQuery {
        let (start, goal) = numbers.split_at(N / 2);
        MeshQuery { start: point(start), goal: point(goal), published_length: None }
    }
    const FLAT: [&str; 4] = ["start_x", "start_y", "goal_x", "goal_y"];
    if extension(path.as_ref()) == "scen" {
        return scenario(path.as_ref(), map, |fields, length| {
            Ok(MeshQuery { published_length: Some(length), ..query(numbers(FLAT, fields)?) })
        });
    }
    let (lines, fields) = peek(path.as_ref(), "start_x")?;
    match axes(&fields, "start", 6) {
        Axes::Xy => rows(Table::over(lines, FLAT)?, FLAT, query),
        Axes::Xz => {
            let columns = ["start_x", "start_z", "goal_x", "goal_z"];
            rows(Table::over(lines, columns)?, columns, query)
        }
        Axes::Xyz => {
            let columns = ["start_x", "start_y", "start_z", "goal_x", "goal_y", "goal_z"];
            rows(Table::over(lines, columns)?, columns, query)
        }
    }
}

/// Reads CSV with the columns `x,z`, and for heights also `y`. Without any z, y stands for it.
///
/// # Errors
/// If the file cannot be read, or a row has no such numbers.
pub fn read_mesh_points(path: impl AsRef<Path>) -> Result<Vec<MeshPoint>, FileError> {
    let (lines, fields) = peek(path.as_ref(), "x")?;
    match axes(&fields, "", 3) {
        Axes::Xy => rows(Table::over(lines, ["x", "y"])?, ["x", "y"], MeshPoint::from),
        Axes::Xz => rows(Table::over(lines, ["x", "z"])?, ["x", "z"], MeshPoint::from),
        Axes::Xyz => rows(Table::over(lines, ["x", "y", "z"])?, ["x", "y", "z"], |it| point(&it)),
    }?
    .collect()
}

enum Axes {
    Xy,
    Xz,
    Xyz,
}

/// From the simplified `fields` of a header, or of a first row, which with heights has `n_fields`.
fn axes(fields: &[String], prefix: &str, n_fields: usize) -> Axes {
    match ["x", "y", "z"].map(|axis| fields.contains(&format!("{prefix}{axis}"))) {
        [true, true, true] => Axes::Xyz,
        [true, false, true] => Axes::Xz,
        [false, ..] if fields.len() == n_fields => Axes::Xyz,
        _ => Axes::Xy,
    }
}

fn rows<const N: usize, T: 'static>(
    table: Table<N>,
    names: [&'static str; N],
    make: fn([f64; N]) -> T,
) -> Result<Rows<T>, FileError> {
    Ok(Box::new(table.rows(move |fields| numbers(names, fields).map(make))))
}

/// A height that is left out is NaN.
fn numbers<const N: usize>(names: [&str; N], fields: [&str; N]) -> Result<[f64; N], String> {
    let mut numbers = [0.0; N];
    for ix in 0..N {
        let lacks_height = N.is_multiple_of(3) && ix % 3 == 1 && fields[ix].is_empty();
        numbers[ix] = if lacks_height { f64::NAN } else { real_number(names[ix], fields[ix])? };
    }
    Ok(numbers)
}

fn point(numbers: &[f64]) -> MeshPoint {
    MeshPoint {
        x: numbers[0],
        y: Some(numbers[1]).filter(|it| numbers.len() == 3 && !it.is_nan()),
        z: numbers[numbers.len() - 1],
    }
}

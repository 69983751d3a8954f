//! Navigation meshes: Polyanya's `.mesh`, and Wavefront `.obj`.

use std::collections::HashMap;
use std::path::Path;

use pathwave_model::mesh::{MeshError, MeshOptions, MeshPoint, NavMesh, PolygonFault};

use crate::FileError;
use crate::lines::{Lines, excerpt, extension};
use crate::numbers::{real_number, wide_number};

/// Reads Polyanya's `.mesh`, in version 2 or 3, or an `.obj` in which y is up.
///
/// # Errors
/// If the file cannot be read, or a polygon is [at fault](NavMesh::new).
pub fn read_mesh(path: impl AsRef<Path>) -> Result<NavMesh, FileError> {
    read_mesh_with(path, MeshOptions::default())
}

/// Like [`read_mesh`], with settings. The file says which edges are walls.
///
/// # Errors
/// As for that.
pub fn read_mesh_with(path: impl AsRef<Path>, options: MeshOptions) -> Result<NavMesh, FileError> {
    let read = match &*extension(path.as_ref()) {
        "mesh" => polyanya,
        "obj" => wavefront,
        _ => return Err(FileError::new(path.as_ref(), "the name of a mesh ends in .mesh or .obj")),
    };
    let lines = &mut Lines::open(path.as_ref())?;
    let Contents { vertices, polygons, polygon_lines, walls, first_number, .. } = read(lines)?;
    NavMesh::with_options(vertices, polygons, &options.walls(walls)).map_err(|error| {
        let MeshError::Polygon { polygon, fault, .. } = error else {
            return lines.file_error(error);
        };
        let fault = match fault {
            PolygonFault::Overlaps(other) => PolygonFault::Overlaps(other + first_number),
            PolygonFault::UnknownVertex(ix) => {
                PolygonFault::UnknownVertex(ix + first_number as u32)
            }
            fault => fault,
        };
        lines.error_at(
            polygon_lines[polygon],
            format_args!("polygon {} {fault}", polygon + first_number),
        )
    })
}

#[derive(Default)]
struct Contents {
    vertices: Vec<MeshPoint>,
    polygons: Vec<Vec<u32>>,
    polygon_lines: Vec<u64>,
    n_edges: usize,
    walls: Vec<[u32; 2]>,
    /// That of the first vertex, and of the first polygon.
    first_number: usize,
}

impl Contents {
    fn add_polygon(&mut self, numbers: &[i64], line: u64) -> Result<(), String> {
        let number = self.polygons.len() + self.first_number;
        let index = |&it: &i64| {
            let ix =
                it.checked_sub(self.first_number as i64).filter(|ix| (0..1 << 31).contains(ix));
            ix.map(|ix| ix as u32)
                .ok_or_else(|| format!("polygon {number} names vertex {it}, which there is not"))
        };
        self.polygons.push(numbers.iter().map(index).collect::<Result<_, _>>()?);
        self.polygon_lines.push(line);
        self.n_edges += numbers.len().max(3);
        self.check_size()
    }

    fn check_size(&self) -> Result<(), String> {
        let fits = self.vertices.len() <= NavMesh::MAX_VERTICES
            && self.n_edges <= 6 * NavMesh::MAX_VERTICES;
        fits.then_some(()).ok_or_else(|| MeshError::TooLarge.to_string())
    }
}

/// One that is not finite is an error only if a polygon has it, and the error can then name that.
fn coordinate(name: &str, text: Option<&str>) -> Result<f64, String> {
    let text = text.unwrap_or_default();
    text.parse().or_else(|_| real_number(name, text))
}

fn wavefront(lines: &mut Lines) -> Result<Contents, FileError> {
    let mut contents = Contents { first_number: 1, ..Contents::default() };
    while lines.advance()? {
        let (first_line, mut text) = (lines.number(), lines.text().to_owned());
        while text.ends_with('\\') && !text.starts_with('#') && lines.advance()? {
            text.pop();
            text.extend([" ", lines.text()]);
        }
        add_statement(&mut contents, &text, first_line)
            .map_err(|it| lines.error_at(first_line, it))?;
    }
    Ok(contents)
}

/// Normals, groups, materials and the like are passed over.
fn add_statement(contents: &mut Contents, text: &str, line: u64) -> Result<(), String> {
    let mut words = text.split('#').next().unwrap_or_default().split_whitespace();
    match words.next() {
        Some("v") => {
            let [x, y, z] = ["x", "y", "z"].map(|name| coordinate(name, words.next()));
            contents.vertices.push([x?, y?, z?].into());
            contents.check_size()
        }
        Some("f") => {
            // A negative number counts back from the latest vertex.
            let n_so_far = contents.vertices.len() as i64;
            let number = |word: &str| {
                let number = wide_number("a vertex", word.split('/').next().unwrap_or_default())?;
                Ok(if (-n_so_far..0).contains(&number) { n_so_far + 1 + number } else { number })
            };
            let numbers = words.map(number).collect::<Result<Vec<_>, String>>()?;
            if numbers.is_empty() {
                return Err("the face has no vertices".into());
            }
            contents.add_polygon(&numbers, line)
        }
        _ => Ok(()),
    }
}

fn polyanya(lines: &mut Lines) -> Result<Contents, FileError> {
    let mut header = Vec::new();
    while header.len() < 4 && lines.advance()? {
        header.extend(lines.text().split_whitespace().map(str::to_lowercase));
    }
    let (has_flags, counts) = match &Vec::from_iter(header.iter().map(String::as_str))[..] {
        &["mesh", version @ ("2" | "3"), n_vertices, n_polygons] => {
            (version == "3", [n_vertices, n_polygons].map(str::parse::<usize>))
        }
        ["mesh", version, _, _] => {
            return Err(lines.error(format_args!(
                "only versions 2 and 3 can be read, not `{}`",
                excerpt(version)
            )));
        }
        _ => {
            return Err(lines
                .error("expected `mesh`, its version, and the numbers of vertices and polygons"));
        }
    };
    let [Ok(n_vertices), Ok(n_polygons)] = counts else {
        return Err(lines.error("the numbers of vertices and polygons must be whole"));
    };
    let mut contents = Contents { first_number: has_flags.into(), ..Contents::default() };
    let mut neighbours = Vec::new();
    while lines.advance()? {
        let mut words = lines.text().split_whitespace();
        let outcome = if contents.vertices.len() < n_vertices {
            let [x, z] = ["x", "y"].map(|name| coordinate(name, words.next()));
            x.and_then(|x| Ok([x, z?]))
                .map(|it| contents.vertices.push(it.into()))
                .and_then(|()| contents.check_size())
        } else if contents.polygons.len() < n_polygons {
            add_listed_polygon(&mut contents, lines, has_flags).map(|it| neighbours.push(it))
        } else {
            Err(format!(
                "the header promises {n_vertices} vertices and {n_polygons} polygons, and there are more"
            ))
        };
        outcome.map_err(|cause| lines.error(cause))?;
    }
    if contents.polygons.len() < n_polygons {
        let n_found = contents.polygons.len();
        return Err(
            lines.error(format_args!("the file ends after {n_found} of its {n_polygons} polygons"))
        );
    }
    contents.walls = walls_between(&contents, &neighbours);
    Ok(contents)
}

/// Returns the numbers of its neighbours, of which some files have none.
fn add_listed_polygon(
    contents: &mut Contents,
    lines: &Lines,
    has_flags: bool,
) -> Result<Vec<i64>, String> {
    let numbers =
        lines.text().split_whitespace().map(|it| wide_number("each number of a polygon", it));
    let numbers = numbers.collect::<Result<Vec<_>, _>>()?;
    let (is_open, count, rest) = match (has_flags, &numbers[..]) {
        (true, [flag @ (0 | 1), count, rest @ ..]) => (*flag == 1, *count, rest),
        (false, [count, rest @ ..]) => (true, *count, rest),
        _ => return Err("a polygon begins with 0 or 1, and then the number of its vertices".into()),
    };
    let parts = usize::try_from(count).ok().and_then(|count| rest.split_at_checked(count));
    let Some((vertices, neighbours)) =
        parts.filter(|it| count >= 3 && [0, it.0.len()].contains(&it.1.len()))
    else {
        let (number, n_found) = (contents.polygons.len() + contents.first_number, rest.len());
        return Err(format!(
            "polygon {number} should have three or more vertices and as many neighbours, but has {n_found} numbers after a count of {count}"
        ));
    };
    contents.add_polygon(if is_open { vertices } else { &[] }, lines.number())?;
    Ok(neighbours.to_vec())
}

/// The edges that two polygons share, though one does not have the other for a neighbour.
fn walls_between(contents: &Contents, neighbours: &[Vec<i64>]) -> Vec<[u32; 2]> {
    let (mut owners, mut walls) = (HashMap::new(), Vec::new());
    let lets_in = |own: usize, other: usize| {
        neighbours[own].is_empty()
            || neighbours[own].contains(&((other + contents.first_number) as i64))
    };
    for (ix, polygon) in contents.polygons.iter().enumerate() {
        for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let other = owners.insert([from.min(to), from.max(to)], ix);
            walls.extend(
                other.filter(|&it| !lets_in(ix, it) || !lets_in(it, ix)).map(|_| [from, to]),
            );
        }
    }
    walls
}

//! Graphs in the format of the ninth DIMACS challenge, as they are found in the wild.

use std::ops::RangeInclusive;
use std::path::Path;

use pathwave_model::graph::Graph;
use pathwave_model::{Cost, CostScale};

use crate::lines::{Lines, excerpt, extension};
use crate::numbers::{real_number, wide_number};
use crate::table::{Table, until_an_error};
use crate::{FileError, GraphFile, NodeNames};

/// So many nodes without an arc mean that the numbers are not meant to be counted through.
const MAX_BARE_NODES: u64 = 1 << 20;

#[derive(Clone, Copy)]
struct Header {
    n_nodes: i64,
    n_arcs: i64,
}

type Arc = (i64, i64, Cost);

/// Reads a `.gr` file, and the positions of its nodes from a `.co` file if one is given.
///
/// The `p` line may be missing, and nodes may count from 0 or from 1.
///
/// # Errors
/// If a file cannot be read or understood, or the graph is beyond the limits of [`Graph`].
pub fn read_graph(
    path: impl AsRef<Path>,
    coordinates: Option<&Path>,
) -> Result<GraphFile, FileError> {
    let mut lines = Lines::open(path.as_ref())?;
    let (mut header, mut arcs) = (None, Vec::new());
    while lines.advance()? {
        read_line(lines.text(), &mut header, &mut arcs).map_err(|cause| lines.error(cause))?;
    }
    let names = name_nodes(header, &arcs).map_err(|cause| lines.file_error(cause))?;
    if let Some(Header { n_nodes, .. }) =
        header.filter(|it| names.numbers.len() as i64 > it.n_nodes)
    {
        let cause = format!(
            "the `p` line promises {n_nodes} nodes, but the arcs name both 0 and {n_nodes}, so there is one more"
        );
        log::warn!("{}", lines.file_error(cause));
    }
    let node = |name| names.node(name).expect("every end of an arc has been named");
    let arcs = arcs.into_iter().map(|(from, to, weight)| (node(from), node(to), weight));
    let mut graph =
        Graph::new(names.numbers.len() as u32, arcs).map_err(|error| lines.file_error(error))?;
    if let Some(path) = coordinates {
        graph = graph
            .with_positions(&read_positions(path, &names)?)
            .map_err(|error| FileError::new(path, error))?;
    }
    Ok(GraphFile {
        graph,
        names,
        scale: CostScale::new(1.0).expect("it is a scale"),
        is_undirected: false,
    })
}

/// Reads a `.p2p` file, or else CSV with the columns `start,goal`. Both hold [names](NodeNames) of nodes.
///
/// # Errors
/// If the file cannot be opened or has no such columns. The rows are read as they are needed, and
/// end with the first that is faulty.
pub fn read_graph_queries<P: AsRef<Path>>(
    path: P,
) -> Result<impl Iterator<Item = Result<(i64, i64), FileError>> + use<P>, FileError> {
    let (mut p2p, mut table) = (None, None);
    if extension(path.as_ref()) == "p2p" {
        p2p = Some(p2p_rows(Lines::open(path.as_ref())?));
    } else {
        table = Some(Table::open(path.as_ref(), ["start", "goal"])?.rows(ends));
    }
    Ok(p2p.into_iter().flatten().chain(table.into_iter().flatten()))
}

fn ends([start, goal]: [&str; 2]) -> Result<(i64, i64), String> {
    Ok((wide_number("start", start)?, wide_number("goal", goal)?))
}

fn p2p_rows(mut lines: Lines) -> impl Iterator<Item = Result<(i64, i64), FileError>> {
    let (mut promised, mut n_read) = (None, 0);
    until_an_error(move || {
        while lines.advance()? {
            match Vec::from_iter(lines.text().split_whitespace())[..] {
                _ if is_comment(lines.text()) => {}
                ["q" | "Q", start, goal] => {
                    n_read += 1;
                    return ends([start, goal]).map(Some).map_err(|cause| lines.error(cause));
                }
                ["p" | "P", .., count] if promised.is_none() && n_read == 0 => {
                    let count = number_within(0..=i64::MAX, "the number of queries", count);
                    promised = Some(count.map_err(|cause| lines.error(cause))?);
                }
                _ => {
                    let found = excerpt(lines.text());
                    return Err(lines.error(format_args!("expected `q START GOAL`, not `{found}`")));
                }
            }
        }
        if promised.is_none() && n_read == 0 {
            return Err(lines.file_error("there are no queries"));
        }
        promised.filter(|&count| count != n_read).map_or(Ok(None), |count| {
            Err(lines.file_error(format_args!(
                "the `p` line promises {count} queries, but there are {n_read}"
            )))
        })
    })
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with(['c', 'C', '#', '%'])
}

fn number_within(range: RangeInclusive<i64>, name: &str, text: &str) -> Result<i64, String> {
    match wide_number(name, text)? {
        number if range.contains(&number) => Ok(number),
        ..0 => Err(format!("{name} must not be negative, but is {}", excerpt(text))),
        _ => Err(format!("{name} must be at most {}, not {}", range.end(), excerpt(text))),
    }
}

fn read_line(line: &str, header: &mut Option<Header>, arcs: &mut Vec<Arc>) -> Result<(), String> {
    let mut fields = line.split_whitespace();
    match std::array::from_fn(|_| fields.next()) {
        _ if is_comment(line) => {}
        [Some("a" | "A"), Some(from), Some(to), Some(weight), None] => {
            if arcs.len() == Graph::MAX_ARCS {
                return Err(format!("a graph may have at most {} arcs", Graph::MAX_ARCS));
            }
            let node = |text| {
                number_within(0..=header.map_or(i64::MAX - 1, |it| it.n_nodes), "a node", text)
            };
            // Any path over a costlier arc overflows all the same.
            let weight =
                number_within(0..=i64::MAX, "the weight", weight)?.try_into().unwrap_or(u32::MAX);
            arcs.push((node(from)?, node(to)?, Cost(weight)));
        }
        [Some("p" | "P"), Some(_), Some(n_nodes), Some(n_arcs), None] => {
            if header.is_some() || !arcs.is_empty() {
                return Err("the `p` line must come once, before the arcs".into());
            }
            let n_nodes =
                number_within(0..=Graph::MAX_NODES.into(), "the number of nodes", n_nodes)?;
            *header = Some(Header {
                n_nodes,
                n_arcs: number_within(0..=Graph::MAX_ARCS as i64, "the number of arcs", n_arcs)?,
            });
        }
        _ => {
            return Err(format!(
                "expected `a FROM TO WEIGHT` or `p sp NODES ARCS`, not `{}`",
                excerpt(line)
            ));
        }
    }
    Ok(())
}

/// Memory follows the arcs that are really there, whatever the header says.
fn name_nodes(header: Option<Header>, arcs: &[Arc]) -> Result<NodeNames, String> {
    let ends = arcs.iter().flat_map(|&(from, to, _)| [from, to]);
    let (first, highest) = (ends.clone().fold(1, i64::min), ends.clone().fold(0, i64::max));
    let last = header.map_or(highest, |header| highest.max(first + header.n_nodes - 1));
    let is_dense = last as u64 <= 2 * arcs.len() as u64 + MAX_BARE_NODES;
    match header {
        Some(Header { n_arcs, .. }) if n_arcs != arcs.len() as i64 => {
            Err(format!("the `p` line promises {n_arcs} arcs, but there are {}", arcs.len()))
        }
        Some(Header { n_nodes, n_arcs }) if !is_dense => Err(format!(
            "the `p` line promises {n_nodes} nodes, far more than {n_arcs} arcs can join"
        )),
        None if arcs.is_empty() => Err("there are no arcs".into()),
        _ if is_dense => Ok(NodeNames::of_numbers((first..=last).collect())),
        _ => {
            let mut names: Vec<_> = ends.collect();
            names.sort_unstable();
            names.dedup();
            Ok(NodeNames::of_numbers(names))
        }
    }
}

fn read_positions(path: &Path, names: &NodeNames) -> Result<Vec<[f64; 3]>, FileError> {
    let (mut lines, mut positions) = (Lines::open(path)?, vec![None; names.numbers.len()]);
    while lines.advance()? {
        let fields: Vec<_> = lines.text().split_whitespace().collect();
        let (name, axes) = match fields[..] {
            _ if is_comment(lines.text()) => continue,
            ["p" | "P", ..] => continue,
            ["v" | "V", name, ref axes @ ..] if (2..=3).contains(&axes.len()) => (name, axes),
            _ => {
                return Err(lines.error(format_args!(
                    "expected `v NODE X Y`, not `{}`",
                    excerpt(lines.text())
                )));
            }
        };
        let mut position = [0.0; 3];
        for (at, text) in position.iter_mut().zip(axes) {
            *at = real_number("a coordinate", text).map_err(|cause| lines.error(cause))?;
        }
        // Without a `p` line, the graph may not know of a node that has no arcs.
        if let Some(node) =
            names.node(wide_number("the node", name).map_err(|cause| lines.error(cause))?)
        {
            positions[node.0 as usize] = Some(position);
        }
    }
    let known = |(position, name): (Option<_>, _)| {
        position.ok_or_else(|| lines.file_error(format_args!("node {name} has no position")))
    };
    positions.into_iter().zip(&names.numbers).map(known).collect()
}

//! Graphs as tables with a row for each edge, as OSMnx, NetworkX and pandas write them.

use std::collections::HashMap;
use std::path::Path;

use pathwave_model::graph::{Graph, GraphEdit};
use pathwave_model::{Cost, CostScale};

use crate::lines::{Lines, excerpt, extension};
use crate::numbers::real_number;
use crate::table::{DELIMITERS, Splitter, Table, simplified, without_padding};
use crate::{FileError, GraphFile, NodeNames};

/// What the columns of an edge's two ends may be called, and then that of its weight, the likeliest first.
const ENDS: [[&str; 2]; 3] = [["u", "v"], ["source", "target"], ["from", "to"]];
const WEIGHTS: [&str; 3] = ["weight", "cost", "length"];
/// The share by which rounding may change the mean weight without a warning.
const PROMISED_ERROR: f64 = 0.001;

/// Settings for reading an edge list.
///
/// ```no_run
/// let file = pathwave_io::EdgeListReader::default().weight_column("travel_time").read("edges.csv")?;
/// println!("{} nodes, {:?}", file.graph.n_nodes(), file.names.find("42442937"));
/// # Ok::<(), pathwave_io::FileError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct EdgeListReader {
    weight_column: Option<String>,
    is_undirected: bool,
    scale: Option<CostScale>,
}

/// How the rows are laid out.
struct Columns {
    splitter: Splitter,
    ends: [usize; 2],
    weight: Option<usize>,
    count: usize,
}

struct Edge {
    /// By the order in which they were first met.
    ends: [u32; 2],
    weight: f64,
}

impl EdgeListReader {
    /// The column of the weights. The default is `weight`, `cost` or `length`. Without one, each edge costs 1.
    pub fn weight_column(self, name: impl Into<String>) -> Self {
        Self { weight_column: Some(name.into()), ..self }
    }

    /// Whether each edge leads both ways.
    pub fn undirected(self, is_undirected: bool) -> Self {
        Self { is_undirected, ..self }
    }

    /// The integer cost of a weight of 1. The default is the least power of ten that holds the weights'
    /// decimals, or else the greatest at which no route overflows.
    pub fn cost_scale(self, scale: impl Into<Option<CostScale>>) -> Self {
        Self { scale: scale.into(), ..self }
    }

    /// Whether `path` is an `.edges` or an `.edgelist`, or a `.csv` or `.tsv` whose header names two ends.
    pub fn suits(path: impl AsRef<Path>) -> bool {
        let has_ends = || {
            let mut lines = Lines::open(path.as_ref()).ok()?;
            lines.advance().ok().and_then(|_| header(lines.text()))
        };
        match extension(path.as_ref()).as_str() {
            "csv" | "tsv" => path.as_ref().is_file() && has_ends().is_some(),
            other => matches!(other, "edges" | "edgelist"),
        }
    }

    /// Reads rows under a header with the columns `u,v`, `source,target` or `from,to`. Without a header, a
    /// row is two names and perhaps a weight.
    ///
    /// # Errors
    /// If the file cannot be read or understood, or the graph is beyond the limits of [`Graph`].
    pub fn read(&self, path: impl AsRef<Path>) -> Result<GraphFile, FileError> {
        let (mut lines, mut columns) = (Lines::open(path.as_ref())?, None);
        let (mut numbers, mut edges) = (HashMap::new(), Vec::new());
        while lines.advance()? {
            let text = lines.text();
            match &mut columns {
                Some(_) if text.starts_with('#') => {}
                Some(columns) => {
                    edges.extend(edge(columns, text, &mut numbers).map_err(|it| lines.error(it))?);
                }
                None => columns = self.columns(&mut lines)?,
            }
            if edges.len() > Graph::MAX_ARCS {
                return Err(
                    lines.error(format_args!("a graph may have at most {} arcs", Graph::MAX_ARCS))
                );
            }
        }
        if edges.is_empty() {
            return Err(lines.file_error("there are no edges"));
        } else if self.is_undirected {
            let back = |it: &Edge| Edge { ends: [it.ends[1], it.ends[0]], ..*it };
            edges.append(&mut edges.iter().map(back).collect());
        }

        let names = NodeNames::of_words(numbers.keys().cloned().collect());
        let mut nodes = vec![Default::default(); numbers.len()];
        for (word, number) in numbers {
            nodes[number as usize] = names.find(&word).expect("each has been named");
        }
        let scale = self.scale.unwrap_or_else(|| derive_scale(&edges, nodes.len()));
        let exact = edges.iter().map(|it| it.weight * scale.get());
        let (sum, error) = exact
            .clone()
            .fold((0.0, 0.0), |(sum, error), it| (sum + it, error + (it.round() - it).abs()));
        if exact.clone().any(|it| it > Cost::MAX.0.into()) {
            return Err(lines.file_error(format_args!(
                "a weight does not fit 32 bits at a cost scale of {}",
                scale.get()
            )));
        } else if error > PROMISED_ERROR * sum {
            let cause = format!(
                "at a cost scale of {}, the weights are off by {:.2}% on average",
                scale.get(),
                100.0 * error / sum
            );
            log::warn!("{}", lines.file_error(cause));
        }
        let arcs = edges.iter().map(|&Edge { ends: [from, to], weight }| {
            (nodes[from as usize], nodes[to as usize], scale.cost_of(weight))
        });
        let graph =
            Graph::new(nodes.len() as u32, arcs).map_err(|error| lines.file_error(error))?;
        Ok(GraphFile { graph, names, scale })
    }

    /// From the current line, unless that is a comment. If it is an edge, it is read again.
    fn columns(&self, lines: &mut Lines) -> Result<Option<Columns>, FileError> {
        let asked = self.weight_column.as_deref();
        if let Some((splitter, names, ends)) = header(lines.text()) {
            let place = |name: &str| names.iter().position(|it| *it == simplified(name));
            let weight = asked.map_or_else(|| WEIGHTS.into_iter().find_map(place), place);
            match (weight, asked) {
                (None, Some(name)) => {
                    return Err(lines.error(format_args!("there is no column {name}")));
                }
                (None, None) if names.iter().filter(|it| !it.is_empty()).count() > 2 => {
                    log::warn!(
                        "{}",
                        lines.error(
                            "no column is called weight, cost or length, so each edge costs 1"
                        )
                    );
                }
                _ => {}
            }
            return Ok(Some(Columns { splitter, ends, weight, count: names.len() }));
        } else if lines.text().starts_with('#') {
            return Ok(None);
        }
        let layout = |mut splitter: Splitter| {
            let count = without_padding(splitter.split(lines.text())).len();
            let weight = (count == 3).then_some(2);
            (2..=3).contains(&count).then_some(Columns { splitter, ends: [0, 1], weight, count })
        };
        let columns = DELIMITERS.map(Splitter::new).into_iter().find_map(layout);
        let columns = columns.filter(|_| asked.is_none()).ok_or_else(|| {
            let found = excerpt(lines.text());
            lines.error(format_args!("expected a header with the columns u,v or source,target, or two nodes and a weight, not `{found}`"))
        })?;
        lines.stay();
        Ok(Some(columns))
    }
}

/// If `line` is one: what splits it, its simplified names, and where the ends are.
fn header(line: &str) -> Option<(Splitter, Vec<String>, [usize; 2])> {
    DELIMITERS.map(Splitter::new).into_iter().find_map(|mut splitter| {
        let fields = splitter.split(line.trim_start_matches(['#', ' ']));
        let names = Vec::from_iter(fields.iter().map(|it| simplified(it)));
        let place = |name| names.iter().position(|it| it == name);
        let ends = ENDS.into_iter().find_map(|[from, to]| Some([place(from)?, place(to)?]))?;
        // A comment may well have the words "from" and "to".
        (splitter.delimiter() != b' ' || ends[1] == ends[0] + 1).then_some((splitter, names, ends))
    })
}

/// `None` for a row that is empty, or whose weight is infinite. Its ends are nodes even so.
fn edge(
    columns: &mut Columns,
    line: &str,
    numbers: &mut HashMap<String, u32>,
) -> Result<Option<Edge>, String> {
    if columns.splitter.has_open_quote(line) {
        return Err("a quote is not closed; a field must not span lines".into());
    }
    let fields = without_padding(columns.splitter.split(line));
    if fields.is_empty() {
        return Ok(None);
    } else if fields.len() > columns.count {
        return Err(format!("the row has {} fields, not {}", fields.len(), columns.count));
    }
    let field = |ix: usize| fields.get(ix).map_or("", String::as_str);
    let mut number = |ix| match (field(ix), numbers.len() as u32) {
        ("", _) => Err("a node is missing"),
        (name, next) => Ok(numbers
            .get(name)
            .copied()
            .unwrap_or_else(|| *numbers.entry(name.into()).or_insert(next))),
    };
    let ends = [number(columns.ends[0])?, number(columns.ends[1])?];
    let weight = columns.weight.map_or(Ok(Some(1.0)), |ix| weight_of(field(ix)))?;
    Ok(weight.map(|weight| Edge { ends, weight }))
}

/// `None` for infinity.
fn weight_of(text: &str) -> Result<Option<f64>, String> {
    if text.parse() == Ok(f64::INFINITY) {
        return Ok(None);
    }
    match real_number("the weight", text)? {
        weight @ 0.0.. => Ok(Some(weight)),
        _ => Err(format!("the weight must not be negative, but is {}", excerpt(text))),
    }
}

fn derive_scale(edges: &[Edge], n_nodes: usize) -> CostScale {
    // A cheapest route leaves each node at most once, and each of its weights may be rounded up by a half.
    let mut costliest = vec![0.0; n_nodes];
    edges.iter().for_each(|it| {
        costliest[it.ends[0] as usize] = it.weight.max(costliest[it.ends[0] as usize])
    });
    let finest = (f64::from(Cost::MAX.0) - n_nodes as f64) / costliest.iter().sum::<f64>();
    let is_exact = |scale: f64| {
        edges
            .iter()
            .map(|it| it.weight * scale)
            .all(|it| (it - it.round()).abs() <= 1e-12 * it && it <= Cost::MAX.0.into())
    };
    let mut scale = 1.0;
    while !is_exact(scale) && scale > finest && scale > 1e-149 {
        scale /= 10.0;
    }
    while !is_exact(scale) && 10.0 * scale <= finest.min(1e149) {
        scale *= 10.0;
    }
    CostScale::new(scale).expect("it is within the range")
}

/// Reads changes to the arcs of `file`, from CSV with the columns `from,to,weight`. A weight re-prices an
/// arc or adds it, and `closed` or `inf` closes one.
///
/// # Errors
/// If the file cannot be read, or a row names no node, or closes an arc that the graph does not have.
pub fn read_graph_edits(
    path: impl AsRef<Path>,
    file: &GraphFile,
) -> Result<Vec<GraphEdit>, FileError> {
    let edit = |[from, to, weight]: [&str; 3]| {
        let ends = (file.names.require("from", from)?, file.names.require("to", to)?);
        match if weight.eq_ignore_ascii_case("closed") { None } else { weight_of(weight)? } {
            Some(weight) => Ok(GraphEdit::set_arc(ends.0, ends.1, file.scale.cost_of(weight))),
            None if file.graph.weight(ends.0, ends.1).is_some() => {
                Ok(GraphEdit::close_arc(ends.0, ends.1))
            }
            None => Err(format!("the graph has no arc from {from} to {to}")),
        }
    };
    Table::open(path.as_ref(), ["from", "to", "weight"])?.rows(edit).collect()
}

/// Like [`read_graph_queries`](crate::read_graph_queries) for CSV, where the names of nodes are words.
///
/// # Errors
/// As for that.
pub fn read_named_queries<P: AsRef<Path>>(
    path: P,
) -> Result<impl Iterator<Item = Result<(String, String), FileError>> + use<P>, FileError> {
    let ends = |[start, goal]: [&str; 2]| match (start, goal) {
        ("", _) | (_, "") => Err("a node is missing".into()),
        _ => Ok((start.into(), goal.into())),
    };
    Ok(Table::open(path.as_ref(), ["start", "goal"])?.rows(ends))
}

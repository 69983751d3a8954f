//! Graphs as tables with a row for each edge, as OSMnx, NetworkX and pandas write them.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use pathwave_model::graph::{Graph, GraphEdit};
use pathwave_model::{Cost, CostScale};

use crate::edge_attributes::{Attributes, WEIGHTS};
use crate::lines::{Lines, excerpt, extension};
use crate::numbers::real_number;
use crate::table::{DELIMITERS, Splitter, Table, simplified, without_padding};
use crate::{FileError, GraphFile, NodeNames};

/// What the columns of an edge's two ends may be called, the likeliest first.
const ENDS: [[&str; 2]; 3] = [["u", "v"], ["source", "target"], ["from", "to"]];
/// A table may have a title of so many lines.
const MOST_TITLE_LINES: usize = 8;
const EDIT_COLUMNS: [&str; 3] = ["from", "to", "weight"];
const NO_WEIGHTS: &str = "nothing is called weight, cost or length, so each edge costs 1";
/// The shares by which rounding may change the weights unremarked: on average, and any one.
const MEAN_ERROR: f64 = 0.001;
const MOST_ERROR: f64 = 0.01;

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
    edits: Option<PathBuf>,
}

/// How the rows are laid out.
enum Layout {
    Columns(Box<Columns>),
    Attributes(Attributes),
}

struct Columns {
    splitter: Splitter,
    ends: [usize; 2],
    weight: Option<usize>,
    count: usize,
}

/// The names of two ends, and the text of a weight.
type Row<'a> = ([&'a str; 2], Option<Cow<'a, str>>);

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

    /// Lets the default scale hold the weights in a file for [`read_graph_edits`] too.
    pub fn with_room_for(self, edits: impl Into<PathBuf>) -> Self {
        Self { edits: Some(edits.into()), ..self }
    }

    /// Whether `path` is an `.edges` or an `.edgelist`, or a `.csv` or `.tsv` whose header names two ends.
    pub fn suits(path: impl AsRef<Path>) -> bool {
        let path = path.as_ref();
        matches!(extension(path).as_str(), "edges" | "edgelist") || n_title_lines(path).is_some()
    }

    /// Reads rows under a header with the columns `u,v`, `source,target` or `from,to`. Without a header, a
    /// row is two names and perhaps a weight or a Python dictionary.
    ///
    /// # Errors
    /// If the file cannot be read or understood, or the graph is beyond the limits of [`Graph`].
    pub fn read(&self, path: impl AsRef<Path>) -> Result<GraphFile, FileError> {
        let (mut lines, mut layout) = (Lines::open(path.as_ref())?, None);
        let (mut numbers, mut edges) = (HashMap::new(), Vec::new());
        // In a table, a node's name may begin with a hash.
        let has_comments = !matches!(extension(path.as_ref()).as_str(), "csv" | "tsv");
        for _ in 0..n_title_lines(path.as_ref()).unwrap_or(0) {
            lines.advance()?;
        }
        while lines.advance()? {
            let text = lines.text();
            let row = match &mut layout {
                Some(_) if has_comments && text.starts_with('#') => continue,
                Some(Layout::Columns(columns)) => columns.row(text),
                Some(Layout::Attributes(attributes)) => (attributes
                    .row(text, self.weight_column.as_deref()))
                .map(|(ends, weight)| Some((ends, weight.map(Cow::from)))),
                None => {
                    layout = self.layout(&mut lines)?;
                    continue;
                }
            };
            let edge = row.and_then(|row| row.map_or(Ok(None), |row| edge(row, &mut numbers)));
            edges.extend(edge.map_err(|cause| lines.error(cause))?);
            if edges.len() > Graph::MAX_ARCS {
                return Err(
                    lines.error(format_args!("a graph may have at most {} arcs", Graph::MAX_ARCS))
                );
            }
        }
        if matches!(layout, Some(Layout::Attributes(it)) if it.lack_weights()) {
            log::warn!("{}", lines.file_error(NO_WEIGHTS));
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
        let later = self.edits.as_deref().map(weights_of_edits).transpose()?.unwrap_or_default();
        let scale = self.scale.unwrap_or_else(|| derive_scale(&edges, nodes.len(), &later));
        let (mut sum, mut most) = (0.0, 0.0_f64);
        for edge in &edges {
            let error = rounding_error(edge.weight, scale).map_err(|it| lines.file_error(it))?;
            (sum, most) = (sum + error, most.max(error));
        }
        if sum > MEAN_ERROR * edges.len() as f64 || most > MOST_ERROR {
            let (scale, percent) = (scale.get(), 100.0 * most);
            let cause =
                format!("at a cost scale of {scale}, weights are off by up to {percent:.2}%");
            log::warn!("{}", lines.file_error(cause));
        }
        let arcs = edges.iter().map(|&Edge { ends: [from, to], weight }| {
            (nodes[from as usize], nodes[to as usize], scale.cost_of(weight))
        });
        let graph =
            Graph::new(nodes.len() as u32, arcs).map_err(|error| lines.file_error(error))?;
        Ok(GraphFile { graph, names, scale, is_undirected: self.is_undirected })
    }

    /// From the current line, unless that is a comment. If it is an edge, it is read again.
    fn layout(&self, lines: &mut Lines) -> Result<Option<Layout>, FileError> {
        let asked = self.weight_column.as_deref();
        if let Some((splitter, names, ends)) = header(lines.text()) {
            let place = |name: &str| names.iter().position(|it| *it == simplified(name));
            let weight = asked.map_or_else(|| WEIGHTS.into_iter().find_map(place), place);
            match (weight, asked) {
                (None, Some(name)) => {
                    return Err(lines.error(format_args!("there is no column {name}")));
                }
                (None, None) if names.iter().filter(|it| !it.is_empty()).count() > 2 => {
                    log::warn!("{}", lines.error(NO_WEIGHTS));
                }
                _ => {}
            }
            let columns = Columns { splitter, ends, weight, count: names.len() };
            return Ok(Some(Layout::Columns(columns.into())));
        } else if lines.text().starts_with('#') {
            return Ok(None);
        } else if lines.text().trim_end().ends_with('}') {
            lines.stay();
            return Ok(Some(Layout::Attributes(Attributes::default())));
        } else if let Some(name) = asked {
            return Err(lines.error(format_args!("there is no header, and so no column {name}")));
        }
        let layout = |mut splitter: Splitter| {
            let count = without_padding(splitter.split(lines.text())).len();
            let weight = (count == 3).then_some(2);
            (2..=3).contains(&count).then_some(Columns { splitter, ends: [0, 1], weight, count })
        };
        let columns = DELIMITERS.map(Splitter::new).into_iter().find_map(layout);
        let columns = columns.ok_or_else(|| {
            let found = excerpt(lines.text());
            lines.error(format_args!("expected a header with the columns u,v or source,target, or two nodes and a weight, not `{found}`"))
        })?;
        lines.stay();
        Ok(Some(Layout::Columns(columns.into())))
    }
}

impl Columns {
    /// `None` if it is empty.
    fn row(&mut self, line: &str) -> Result<Option<Row<'_>>, String> {
        if self.splitter.has_open_quote(line) {
            return Err("a quote is not closed; a field must not span lines".into());
        }
        let fields = without_padding(self.splitter.split(line));
        if fields.len() > self.count {
            return Err(format!("the row has {} fields, not {}", fields.len(), self.count));
        }
        let field = |ix: usize| fields.get(ix).map_or("", String::as_str);
        Ok((!fields.is_empty())
            .then(|| (self.ends.map(field), self.weight.map(field).map(Cow::from))))
    }
}

/// The lines above the header, if `path` is a table of edges.
fn n_title_lines(path: &Path) -> Option<usize> {
    let is_table = matches!(extension(path).as_str(), "csv" | "tsv") && path.is_file();
    let mut lines = is_table.then(|| Lines::open(path))?.ok()?;
    (0..=MOST_TITLE_LINES)
        .find(|_| lines.advance().is_ok_and(|it| it && header(lines.text()).is_some()))
}

/// If `line` is one: what splits it, its simplified names, and where the ends are.
fn header(line: &str) -> Option<(Splitter, Vec<String>, [usize; 2])> {
    DELIMITERS.map(Splitter::new).into_iter().find_map(|mut splitter| {
        let fields = splitter.split(line.trim_start_matches(['#', ' ']));
        let names = Vec::from_iter(fields.iter().map(|it| simplified(it)));
        let place = |name| names.iter().position(|it| it == name);
        let ends = ENDS.into_iter().find_map(|[from, to]| Some([place(from)?, place(to)?]))?;
        // Among spaces these words may be those of a comment, or the nodes of an edge.
        let has_number = fields.iter().any(|it| it.parse::<f64>().is_ok() || it.starts_with('{'));
        let is_header = splitter.delimiter() != b' ' || ends == [0, 1] && !has_number;
        is_header.then_some((splitter, names, ends))
    })
}

/// `None` if its weight is infinite. Its ends are nodes even so.
fn edge(
    (names, weight): Row<'_>,
    numbers: &mut HashMap<String, u32>,
) -> Result<Option<Edge>, String> {
    let mut number = |name| match (name, numbers.len() as u32) {
        ("", _) => Err("a node is missing"),
        (name, next) => Ok(numbers
            .get(name)
            .copied()
            .unwrap_or_else(|| *numbers.entry(name.into()).or_insert(next))),
    };
    let ends = [number(names[0])?, number(names[1])?];
    let weight = weight.map_or(Ok(Some(1.0)), |text| weight_of(&text))?;
    Ok(weight.map(|weight| Edge { ends, weight }))
}

/// As a share of `weight`.
fn rounding_error(weight: f64, scale: CostScale) -> Result<f64, String> {
    match weight * scale.get() {
        0.0 => Ok(0.0),
        exact if exact <= Cost::MAX.0.into() => Ok((exact.round() - exact).abs() / exact),
        _ => Err(format!(
            "the weight {weight} does not fit 32 bits at a cost scale of {}",
            scale.get()
        )),
    }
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

/// `later` has the weights that edits will set.
fn derive_scale(edges: &[Edge], n_nodes: usize, later: &[f64]) -> CostScale {
    // A cheapest route leaves each node at most once, and each of its weights may be rounded up by a half.
    let mut costliest = vec![0.0; n_nodes];
    edges.iter().for_each(|it| {
        costliest[it.ends[0] as usize] = it.weight.max(costliest[it.ends[0] as usize])
    });
    let most_cost: f64 = costliest.iter().chain(later).sum();
    let finest = (f64::from(Cost::MAX.0) - n_nodes as f64) / most_cost;
    let is_exact = |scale: f64| {
        let mut costs = edges.iter().map(|it| &it.weight).chain(later).map(|it| it * scale);
        costs.all(|it| (it - it.round()).abs() <= 1e-12 * it && it <= Cost::MAX.0.into())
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

/// `None` for an edit that closes an arc.
fn new_weight(text: &str) -> Result<Option<f64>, String> {
    if text.eq_ignore_ascii_case("closed") { Ok(None) } else { weight_of(text) }
}

fn weights_of_edits(path: &Path) -> Result<Vec<f64>, FileError> {
    let rows = Table::open(path, EDIT_COLUMNS)?.rows(|[.., weight]| new_weight(weight));
    rows.filter_map(Result::transpose).collect()
}

/// Reads changes to the arcs of `file`, from CSV with the columns `from,to,weight`. A weight re-prices an
/// arc, opens or adds it, and `closed` or `inf` closes one. If the file is undirected, each goes both ways.
///
/// # Errors
/// If the file cannot be read, or a row names no node, closes an arc that the graph does not have, or has a
/// weight that the scale of the file would change by over 1%.
pub fn read_graph_edits(
    path: impl AsRef<Path>,
    file: &GraphFile,
) -> Result<Vec<GraphEdit>, FileError> {
    let (mut edits, mut added, scale) = (Vec::new(), HashSet::new(), file.scale);
    let edit = |[from, to, weight]: [&str; 3]| {
        let ends = (file.names.require("from", from)?, file.names.require("to", to)?);
        let weight = new_weight(weight)?;
        for (a, b) in [ends].into_iter().chain(file.is_undirected.then_some((ends.1, ends.0))) {
            match weight {
                Some(weight) if rounding_error(weight, scale)? > MOST_ERROR => {
                    let scale = scale.get();
                    return Err(format!(
                        "the weight {weight} needs a greater cost scale than {scale}"
                    ));
                }
                Some(weight) => {
                    added.insert((a, b));
                    let set = GraphEdit::set_arc(a, b, scale.cost_of(weight));
                    edits.extend([set, GraphEdit::open_arc(a, b)]);
                }
                None if file.graph.weight(a, b).is_some() || added.contains(&(a, b)) => {
                    edits.push(GraphEdit::close_arc(a, b));
                }
                None => return Err(format!("the graph has no arc from {from} to {to}")),
            }
        }
        Ok(())
    };
    Table::open(path.as_ref(), EDIT_COLUMNS)?.rows(edit).collect::<Result<(), _>>()?;
    Ok(edits)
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

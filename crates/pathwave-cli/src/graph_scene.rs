//! Turns the arguments of a command on a graph into that graph and its requests.

use std::fmt;
use std::path::{Path, PathBuf};

use pathwave::{Cost, CostScale, Graph, GraphRequest, NodeId};
use pathwave_io::{
    EdgeListReader, FileError, GraphFile, NodeNames, read_graph, read_graph_edits,
    read_graph_queries, read_named_queries,
};

use crate::args::{End, Place, RuleArgs, has_extension};
use crate::failure::Failure;

pub fn is_graph(path: &Path) -> bool {
    has_extension(path, "gr") || EdgeListReader::suits(path)
}

pub fn refuse(option: &'static str, is_given: bool) -> Result<(), Failure> {
    if is_given { Err(pathwave::Error::NeedsGrid(option).into()) } else { Ok(()) }
}

/// What a request calls a node, which the graph may not have.
#[derive(Clone, Debug)]
pub enum Name {
    Number(i64),
    Word(String),
}

/// A start and its goals.
pub type Query = (Name, Vec<Name>);

/// All that the command knows of a graph, but the graph.
pub struct GraphScene {
    pub names: NodeNames,
    scale: CostScale,
    pub cost_limit: Option<Cost>,
    /// The files that it may have been read from.
    pub inputs: Vec<PathBuf>,
}

impl GraphScene {
    pub fn load(path: &Path, rules: &RuleArgs) -> Result<(Graph, Self), Failure> {
        let (format, is_dimacs) = (&rules.format, has_extension(path, "gr"));
        let mut for_grids = rules.for_grids().filter(|&it| is_dimacs || it != "--cost-scale");
        for_grids.try_for_each(|option| refuse(option, true))?;
        refuse("--any-angle", rules.any_angle)?;
        refuse("--snap", rules.snap.is_some())?;
        refuse("--within", rules.within.is_some())?;
        refuse("--partial", rules.partial)?;
        refuse("--escape", rules.escape)?;
        format.refuse_mending()?;
        let is_foreign = |&option: &&str| match option {
            "--edits" => false,
            "--coordinates" => !is_dimacs,
            _ => is_dimacs,
        };
        if let Some(option) = format.for_graphs().find(is_foreign) {
            let needed = if is_dimacs { "an edge list" } else { "a .gr graph" };
            return Err(Failure::BadInput(format!("{option} needs {needed}")));
        }

        let reader =
            EdgeListReader::default().undirected(format.undirected).cost_scale(rules.cost_scale);
        let reader = format.weight_column.iter().fold(reader, EdgeListReader::weight_column);
        let reader = format.edits.iter().fold(reader, EdgeListReader::with_room_for);
        let file = if is_dimacs {
            read_dimacs(path, format.coordinates.as_deref())?
        } else {
            reader.read(path)?
        };
        let edits =
            format.edits.as_ref().map(|edits| read_graph_edits(edits, &file)).transpose()?;
        let GraphFile { mut graph, names, scale, .. } = file;
        edits.iter().try_for_each(|edits| graph.edit(edits))?;

        let coordinates = format.coordinates.clone().unwrap_or(path.with_extension("co"));
        let inputs = [path.into(), coordinates].into_iter().chain(format.edits.clone()).collect();
        let cost_limit = rules.cost_limit.map(|limit| scale.limit_of(limit));
        Ok((graph, Self { names, scale, cost_limit, inputs }))
    }

    /// In the units of the file's weights.
    pub fn value_of(&self, cost: Cost) -> f64 {
        self.scale.value_of(cost)
    }

    pub fn name(&self, end: &End) -> Result<Name, Failure> {
        match end.place() {
            _ if !self.names.are_numbers() => Ok(Name::Word(end.0.clone())),
            Ok(Place::Node(number)) => Ok(Name::Number(number)),
            _ => Err(Failure::BadInput(format!(
                "a node of a graph is one whole number, not {}",
                end.0
            ))),
        }
    }

    pub fn queries(
        &self,
        path: &Path,
    ) -> Result<Box<dyn Iterator<Item = Result<Query, FileError>>>, FileError> {
        fn named<T>(
            name: fn(T) -> Name,
        ) -> impl Fn(Result<(T, T), FileError>) -> Result<Query, FileError> {
            move |row| row.map(|(start, goal)| (name(start), vec![name(goal)]))
        }
        Ok(if self.names.are_numbers() {
            Box::new(read_graph_queries(path.to_owned())?.map(named(Name::Number)))
        } else {
            Box::new(read_named_queries(path.to_owned())?.map(named(Name::Word)))
        })
    }

    pub fn random_queries(&self, n_nodes: u32, seed: u64) -> impl FnMut() -> Query {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut name = move || {
            let node = NodeId(rng.u32(0..n_nodes.max(1)));
            let word = || self.names.spell(node).map_or(Name::Number(0), Name::Word);
            self.names.name(node).map_or_else(word, Name::Number)
        };
        move || (name(), vec![name()])
    }

    pub fn request(&self, (start, goals): &Query) -> GraphRequest {
        let node = |name: &Name| {
            let known = match name {
                Name::Number(number) => self.names.node(*number),
                Name::Word(word) => self.names.find(word),
            };
            // A node that no graph has is out of bounds.
            known.unwrap_or(NodeId(u32::MAX))
        };
        let request = match &goals[..] {
            [goal] => GraphRequest::new(node(start), node(goal)),
            _ => GraphRequest::to_any(node(start), goals.iter().map(node).collect::<Vec<_>>()),
        };
        request.with_cost_limit(self.cost_limit)
    }
}

fn read_dimacs(path: &Path, coordinates: Option<&Path>) -> Result<GraphFile, FileError> {
    let beside = path.with_extension("co");
    if coordinates.is_none() && beside.is_file() {
        match read_graph(path, Some(&beside)) {
            Err(error) if error.path() == beside => log::warn!("going without positions: {error}"),
            outcome => return outcome,
        }
    }
    read_graph(path, coordinates)
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Word(word) => word.fmt(f),
        }
    }
}

//! What a file of a graph calls its nodes.

use pathwave_model::CostScale;
use pathwave_model::graph::{Graph, NodeId};

use crate::numbers::wide_number;

/// A graph, and the names that its file gives its nodes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GraphFile {
    /// The nodes are in the order of their names.
    pub graph: Graph,
    /// Their names.
    pub names: NodeNames,
    /// Between the graph's costs and the file's weights. It is 1 if those are whole and fit.
    pub scale: CostScale,
    /// Whether each edge of the file is two arcs.
    pub(crate) is_undirected: bool,
}

/// The numbers that a file gives its nodes, or in an edge list any words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NodeNames {
    /// One of the two is empty, and the other in order.
    pub(crate) numbers: Vec<i64>,
    words: Vec<String>,
}

impl NodeNames {
    pub(crate) fn of_numbers(numbers: Vec<i64>) -> Self {
        Self { numbers, words: Vec::new() }
    }

    /// They count as numbers if each is plainly one. `007` is not.
    pub(crate) fn of_words(mut words: Vec<String>) -> Self {
        let number = |word: &String| word.parse().ok().filter(|it: &i64| it.to_string() == *word);
        match words.iter().map(number).collect::<Option<Vec<_>>>() {
            Some(mut numbers) => {
                numbers.sort_unstable();
                Self::of_numbers(numbers)
            }
            None => {
                words.sort_unstable();
                Self { numbers: Vec::new(), words }
            }
        }
    }

    /// The node that the file calls `name`, if there is one and [all have numbers](Self::are_numbers).
    pub fn node(&self, name: i64) -> Option<NodeId> {
        let guess =
            name.checked_sub(*self.numbers.first()?).and_then(|ix| usize::try_from(ix).ok());
        let ix = guess
            .filter(|&ix| self.numbers.get(ix) == Some(&name))
            .or_else(|| self.numbers.binary_search(&name).ok());
        ix.map(|ix| NodeId(ix as u32))
    }

    /// The number that the file gives `node`, if it gives it one.
    pub fn name(&self, node: NodeId) -> Option<i64> {
        self.numbers.get(node.0 as usize).copied()
    }

    /// Whether all the names are whole numbers.
    pub fn are_numbers(&self) -> bool {
        self.words.is_empty()
    }

    /// The node whose name is `text`, number or word.
    pub fn find(&self, text: &str) -> Option<NodeId> {
        if self.are_numbers() {
            return self.node(wide_number("", text).ok()?);
        }
        self.words.binary_search_by(|word| word.as_str().cmp(text)).ok().map(|ix| NodeId(ix as u32))
    }

    /// The name of `node` as text, number or word.
    pub fn spell(&self, node: NodeId) -> Option<String> {
        self.name(node)
            .map(|it| it.to_string())
            .or_else(|| self.words.get(node.0 as usize).cloned())
    }

    /// For a field of a table in `column`, which must name a node.
    pub(crate) fn require(&self, column: &str, text: &str) -> Result<NodeId, String> {
        if self.are_numbers() {
            wide_number(column, text)?;
        }
        self.find(text)
            .ok_or_else(|| format!("the graph has no node {}", crate::lines::excerpt(text)))
    }
}

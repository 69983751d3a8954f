//! Changes to a graph. All of a call's edits are checked before any is made.

use std::collections::{BTreeMap, BTreeSet};

use super::adjacency::NodeId;
use super::roadmap::{Ends, Graph};
use crate::{Cost, ModelError};

/// A change to a [`Graph`]. An arc is named by its two ends, as a graph has at most one between them.
///
/// ```
/// # use pathwave_model::{Cost, graph::{Graph, GraphEdit}};
/// let mut graph = Graph::new(2, [(0, 1, Cost(4))])?;
/// graph.edit(&[
///     GraphEdit::close_arc(0, 1),
///     GraphEdit::add_node(),
///     GraphEdit::set_arc(0, 2, Cost(3)),
/// ])?;
/// assert_eq!([graph.weight(0, 1), graph.weight(0, 2)], [None, Some(Cost(3))]);
/// # Ok::<(), pathwave_model::ModelError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct GraphEdit(Kind);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Arc(Ends, ArcEdit),
    AddNode(Option<[f64; 3]>),
    RemoveNode(NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum ArcEdit {
    Set(Cost),
    Close,
    Open,
    Remove,
}

impl GraphEdit {
    /// Gives an arc a weight, and adds it if it is not there. One that is closed stays so.
    pub fn set_arc(from: impl Into<NodeId>, to: impl Into<NodeId>, weight: Cost) -> Self {
        Self(Kind::Arc((from.into(), to.into()), ArcEdit::Set(weight)))
    }

    /// Keeps routes off an arc until it is opened again. It keeps its weight.
    pub fn close_arc(from: impl Into<NodeId>, to: impl Into<NodeId>) -> Self {
        Self(Kind::Arc((from.into(), to.into()), ArcEdit::Close))
    }

    /// Opens an arc, if it is closed.
    pub fn open_arc(from: impl Into<NodeId>, to: impl Into<NodeId>) -> Self {
        Self(Kind::Arc((from.into(), to.into()), ArcEdit::Open))
    }

    /// Removes an arc, open or closed.
    pub fn remove_arc(from: impl Into<NodeId>, to: impl Into<NodeId>) -> Self {
        Self(Kind::Arc((from.into(), to.into()), ArcEdit::Remove))
    }

    /// Adds a node without arcs. Its number is that of the [nodes](Graph::n_nodes) before it.
    pub fn add_node() -> Self {
        Self(Kind::AddNode(None))
    }

    /// The same, as a graph with [positions](Graph::with_positions) needs it.
    pub fn add_node_at<const N: usize>(position: [f64; N]) -> Self {
        Self(Kind::AddNode(Some(Graph::in_space(&position))))
    }

    /// Removes a node and its arcs. The others keep their numbers, and its own is not used again.
    pub fn remove_node(node: impl Into<NodeId>) -> Self {
        Self(Kind::RemoveNode(node.into()))
    }
}

/// What one call's edits have done to a graph.
#[derive(Clone, Copy, Debug)]
pub struct GraphChange {
    /// About how many arcs they touched.
    pub n_arcs: usize,
    /// Whether no node is new, and no arc new or cheaper, so that old lower bounds still hold.
    pub keeps_bounds: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ArcState {
    Absent,
    Open(u32),
    Closed(u32),
}

/// Edits that are known to suit a graph.
#[derive(Debug, Default)]
pub struct CheckedEdits {
    arcs: BTreeMap<Ends, ArcState>,
    new_nodes: Vec<[f64; 3]>,
    removed: BTreeSet<NodeId>,
}

impl Graph {
    /// Makes `edits` in order. Any but a new weight may take a pass over the whole graph, and so may one that
    /// weakens the heuristic. So make many in one call.
    ///
    /// # Errors
    /// If an edit names a node or an arc that is not there, a new node lacks a position that the others
    /// have, or the graph would be too large. No edit is then made.
    pub fn edit(&mut self, edits: &[GraphEdit]) -> Result<(), ModelError> {
        self.apply(self.check(edits)?);
        Ok(())
    }

    #[doc(hidden)]
    pub fn check(&self, edits: &[GraphEdit]) -> Result<CheckedEdits, ModelError> {
        let mut checked = CheckedEdits::default();
        for &GraphEdit(kind) in edits {
            let n_nodes = self.n_nodes() + checked.new_nodes.len() as u32;
            let exists = |node: NodeId| match node {
                NodeId(node) if node >= n_nodes => Err(ModelError::UnknownNode { node, n_nodes }),
                _ if checked.removed.contains(&node) || self.is_removed(node) => {
                    Err(ModelError::RemovedNode(node.0))
                }
                _ => Ok(()),
            };
            match kind {
                Kind::Arc(ends @ (from, to), edit) => {
                    exists(from).and(exists(to))?;
                    // No route takes a loop, so a graph keeps none.
                    if from != to {
                        let state = checked.arcs.entry(ends).or_insert_with(|| self.state_of(ends));
                        let unknown = ModelError::UnknownArc { from: from.0, to: to.0 };
                        *state = state.after(edit).ok_or(unknown)?;
                    }
                }
                Kind::AddNode(position) => {
                    let position = position.filter(|it| it.iter().all(|at| at.is_finite()));
                    if position.is_none() && self.coordinates.is_some() {
                        let given = n_nodes as usize;
                        return Err(ModelError::Positions { expected: given + 1, given });
                    } else if n_nodes == Self::MAX_NODES {
                        return Err(ModelError::GraphSize);
                    }
                    checked.new_nodes.push(position.unwrap_or_default());
                }
                Kind::RemoveNode(node) => {
                    exists(node)?;
                    checked.removed.insert(node);
                }
            }
        }
        checked.arcs.retain(|&ends, state| *state != self.state_of(ends));
        let n_new =
            checked.arcs.keys().filter(|&&it| self.state_of(it) == ArcState::Absent).count();
        let fits = self.n_arcs() + self.closed.len() + n_new <= Self::MAX_ARCS;
        fits.then_some(checked).ok_or(ModelError::GraphSize)
    }

    /// Makes `edits`, which have been checked against the graph as it is now.
    #[doc(hidden)]
    pub fn apply(&mut self, edits: CheckedEdits) -> GraphChange {
        let CheckedEdits { arcs, new_nodes, removed } = edits;
        let n_arcs = arcs.len() + removed.len() + new_nodes.len();
        let mut keeps_bounds = new_nodes.is_empty();
        // The arcs that come or go, with their weights.
        let mut toggled = BTreeMap::new();
        for (ends, state) in arcs {
            match state {
                ArcState::Closed(weight) => self.closed.insert(ends, weight),
                ArcState::Open(_) | ArcState::Absent => self.closed.remove(&ends),
            };
            match (self.weight(ends.0, ends.1), state) {
                (Some(Cost(old)), ArcState::Open(weight)) => {
                    keeps_bounds &= weight >= old;
                    self.set_weight(ends, weight);
                }
                (None, ArcState::Open(weight)) => {
                    keeps_bounds = false;
                    toggled.insert(ends, Some(weight));
                }
                (Some(_), _) => drop(toggled.insert(ends, None)),
                (None, _) => {}
            }
        }
        if toggled.is_empty() && new_nodes.is_empty() && removed.is_empty() {
            self.scale_positions_if_lost();
            return GraphChange { n_arcs, keeps_bounds };
        }

        let n_nodes = self.n_nodes() + new_nodes.len() as u32;
        let stays = |from, to| !removed.contains(&from) && !removed.contains(&to);
        let kept = self.arcs().filter(|&(from, to, _)| !toggled.contains_key(&(from, to)));
        let added = toggled.iter().filter_map(|(&(from, to), &weight)| Some((from, to, weight?)));
        let mut all = Vec::from_iter(kept.chain(added).filter(|&(from, to, _)| stays(from, to)));
        // This sort merges the two runs in one pass.
        all.sort();
        self.closed.retain(|&(from, to), _| stays(from, to));
        self.removed.extend(removed);
        self.coordinates.iter_mut().for_each(|it| it.extend(&new_nodes));
        self.connect(n_nodes, all);
        GraphChange { n_arcs, keeps_bounds }
    }

    fn state_of(&self, ends: Ends) -> ArcState {
        let closed = || self.closed.get(&ends).map_or(ArcState::Absent, |&it| ArcState::Closed(it));
        self.weight(ends.0, ends.1).map_or_else(closed, |Cost(weight)| ArcState::Open(weight))
    }
}

impl ArcState {
    /// `None` if `edit` needs an arc, and there is none.
    fn after(self, edit: ArcEdit) -> Option<Self> {
        Some(match (self, edit) {
            (Self::Closed(_), ArcEdit::Set(Cost(weight))) => Self::Closed(weight),
            (_, ArcEdit::Set(Cost(weight))) => Self::Open(weight),
            (Self::Absent, _) => return None,
            (Self::Open(weight) | Self::Closed(weight), ArcEdit::Close) => Self::Closed(weight),
            (Self::Open(weight) | Self::Closed(weight), ArcEdit::Open) => Self::Open(weight),
            (_, ArcEdit::Remove) => Self::Absent,
        })
    }
}

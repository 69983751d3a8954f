//! Directed graphs, and their edits.

use std::mem::MaybeUninit;
use std::sync::{Arc, Mutex, PoisonError};

use bytemuck::CheckedBitPattern;
use pathwave::{Cost, Graph, GraphEdit, GraphId};

use crate::engine::PathwaveEngine;
use crate::failure::{PathwaveResult, Result, guard};
use crate::map::MAX_EDITS;
use crate::pointers::{array, at_most, choice, free, give, required};

/// A directed graph in an engine. Its nodes count from 0.
pub struct PathwaveGraph {
    pub(crate) shared: Arc<SharedGraph>,
}

pub(crate) struct SharedGraph {
    pub engine: PathwaveEngine,
    pub id: GraphId,
    /// Edits are tried on this, so that a bad one is refused without waiting for the engine.
    copy: Mutex<Graph>,
}

impl Drop for SharedGraph {
    fn drop(&mut self) {
        let id = self.id;
        _ = self.engine.scheduler.run(move |engine| engine.remove_graph(id).map(drop));
    }
}

/// A one-way connection.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PathwaveArc {
    /// The node that it leaves.
    pub from: u32,
    /// The node that it enters.
    pub to: u32,
    /// What it costs. It may be 0.
    pub weight: u32,
}

/// A graph of `n_nodes` nodes. Of parallel arcs it keeps the cheapest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_graph_new(
    engine: Option<&PathwaveEngine>,
    n_nodes: u32,
    arcs: *const PathwaveArc,
    n_arcs: usize,
    out: Option<&mut MaybeUninit<*mut PathwaveGraph>>,
) -> PathwaveResult {
    give(out, || {
        let engine = required(engine, "engine")?.clone();
        // SAFETY: The header asks this of every array.
        let arcs = unsafe { array(arcs, n_arcs, "arcs") }?;
        let graph = Graph::new(n_nodes, arcs.iter().map(|it| (it.from, it.to, Cost(it.weight))))?;
        let copy = Mutex::new(graph.clone());
        let id = engine.call(move |engine| Ok(engine.add_graph(graph)))?;
        Ok(PathwaveGraph { shared: Arc::new(SharedGraph { engine, id, copy }) })
    })
}

/// What a `PathwaveGraphEdit` does.
#[repr(u32)]
#[derive(Clone, Copy, CheckedBitPattern)]
pub enum PathwaveGraphChange {
    /// Gives the arc its weight, and adds it if it is not there. One that is closed stays so.
    SetArc = 0,
    /// Keeps routes off the arc, which keeps its weight.
    CloseArc = 1,
    /// Opens the arc again.
    OpenArc = 2,
    /// Removes the arc.
    RemoveArc = 3,
    /// Adds a node, whose number is that of the nodes before it.
    AddNode = 4,
    /// Removes the node `arc.from` and its arcs. The others keep their numbers.
    RemoveNode = 5,
}

/// A change to a graph.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PathwaveGraphEdit {
    /// A `PathwaveGraphChange`.
    pub change: u32,
    /// What it is made to.
    pub arc: PathwaveArc,
}

impl PathwaveGraphEdit {
    fn for_engine(&self) -> Result<GraphEdit> {
        let PathwaveArc { from, to, weight } = self.arc;
        Ok(match choice(self.change, "PathwaveGraphChange")? {
            PathwaveGraphChange::SetArc => GraphEdit::set_arc(from, to, Cost(weight)),
            PathwaveGraphChange::CloseArc => GraphEdit::close_arc(from, to),
            PathwaveGraphChange::OpenArc => GraphEdit::open_arc(from, to),
            PathwaveGraphChange::RemoveArc => GraphEdit::remove_arc(from, to),
            PathwaveGraphChange::AddNode => GraphEdit::add_node(),
            PathwaveGraphChange::RemoveNode => GraphEdit::remove_node(from),
        })
    }
}

/// Like `pathwave_map_edit`, for a graph. It does not wait for the engine.
///
/// An edit other than a new weight takes a pass over the whole graph, so make many in one call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_graph_edit(
    graph: Option<&PathwaveGraph>,
    edits: *const PathwaveGraphEdit,
    n_edits: usize,
) -> PathwaveResult {
    guard(|| {
        let graph = &required(graph, "graph")?.shared;
        at_most(n_edits, MAX_EDITS, "edits")?;
        // SAFETY: The header asks this of every array.
        let edits = unsafe { array(edits, n_edits, "edits") }?;
        let edits = edits.iter().map(PathwaveGraphEdit::for_engine).collect::<Result<Vec<_>>>()?;
        let mut copy = graph.copy.lock().unwrap_or_else(PoisonError::into_inner);
        let checked = copy.check(&edits)?;
        drop(graph.engine.scheduler.edit_graph(graph.id, edits)?);
        copy.apply(checked);
        Ok(())
    })
}

/// The graph leaves its engine once its tickets are freed too.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_graph_free(graph: Option<Box<PathwaveGraph>>) {
    free(graph);
}

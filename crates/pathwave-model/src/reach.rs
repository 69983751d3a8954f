//! Which regions can be reached from which.
//!
//! The method is GRAIL (Yildirim, Chaoji and Zaki, "GRAIL: Scalable Reachability Index for Large
//! Graphs", 2010): interval labels from depth-first traversals rule most pairs out, and prune the
//! search that decides the rest. It departs from the paper in three ways. There are two traversals,
//! in opposite orders and not random ones. A second interval confirms descendants in a traversal's
//! tree. And all questions about the same origins share one search.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::digraph::Digraph;

/// How often a search may prune a vertex before it expands it anyway. This keeps any number of
/// questions linear in the size of the graph.
const MAX_PRUNINGS: u8 = 16;
/// Labelling a graph takes about as long as searching all of it this many times.
const SEARCHES_PER_LABELLING: usize = 4;

/// A strongly connected component: a greatest set of places that can all reach each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Region {
    /// Which [`Dag`] it is in. No arc leads from one to another.
    pub dag_ix: u32,
    pub vertex: u32,
}

/// An acyclic graph of regions. It is labelled once searches have taken as long as that does, so a
/// graph that is edited after every few questions never pays for labels.
#[derive(Debug, Default)]
pub(crate) struct Dag {
    arcs: Digraph,
    labels: OnceLock<Vec<[Label; 2]>>,
    /// The vertices that searches have found without labels.
    n_searched: AtomicUsize,
}

/// Numbers from the post-order of one traversal, which counts from 1.
#[derive(Clone, Copy, Debug, Default)]
struct Label {
    own: u32,
    least_in_subtree: u32,
    least_reachable: u32,
}

impl Dag {
    /// The component of each vertex, and the graph of the arcs between components.
    pub fn condense(n_vertices: u32, mut arcs: Vec<(u32, u32)>) -> (Vec<u32>, Self) {
        if arcs.is_empty() {
            return ((0..n_vertices).collect(), Self::default());
        }
        let (component, n_components) = Digraph::new(n_vertices, &arcs).strong_components();
        for (from, to) in &mut arcs {
            (*from, *to) = (component[*from as usize], component[*to as usize]);
        }
        arcs.retain(|(from, to)| from != to);
        let n_vertices = if arcs.is_empty() { 0 } else { n_components };
        (component, Self { arcs: Digraph::new(n_vertices, &arcs), ..Self::default() })
    }

    /// 0 if it has no arcs.
    pub fn n_vertices(&self) -> u32 {
        self.arcs.n_vertices() as u32
    }

    pub fn arcs(&self) -> impl Iterator<Item = (u32, u32)> {
        let from = |from| self.arcs.successors(from).iter().map(move |&to| (from, to));
        (0..self.n_vertices()).flat_map(from)
    }

    pub fn has_no_arcs(&self) -> bool {
        self.arcs.n_vertices() == 0
    }

    /// Whether a path leads from one vertex to another, if the labels tell.
    #[inline]
    fn decide(&self, from: u32, to: u32) -> Option<bool> {
        // Every arc leads to a lesser number, and a graph without arcs stores no vertices.
        if from <= to || self.has_no_arcs() {
            return Some(from == to);
        }
        let labels = self.labels.get()?;
        labels[from as usize].iter().zip(&labels[to as usize]).find_map(|(from, to)| {
            let is_nested = to.own < from.own && from.least_reachable <= to.least_reachable;
            if is_nested { (from.least_in_subtree <= to.own).then_some(true) } else { Some(false) }
        })
    }

    fn note_search(&self, n_found: usize) {
        let budget = SEARCHES_PER_LABELLING * self.arcs.n_vertices();
        if self.labels.get().is_none()
            && self.n_searched.fetch_add(n_found, Ordering::Relaxed) > budget
        {
            self.labels.get_or_init(|| self.label());
        }
    }

    fn label(&self) -> Vec<[Label; 2]> {
        let vertices = 0..self.arcs.n_vertices() as u32;
        let mut is_source = vec![true; vertices.len()];
        for &head in vertices.clone().flat_map(|vertex| self.arcs.successors(vertex)) {
            is_source[head as usize] = false;
        }
        let sources: Vec<_> = vertices.filter(|&vertex| is_source[vertex as usize]).collect();
        let mut labels = vec![[Label::default(); 2]; is_source.len()];
        for order in [0, 1] {
            let (mut next_number, mut path) = (1, vec![(None, sources.iter())]);
            while let Some((vertex, untried)) = path.last_mut() {
                if let Some(&next) = if order == 0 { untried.next() } else { untried.next_back() } {
                    let label = &mut labels[next as usize][order];
                    if label.own == 0 {
                        label.least_in_subtree = next_number;
                        path.push((Some(next), self.arcs.successors(next).iter()));
                    }
                    continue;
                }
                if let Some(vertex) = *vertex {
                    let least = (self.arcs.successors(vertex).iter())
                        .map(|&next| labels[next as usize][order].least_reachable)
                        .fold(next_number, u32::min);
                    let label = &mut labels[vertex as usize][order];
                    (label.own, label.least_reachable) = (next_number, least);
                    next_number += 1;
                }
                path.pop();
            }
        }
        labels
    }
}

impl Clone for Dag {
    fn clone(&self) -> Self {
        Self { arcs: self.arcs.clone(), ..Self::default() }
    }
}

impl PartialEq for Dag {
    fn eq(&self, other: &Self) -> bool {
        self.arcs == other.arcs
    }
}

impl Eq for Dag {}

/// Buffers for one [`Reachable`] at a time.
#[derive(Debug, Default)]
pub(crate) struct Reach {
    origins: Vec<Region>,
    /// One for each graph that has needed a search, and then idle ones.
    searches: Vec<Search>,
}

/// The regions that can be reached from some origins, explored only as far as the questions need.
pub(crate) struct Reachable<'a> {
    dags: &'a [Dag],
    reach: &'a mut Reach,
    n_searches: usize,
}

impl Reach {
    /// Starts afresh from `origins`, of which there should be few.
    #[inline]
    pub fn from<'a>(
        &'a mut self,
        dags: &'a [Dag],
        origins: impl Iterator<Item = Region>,
    ) -> Reachable<'a> {
        self.origins.clear();
        origins.for_each(|origin| self.origins.push(origin));
        Reachable { dags, reach: self, n_searches: 0 }
    }
}

impl Reachable<'_> {
    #[inline]
    pub fn includes(&mut self, region: Region) -> bool {
        self.reach.origins.contains(&region) || self.is_downstream(region)
    }

    fn is_downstream(&mut self, Region { dag_ix, vertex }: Region) -> bool {
        let (Reach { origins, searches }, dag) = (&mut *self.reach, &self.dags[dag_ix as usize]);
        let origins = origins.iter().filter(|it| it.dag_ix == dag_ix).map(|it| it.vertex);
        if origins.clone().all(|origin| dag.decide(origin, vertex) == Some(false)) {
            return false;
        }
        let begun = searches[..self.n_searches].iter().position(|it| it.dag_ix == dag_ix);
        let search_ix = begun.unwrap_or(self.n_searches);
        if begun.is_none() {
            self.n_searches += 1;
            searches.resize_with(searches.len().max(self.n_searches), Search::default);
            searches[search_ix].restart(dag_ix, dag);
            origins.clone().for_each(|origin| searches[search_ix].add(origin));
        }
        origins.clone().any(|origin| dag.decide(origin, vertex) == Some(true))
            || searches[search_ix].finds(dag, vertex)
    }
}

/// A depth-first search that goes on from one question to the next.
#[derive(Debug, Default)]
struct Search {
    dag_ix: u32,
    found: Vec<u32>,
    is_found: Vec<bool>,
    /// The vertices that are found but not expanded, each with how often it was pruned.
    open: Vec<(u32, u8)>,
    pruned: Vec<(u32, u8)>,
}

impl Search {
    fn restart(&mut self, dag_ix: u32, dag: &Dag) {
        self.found.drain(..).for_each(|vertex| self.is_found[vertex as usize] = false);
        self.is_found.resize(self.is_found.len().max(dag.arcs.n_vertices()), false);
        self.open.clear();
        self.dag_ix = dag_ix;
    }

    fn add(&mut self, vertex: u32) {
        if !std::mem::replace(&mut self.is_found[vertex as usize], true) {
            self.found.push(vertex);
            self.open.push((vertex, 0));
        }
    }

    fn finds(&mut self, dag: &Dag, target: u32) -> bool {
        let n_found_before = self.found.len();
        while !self.is_found[target as usize] {
            let Some((vertex, n_prunings)) = self.open.pop() else { break };
            match dag.decide(vertex, target) {
                Some(false) if n_prunings < MAX_PRUNINGS => {
                    self.pruned.push((vertex, n_prunings + 1));
                }
                verdict => {
                    dag.arcs.successors(vertex).iter().for_each(|&next| self.add(next));
                    if verdict == Some(true) {
                        self.add(target);
                    }
                }
            }
        }
        self.open.append(&mut self.pruned);
        dag.note_search(1 + self.found.len() - n_found_before);
        self.is_found[target as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Dice, flood};
    use crate::{Layer, Map, Point, Profile, Side, Terrain};

    #[test]
    fn every_answer_is_that_of_a_flood() {
        let (dice, mut reach) = (&mut Dice(1), Reach::default());
        for round in 0..400 {
            let n = 1 + dice.below(150);
            let arcs: Vec<_> =
                (0..dice.below(2 * n)).map(|_| (dice.below(n), dice.below(n))).collect();
            let ((component, dag), graph) =
                (Dag::condense(n, arcs.clone()), Digraph::new(n, &arcs));
            if round % 2 == 0 {
                _ = dag.labels.set(dag.label());
            }
            let region = |vertex: u32| Region { dag_ix: 0, vertex: component[vertex as usize] };
            let (dags, origins) = ([dag], [dice.below(n), dice.below(n)]);
            let expected = flood(origins, |vertex| graph.successors(vertex).to_vec());
            let mut reachable = reach.from(&dags, origins.map(region).into_iter());
            for vertex in (0..3 * n).map(|_| dice.below(n)) {
                assert_eq!(reachable.includes(region(vertex)), expected.contains(&vertex));
            }
        }
    }

    #[test]
    fn no_path_against_a_current_soon_takes_no_search() {
        let (dice, mut reach) = (&mut Dice(2), Reach::default());
        for closed in [[Side::West, Side::North], [Side::East, Side::North]] {
            let mut map = Map::from_fn(100, 100, |_| Terrain::OPEN).unwrap();
            for point in map.extent().rect().points() {
                closed.into_iter().for_each(|side| map.close_move(point.cell(), side).unwrap());
            }
            let layer = Layer::new(&map, Profile::default());
            let regions = layer.regions();
            for nth in 0..1000 {
                let [start, goal] = [(); 2].map(|()| Point::new(dice.below(100), dice.below(100)));
                let mut reachable = reach.from(&regions.downstream, regions.of(start).into_iter());
                let has_path = reachable.includes(regions.of(goal).unwrap());
                assert!(has_path || reachable.n_searches == 0 || nth < 300);
            }
        }
    }
}

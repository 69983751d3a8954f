//! Nested dissection by Inertial Flow (Schild and Sommer, "On Balanced Separators in Road Networks",
//! 2015): order the vertices along a few axes, and take the best least cut between the two ends.
//!
//! The axes of a layer or a mesh are its rows, columns and diagonals. A graph's come from breadth-first searches,
//! so it needs no positions.

use rayon::prelude::*;

use super::branch::Branch;
use super::cut::{Part, least_cut};
use super::network::Network;
use crate::Point;
use crate::digraph::Digraph;

/// A region of no more vertices is not cut: all of them are its separator.
pub(super) const LEAF_SIZE: usize = 8;
/// The share of a region at each end of an axis. Neither half can then have much over the rest.
const END_SHARE: f64 = 0.3;
/// A smaller region is cut on one thread.
const LEAST_FOR_THREADS: usize = 256;
const UNSEEN: u32 = u32::MAX;

/// A region, as an undirected graph of its own.
struct Piece<'a> {
    /// The number in the network of each vertex.
    vertices: Vec<u32>,
    graph: Digraph,
    cells: Option<&'a [Point]>,
}

/// The region whose separator each vertex is in. It is the same on any number of threads.
pub fn dissect(network: &Network) -> Vec<Branch> {
    let vertices = (0..network.n_vertices() as u32).collect();
    dissect_region(network, vertices, network.undirected(), Branch::ROOT)
}

/// The same for the region `branch`, which has `vertices` and the edges of `graph` between them.
pub(super) fn dissect_region(
    network: &Network,
    vertices: Vec<u32>,
    graph: Digraph,
    branch: Branch,
) -> Vec<Branch> {
    let cells = network.corners.as_ref().map(|_| &network.places[..]).or(network.cells.as_deref());
    Piece { vertices, graph, cells }.dissect(branch)
}

impl Piece<'_> {
    fn dissect(self, branch: Branch) -> Vec<Branch> {
        let n_vertices = self.vertices.len();
        if n_vertices <= LEAF_SIZE || branch.height() == 0 {
            return vec![branch; n_vertices];
        }
        // Near the bottom of the tree, only exact halves are sure to fit into it.
        let parts = if branch.height() <= (n_vertices / LEAF_SIZE).ilog2() + 1 {
            self.best_cut(n_vertices / 2)
        } else {
            self.components()
                .unwrap_or_else(|| self.best_cut((n_vertices as f64 * END_SHARE) as usize))
        };
        let half = |part: Part| self.part(&parts, part).dissect(branch.children()[part as usize]);
        let (low, high) = if n_vertices < LEAST_FOR_THREADS {
            (half(Part::Low), half(Part::High))
        } else {
            rayon::join(|| half(Part::Low), || half(Part::High))
        };
        let mut halves = [low.into_iter(), high.into_iter()];
        let branch_of = |&part: &Part| halves.get_mut(part as usize).and_then(Iterator::next);
        parts.iter().map(branch_of).map(|below| below.unwrap_or(branch)).collect()
    }

    fn part(&self, parts: &[Part], wanted: Part) -> Self {
        let kept =
            Vec::from_iter((0..parts.len() as u32).filter(|&ix| parts[ix as usize] == wanted));
        let vertices = kept.iter().map(|&ix| self.vertices[ix as usize]).collect();
        Self { vertices, graph: self.graph.induced(&kept), cells: self.cells }
    }

    /// Two like halves that no edge joins, unless the piece is connected.
    fn components(&self) -> Option<Vec<Part>> {
        let (mut levels, mut order) = (vec![UNSEEN; self.vertices.len()], Vec::new());
        let mut components = Vec::new();
        for root in 0..self.vertices.len() as u32 {
            if levels[root as usize] == UNSEEN {
                let first = order.len();
                self.spread(root, &mut levels, &mut order);
                components.push(first..order.len());
            }
        }
        components.sort_by_key(|members| std::cmp::Reverse(members.len()));
        let (mut parts, mut sizes) = (vec![Part::Low; order.len()], [0; 2]);
        for members in components {
            let part = if sizes[0] <= sizes[1] { Part::Low } else { Part::High };
            sizes[part as usize] += members.len();
            order[members].iter().for_each(|&vertex| parts[vertex as usize] = part);
        }
        (sizes[1] > 0).then_some(parts)
    }

    fn best_cut(&self, n_ends: usize) -> Vec<Part> {
        let cut = |axis: &Vec<u32>| {
            let keys = Vec::from_iter((0..).zip(axis).map(|(ix, &at)| u64::from(at) << 32 | ix));
            let parts = least_cut(&self.graph, &keys, [n_ends; 2]);
            let count = |part| parts.iter().filter(|&&it| it == part).count() as f64;
            // The hubs that it adds, for each halving of the region.
            let (n_hubs, n_all) = (count(Part::Separator), parts.len() as f64);
            let evenness = (count(Part::Low) + n_hubs / 2.0) * (count(Part::High) + n_hubs / 2.0);
            (n_hubs * n_all / evenness, parts)
        };
        let axes = self.cells.map_or_else(|| self.axes_by_search(), |cells| self.axes_of(cells));
        let cuts: Vec<_> = if self.vertices.len() < LEAST_FOR_THREADS {
            axes.iter().map(cut).collect()
        } else {
            axes.par_iter().map(cut).collect()
        };
        cuts.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are axes").1
    }

    fn axes_of(&self, cells: &[Point]) -> [Vec<u32>; 4] {
        let along = |(dx, dy): (i32, i32)| {
            let cells = self.vertices.iter().map(|&vertex| cells[vertex as usize].cell());
            cells.map(|cell| (cell.x * dx + cell.y * dy + (1 << 16)) as u32).collect()
        };
        [(1, 0), (0, 1), (1, 1), (1, -1)].map(along)
    }

    /// Each axis leads from one to another of four vertices that are far apart.
    fn axes_by_search(&self) -> [Vec<u32>; 4] {
        let n_vertices = self.vertices.len() as u32;
        let levels_from = |root| {
            let mut levels = vec![UNSEEN; n_vertices as usize];
            self.spread(root, &mut levels, &mut Vec::new());
            Vec::from_iter(levels.into_iter().map(|level| level.min(n_vertices)))
        };
        let mut nearest = levels_from(0);
        let ends = [0, 1, 2, 3].map(|end_ix| {
            let levels =
                levels_from((0..n_vertices).max_by_key(|&ix| nearest[ix as usize]).unwrap_or(0));
            for (nearest, &level) in nearest.iter_mut().zip(&levels) {
                *nearest = if end_ix == 0 { level } else { level.min(*nearest) };
            }
            levels
        });
        [(0, 1), (2, 3), (0, 2), (1, 3)].map(|(from, to)| {
            ends[from].iter().zip(&ends[to]).map(|(from, to)| n_vertices + from - to).collect()
        })
    }

    /// A breadth-first search, which appends the vertices that it finds to `order`.
    fn spread(&self, root: u32, levels: &mut [u32], order: &mut Vec<u32>) {
        let mut n_done = order.len();
        levels[root as usize] = 0;
        order.push(root);
        while let Some(&vertex) = order.get(n_done) {
            for &next in self.graph.successors(vertex) {
                if levels[next as usize] == UNSEEN {
                    levels[next as usize] = levels[vertex as usize] + 1;
                    order.push(next);
                }
            }
            n_done += 1;
        }
    }
}

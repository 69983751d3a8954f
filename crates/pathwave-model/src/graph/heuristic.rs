//! Lower bounds on the cost between two nodes. `shaders/graph/heuristic.wgsl` is their twin.

use super::{Adjacency, NodeId};
use crate::landmarks::{LandmarkCosts, Scale};

/// The heuristic of a search on a graph. It changes the work done, never the path.
#[derive(Clone, Copy, Debug)]
pub enum GraphHeuristic<'a> {
    /// Nothing: Dijkstra's algorithm.
    Blind,
    /// The straight-line distance.
    Positions(&'a Positions),
    /// The cost from each node to each landmark.
    Landmarks(Scale, &'a [LandmarkCosts]),
}

impl GraphHeuristic<'_> {
    /// No more than the cost of any path from `start` to `node`.
    #[inline]
    pub fn bound(self, start: NodeId, node: NodeId) -> u32 {
        match self {
            Self::Blind => 0,
            Self::Positions(Positions { each, .. }) => {
                let [x, y, z] =
                    [0, 1, 2].map(|axis| each[start.ix()][axis] - each[node.ix()][axis]);
                ((x * x + y * y + z * z).sqrt() - each[start.ix()][3]) as u32
            }
            Self::Landmarks(scale, costs) => scale.bound(&costs[start.ix()], &costs[node.ix()]),
        }
    }
}

/// Positions, scaled so that no arc is cheaper than it is long.
#[derive(Clone, Debug)]
pub struct Positions {
    /// Three coordinates, and a slack that is more than any device's rounding.
    pub each: Vec<[f32; 4]>,
    /// The cost of a unit of length as it was given.
    rate: f64,
}

impl Positions {
    /// `None` if they give no useful bound.
    pub(super) fn new(exits: &Adjacency, given: &[[f64; 3]]) -> Option<Self> {
        let origin = given.first()?;
        let radius = given.iter().map(|position| distance(origin, position)).fold(0.0, f64::max);
        let arcs = (0..given.len() as u32)
            .map(NodeId)
            .flat_map(|from| exits.of(from).iter().map(move |link| (from, link)));
        // An arc of zero weight and length gives NaN, which `min` ignores.
        let rates = arcs.map(|(from, link)| {
            f64::from(link.weight) / distance(&given[from.ix()], &given[link.node.ix()])
        });
        let rate = rates.fold(f64::from(1 << 30) / radius, f64::min);
        let slack = (rate * radius / f64::from(1 << 16)) as f32;
        let scaled = |position: &[f64; 3]| {
            let along = |axis: usize| (rate * (position[axis] - origin[axis])) as f32;
            [along(0), along(1), along(2), slack]
        };
        slack.is_normal().then(|| Self { each: given.iter().map(scaled).collect(), rate })
    }

    /// Whether they are still bounds if the arc between these given positions has `weight`.
    pub(super) fn allow(&self, [from, to]: [[f64; 3]; 2], weight: u32) -> bool {
        self.rate * distance(&from, &to) <= f64::from(weight)
    }
}

fn distance(from: &[f64; 3], to: &[f64; 3]) -> f64 {
    from.iter().zip(to).fold(0.0, |length, (from, to)| (from - to).hypot(length))
}

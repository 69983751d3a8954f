//! How cluttered a layer is, which forecasts of jumps and labels rest on.

use std::sync::OnceLock;

use crate::{Extent, Moves, Node, Rect};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Obstacles {
    pub n_corners: usize,
    pub n_islands: usize,
}

impl Obstacles {
    fn from_sample(extent: Extent, nodes: &[Node]) -> Self {
        let (sample, mut n_corners, mut n_convex, mut n_concave) = (extent.sample(), 0, 0, 0);
        for node in sample.clone().map(|it| nodes[extent.index(it)]).filter(|it| it.weight != 0) {
            let moves = node.entries;
            n_corners += u32::from(!moves.corners().is_empty());
            n_convex += moves.corners().0.count_ones();
            n_concave += (!(moves.0.rotate_left(1) | moves.0.rotate_right(1) | Moves::STRAIGHT.0))
                .count_ones();
        }
        // An island has four more convex corners than concave ones. Chance can explain some.
        let surplus = n_convex.saturating_sub(n_concave + 2 * (n_convex + n_concave).isqrt());
        let scaled =
            |count: u32| (u64::from(count) * nodes.len() as u64 / sample.len() as u64) as usize;
        Self { n_corners: scaled(n_corners), n_islands: scaled(surplus) / 4 }
    }
}

/// They are worked out when they are first needed.
#[derive(Clone, Debug, Default)]
pub(super) struct LazyObstacles {
    sampled: OnceLock<Obstacles>,
    /// The cells that edits have touched since.
    n_changed: u64,
}

impl LazyObstacles {
    pub fn get(&self, extent: Extent, nodes: &[Node]) -> Obstacles {
        *self.sampled.get_or_init(|| Obstacles::from_sample(extent, nodes))
    }

    /// A sample takes longer than a few edits do, and would hardly show them.
    pub fn note_edit(&mut self, extent: Extent, changed: &[Rect]) {
        self.n_changed += changed.iter().map(|rect| rect.area()).sum::<u64>();
        if self.n_changed > extent.area() as u64 / 64 {
            *self = Self::default();
        }
    }
}

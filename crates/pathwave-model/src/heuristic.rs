use crate::{DiagonalRule, HexLayout, Layer, Point};

/// Which heuristic a best-first search uses. It changes the work done, never the path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Guidance {
    /// Nothing: Dijkstra's algorithm.
    Blind,
    /// The distance across open ground: A*.
    Distance,
    /// That, and the stored costs to [landmarks](crate::landmarks).
    Landmarks,
}

/// A consistent lower bound on the cost between two cells: the octile distance, or that among hexagons.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Heuristic {
    /// The cost of each cell along the longer axis.
    pub per_long: u32,
    /// The further cost of each cell along the shorter axis.
    pub per_short: u32,
    /// With hexagons, each step costs `per_long`.
    pub hex: Option<HexLayout>,
}

impl Heuristic {
    /// The tightest such bound on `layer`, or zero for a blind search.
    pub fn new(layer: &Layer, guidance: Guidance) -> Self {
        match guidance {
            Guidance::Blind => Self::of_steps(layer, [0, 0]),
            Guidance::Distance | Guidance::Landmarks => {
                Self::of_steps(layer, layer.cheapest_steps())
            }
        }
    }

    /// The bound as if every cell of `layer` had weight 1.
    pub fn unweighted(layer: &Layer) -> Self {
        Self::of_steps(layer, layer.step_lengths())
    }

    fn of_steps(layer: &Layer, [straight, diagonal]: [u32; 2]) -> Self {
        let diagonal_extra = match layer.diagonal_rule() {
            DiagonalRule::Never => straight,
            // Rounding can make a diagonal cost more than two straight steps.
            _ => (diagonal - straight).min(straight),
        };
        // This keeps an estimate across the whole map within 32 bits. A lower rate is still a bound.
        let max_rate = u32::MAX / (layer.extent().width + layer.extent().height);
        Self {
            per_long: straight.min(max_rate),
            per_short: diagonal_extra.min(max_rate),
            hex: layer.hex(),
        }
    }

    /// The bound between `a` and `b`, either way.
    #[inline]
    pub fn between(self, a: Point, b: Point) -> u32 {
        if let Some(layout) = self.hex {
            return self.per_long * layout.distance(a.cell(), b.cell());
        }
        let (dx, dy) = (a.x().abs_diff(b.x()), a.y().abs_diff(b.y()));
        self.per_long * dx.max(dy) + self.per_short * dx.min(dy)
    }
}

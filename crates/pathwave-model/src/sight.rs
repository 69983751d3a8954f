//! Straight lines between the centres of cells. `shaders/sight/look.wgsl` is their twin.

use std::cmp::Ordering;

use bytemuck::{Pod, Zeroable};

use crate::{AnyCosts, Charge, Direction, Layer, MoveCosts, Point};

/// A straight line from the centre of one cell to that of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "named for what they are")]
pub struct Segment {
    pub from: Point,
    pub to: Point,
}

/// The weight of a segment: the sum, over the steps along its longer axis, of the greatest weight
/// entered. A wide weight counts as the cost of a straight step, and the sum stops at [`Self::MAX`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SegmentWeight(pub u32);

impl SegmentWeight {
    /// A line of this weight costs no less than any path.
    pub const MAX: Self = Self(u32::MAX - 1);
}

impl Segment {
    /// Each cell that the line enters, with the move into it. That is a diagonal only where the
    /// line passes exactly through a corner.
    #[inline]
    pub fn crossings(self) -> impl Iterator<Item = (Point, Direction)> + Clone {
        use Direction::{East, North, NorthEast, NorthWest, South, SouthEast, SouthWest, West};
        let (Self { from, to }, (width, height)) = (self, self.span());
        let (across, down, both) = match (to.x() < from.x(), to.y() < from.y()) {
            (false, false) => (East, South, SouthEast),
            (false, true) => (East, North, NorthEast),
            (true, false) => (West, South, SouthWest),
            (true, true) => (West, North, NorthWest),
        };
        // How much sooner the line meets the next row than the next column.
        let (mut here, mut lead) = (from, height as i32 - width as i32);
        std::iter::from_fn(move || {
            let (heading, gain) = match lead.cmp(&0) {
                _ if here == to => return None,
                Ordering::Less => (across, height as i32),
                Ordering::Greater => (down, -(width as i32)),
                Ordering::Equal => (both, height as i32 - width as i32),
            };
            (here, lead) = (here.step(heading), lead + 2 * gain);
            Some((here, heading))
        })
    }

    /// The weight of the line, if the unit can go that way. Through a corner, both ways round
    /// must be open.
    pub fn line_of_sight(self, layer: &Layer) -> Option<SegmentWeight> {
        let (width, height) = self.span();
        let weight = |point| match layer.move_costs() {
            AnyCosts::Byte(_) => u64::from(layer.node(point).weight),
            AnyCosts::Wide(costs) => {
                costs.weight(layer.extent().index(point)).cost(layer.step_lengths()[0]).into()
            }
        };
        let (mut sum, mut greatest) = (0, 0);
        for (point, heading) in self.crossings() {
            if !is_in_sight(layer, point, heading) {
                return None;
            }
            let (dx, dy) = heading.offset();
            if (if width >= height { dx } else { dy }) != 0 {
                sum += std::mem::take(&mut greatest);
            }
            greatest = greatest.max(weight(point));
        }
        // With the mean of each step, the two ends count half.
        let is_mean = layer.charge() == Charge::Mean && self.from != self.to;
        sum += if is_mean { weight(self.from) / 2 + greatest.div_ceil(2) } else { greatest };
        Some(SegmentWeight(sum.min(SegmentWeight::MAX.0.into()) as u32))
    }

    /// Whether the unit can go on to the end, once it has made `n_steps`. A run of equal steps goes by
    /// the rules of movement, and any other line by those of sight.
    pub(crate) fn is_passable_after(self, n_steps: u32, layer: &Layer) -> bool {
        let mut ahead = self.crossings().skip_while(|&(to, _)| self.from.steps_to(to) <= n_steps);
        match self.crossings().next() {
            Some((_, first)) if self.from.leap(first, self.n_steps()) == self.to => {
                ahead.all(|(to, heading)| layer.allows(to.step(heading.opposite()), heading))
            }
            _ => ahead.all(|(to, heading)| is_in_sight(layer, to, heading)),
        }
    }

    /// In cells.
    pub(crate) fn length(self) -> f64 {
        (self.from.cell().squared_gap(self.to.cell()) as f64).sqrt()
    }

    /// What it costs to follow the line if it has the weight `weight`, rounded up.
    ///
    /// The length is Euclidean, stretched so that straight and diagonal lines cost what their steps do.
    pub fn cost(self, weight: SegmentWeight, layer: &Layer) -> u64 {
        let ((width, height), [straight, diagonal]) = (self.span(), layer.step_lengths());
        // The lengths for wide weights are in fixed point.
        let unit = if layer.is_wide() { straight.into() } else { 1 };
        let [long, short, straight, diagonal] =
            [width.max(height), width.min(height), straight, diagonal].map(u128::from);
        let length_squared =
            straight.pow(2) * (long.pow(2) - short.pow(2)) + (diagonal * short).pow(2);
        // Under 2^94 times under 2^44 can overflow, so the division is split.
        let (long_squared, weight_squared) = (long.pow(2).max(1), u128::from(weight.0).pow(2));
        let (whole, part) = (length_squared / long_squared, length_squared % long_squared);
        let cost_squared = whole * weight_squared + (part * weight_squared).div_ceil(long_squared);
        cost_squared.checked_sub(1).map_or(0, |below| below.isqrt() as u64 + 1).div_ceil(unit)
    }

    /// The cell nearest to the line after `n_steps`, which must be at most the number that it has.
    pub fn after(self, n_steps: u32) -> Point {
        let length = self.n_steps();
        let between =
            |from: u32, to: u32| (from * (length - n_steps) + to * n_steps + length / 2) / length;
        Point::new(between(self.from.x(), self.to.x()), between(self.from.y(), self.to.y()))
    }

    /// The steps along the longer axis.
    pub fn n_steps(self) -> u32 {
        self.from.steps_to(self.to)
    }

    #[inline]
    fn span(self) -> (u32, u32) {
        (self.from.x().abs_diff(self.to.x()), self.from.y().abs_diff(self.to.y()))
    }
}

/// Whether a line may enter `point` along `heading`.
#[inline]
fn is_in_sight(layer: &Layer, point: Point, heading: Direction) -> bool {
    let is_open =
        |into: Point, heading: Direction| layer.node(into).entries.contains(heading.opposite());
    let way_round = |side: i32| {
        let last = heading.turned(side);
        is_open(point, last) && is_open(point.step(last.opposite()), heading.turned(-side))
    };
    if heading.is_diagonal() { way_round(1) && way_round(-1) } else { is_open(point, heading) }
}

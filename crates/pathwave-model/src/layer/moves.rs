//! The steps that walls, the diagonal rule and closed moves leave to a unit.

use std::ops::Range;

use super::Layer;
use crate::{DiagonalRule, Direction, Moves, Point, Rect};

impl Layer {
    /// Whether the unit may step from `from` in `direction`. It need not fit at `from`.
    #[inline]
    pub fn allows(&self, from: Point, direction: Direction) -> bool {
        let Some(to) = self.extent.neighbour(from, direction) else { return false };
        if self.fits(from) {
            return self.node(to).entries.contains(direction.opposite());
        }
        let fits_toward =
            |&side: &Direction| self.extent.neighbour(from, side).is_some_and(|p| self.fits(p));
        let sides = Moves::STRAIGHT.iter().filter(fits_toward).collect();
        self.fits(to)
            && self
                .hex
                .map_or(open_corners(self.diagonal_rule(), sides), |it| it.moves(from.cell()))
                .contains(direction)
            && !self.is_closed(from, direction)
    }

    /// The steps that the unit may take from `from`. It need not fit there.
    pub fn exits(&self, from: Point) -> Moves {
        Moves::ALL.iter().filter(|&direction| self.allows(from, direction)).collect()
    }

    /// The moves that walls leave to each cell of `rect`, row by row.
    pub(super) fn open_moves(&self, rect: Rect) -> Vec<u8> {
        let (rule, mut moves) = (self.diagonal_rule(), vec![0_u8; rect.area() as usize]);
        let fitting_row = |y: Option<u32>| self.fitting_row(y, rect.columns());
        let (mut above, mut level) =
            (fitting_row(rect.top.checked_sub(1)), fitting_row(Some(rect.top)));
        for (y, row) in rect.rows().zip(moves.chunks_mut(rect.columns().len())) {
            let below = fitting_row(Some(y + 1));
            // A direction at a time, because such loops take many cells at once.
            for direction in Moves::ALL.iter() {
                let (dx, dy) = direction.offset();
                let fits = &[&above, &level, &below][(dy + 1) as usize][(dx + 1) as usize..];
                row.iter_mut()
                    .zip(fits)
                    .for_each(|(bits, fits)| *bits |= fits & Moves::only(direction).0);
            }
            // A diagonal passes the same two cells whichever way it is walked.
            row.iter_mut()
                .zip(&level[1..])
                .for_each(|(bits, fits)| *bits &= fits & open_corners(rule, Moves(*bits)).0);
            if let Some(layout) = self.hex {
                let moves = [0, 1].map(|x| layout.moves(Point::new(x, y).cell()).0);
                row.iter_mut()
                    .zip(rect.columns())
                    .for_each(|(bits, x)| *bits &= moves[x as usize % 2]);
            }
            (above, level) = (level, below);
        }
        moves
    }

    /// All ones where the unit fits, for `columns` of row `y` and one more at each end.
    fn fitting_row(&self, y: Option<u32>, columns: Range<u32>) -> Vec<u8> {
        let mut row = vec![0; columns.len() + 2];
        if let Some(y) = y.filter(|&y| y < self.extent.height) {
            let on_map = columns.start.saturating_sub(1)..self.extent.width.min(columns.end + 1);
            let flags = &mut row[usize::from(columns.start == 0)..];
            for (flag, node) in flags.iter_mut().zip(&self.nodes[self.extent.span(y, on_map)]) {
                *flag = if node.weight == 0 { 0 } else { u8::MAX };
            }
        }
        row
    }

    pub(super) fn drop_closed_entries(&mut self, point: Point) {
        let is_open = |&to: &Direction| !self.is_closed(point.step(to), to.opposite());
        let entries = self.node(point).entries.iter().filter(is_open).collect();
        self.nodes[self.extent.index(point)].entries = entries;
    }

    /// Whether a step that stays on the map is closed.
    fn is_closed(&self, from: Point, direction: Direction) -> bool {
        if self.closed.is_empty() {
            return false;
        }
        let leg = |from, direction| self.closed[self.extent.index(from)].contains(direction);
        if !direction.is_diagonal() || self.hex.is_some() {
            return leg(from, direction);
        }
        let path = |first, second| leg(from, first) || leg(from.step(first), second);
        let (left, right) = (direction.turned(-1), direction.turned(1));
        path(left, right) || path(right, left)
    }
}

/// The moves that `rule` leaves, given the neighbours where the unit fits.
#[inline]
fn open_corners(rule: DiagonalRule, fitting: Moves) -> Moves {
    let (before, after) = (Moves(fitting.0.rotate_left(1)), Moves(fitting.0.rotate_right(1)));
    let diagonals = match rule {
        DiagonalRule::BothFree => before & after,
        DiagonalRule::OneFree => before | after,
        DiagonalRule::Always => Moves::ALL,
        DiagonalRule::Never => Moves::NONE,
    };
    Moves::STRAIGHT | diagonals
}

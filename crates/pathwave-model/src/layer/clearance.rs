//! How far each cell of a rectangle is from the nearest wall.
//!
//! This is the exact Euclidean distance transform of Meijster, Roerdink and Hesselink, "A General
//! Algorithm for Computing Distance Transforms in Linear Time" (2000). It looks only so far for a wall.

use crate::{Extent, Point, Rect};

const FAR: u32 = u32::MAX;

pub(super) struct Clearance {
    rect: Rect,
    squared_gaps: Vec<u32>,
}

/// The squared distances from the nearest wall of one column, to the cells of a row.
#[derive(Clone, Copy)]
struct Parabola {
    column: i64,
    height: i64,
    /// The first column in which it is the lowest.
    from: i64,
}

impl Clearance {
    /// Exact wherever a wall is at most `reach` rows and columns away.
    pub fn new(rect: Rect, reach: u32, extent: Extent, is_wall: impl Fn(Point) -> bool) -> Self {
        let around = rect.grown(reach, extent);
        let width = around.columns().len();
        let mut in_column = vec![FAR; width * rect.rows().len()];
        let mut sweep = |rows: &mut dyn Iterator<Item = u32>| {
            let mut since_wall = vec![FAR; width];
            for y in rows {
                for (gap, x) in since_wall.iter_mut().zip(around.columns()) {
                    *gap = if is_wall(Point::new(x, y)) { 0 } else { gap.saturating_add(1) };
                }
                if rect.rows().contains(&y) {
                    let row = &mut in_column[(y - rect.top) as usize * width..];
                    row.iter_mut().zip(&since_wall).for_each(|(it, &gap)| *it = gap.min(*it));
                }
            }
        };
        sweep(&mut (around.top..rect.bottom));
        sweep(&mut (rect.top..around.bottom).rev());

        let (mut squared_gaps, mut lowest) = (Vec::with_capacity(rect.area() as usize), Vec::new());
        for row in in_column.chunks(width) {
            lowest.clear();
            for (column, &gap) in around.columns().zip(row).filter(|&(_, &gap)| gap <= reach) {
                add_to_envelope(&mut lowest, column.into(), i64::from(gap).pow(2));
            }
            let mut ahead = &lowest[..];
            squared_gaps.extend(rect.columns().map(i64::from).map(|x| {
                while ahead.get(1).is_some_and(|next| next.from <= x) {
                    ahead = &ahead[1..];
                }
                ahead.first().map_or(FAR, |parabola| parabola.at(x) as u32)
            }));
        }
        Self { rect, squared_gaps }
    }

    /// `u64::MAX` if no wall is near.
    #[inline]
    pub fn squared_gap(&self, point: Point) -> u64 {
        let (x, y) = (point.x() - self.rect.left, point.y() - self.rect.top);
        match self.squared_gaps[y as usize * self.rect.columns().len() + x as usize] {
            FAR => u64::MAX,
            gap => gap.into(),
        }
    }
}

impl Parabola {
    fn at(self, x: i64) -> i64 {
        (x - self.column).pow(2) + self.height
    }
}

/// Adds a parabola to the right of those of a lower envelope.
fn add_to_envelope(lowest: &mut Vec<Parabola>, column: i64, height: i64) {
    let new = Parabola { column, height, from: 0 };
    while lowest.pop_if(|last| last.at(last.from) > new.at(last.from)).is_some() {}
    let past_crossing =
        |last: &Parabola| 1 + (new.at(0) - last.at(0)) / (2 * (column - last.column));
    lowest.push(Parabola { from: lowest.last().map_or(0, past_crossing), ..new });
}

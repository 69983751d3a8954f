use std::fmt;

use bytemuck::{Pod, Zeroable};

use crate::Direction;

/// A position on a grid: `x` to the right and `y` down, from 0. It may lie off the map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Cell {
    /// The column.
    pub x: i32,
    /// The row.
    pub y: i32,
}

impl Cell {
    /// The cell in column `x` of row `y`.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// The neighbour in `direction`, wrapping.
    #[doc(hidden)]
    pub const fn step(self, direction: Direction) -> Self {
        let (dx, dy) = direction.offset();
        Self::new(self.x.wrapping_add(dx), self.y.wrapping_add(dy))
    }

    /// The square of the distance to `other`, saturating.
    #[doc(hidden)]
    #[inline]
    pub fn squared_gap(self, other: Self) -> u64 {
        let [dx, dy] = [self.x.abs_diff(other.x), self.y.abs_diff(other.y)].map(u64::from);
        dx.pow(2).saturating_add(dy.pow(2))
    }
}

impl From<(i32, i32)> for Cell {
    #[inline]
    fn from((x, y): (i32, i32)) -> Self {
        Self { x, y }
    }
}

impl From<[i32; 2]> for Cell {
    fn from([x, y]: [i32; 2]) -> Self {
        Self { x, y }
    }
}

impl From<Cell> for [i32; 2] {
    fn from(Cell { x, y }: Cell) -> Self {
        [x, y]
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

/// A cell of a map, packed as the kernels pack it: `y << 16 | x`. Points sort in reading order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Point(u32);

impl Point {
    /// The point in column `x` of row `y`, both below [`Map::MAX_SIDE`](crate::Map::MAX_SIDE).
    #[inline]
    pub const fn new(x: u32, y: u32) -> Self {
        Self(y << 16 | x)
    }

    /// The column.
    #[inline]
    pub const fn x(self) -> u32 {
        self.0 & 0xffff
    }

    /// The row.
    #[inline]
    pub const fn y(self) -> u32 {
        self.0 >> 16
    }

    /// The neighbour in `direction`, which the caller knows to be on the map.
    #[inline]
    pub const fn step(self, direction: Direction) -> Self {
        let (dx, dy) = direction.offset();
        Self(self.0.wrapping_add_signed((dy << 16) + dx))
    }

    /// The point `n_steps` away in `direction`, which the caller knows to be on the map.
    #[inline]
    pub const fn leap(self, direction: Direction, n_steps: u32) -> Self {
        let (dx, dy) = direction.offset();
        Self(self.0.wrapping_add_signed(((dy << 16) + dx) * n_steps as i32))
    }

    /// The fewest moves to `other` across open ground.
    #[inline]
    pub fn steps_to(self, other: Self) -> u32 {
        self.x().abs_diff(other.x()).max(self.y().abs_diff(other.y()))
    }

    /// The same position, unpacked.
    #[inline]
    pub const fn cell(self) -> Cell {
        Cell::new(self.x() as i32, self.y() as i32)
    }
}

impl fmt::Debug for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.cell(), f)
    }
}

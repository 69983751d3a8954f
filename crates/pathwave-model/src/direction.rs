use std::ops::{BitAnd, BitOr, Not};

/// A side of a cell, and so the straight move that leaves through it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// Towards greater `x`.
    East,
    /// Towards greater `y`.
    South,
    /// Towards lesser `x`.
    West,
    /// Towards lesser `y`.
    North,
}

/// One of the eight moves, numbered clockwise so that a turn is an addition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
#[expect(missing_docs, reason = "compass points")]
pub enum Direction {
    East,
    SouthEast,
    South,
    SouthWest,
    West,
    NorthWest,
    North,
    NorthEast,
}

impl Direction {
    /// The order in which the tie rule tries the moves.
    pub const TIE_ORDER: [Self; 8] = [
        Self::East,
        Self::South,
        Self::West,
        Self::North,
        Self::SouthEast,
        Self::SouthWest,
        Self::NorthWest,
        Self::NorthEast,
    ];

    /// The direction that is `eighths` of a turn clockwise from east.
    #[inline]
    pub const fn from_eighths(eighths: u32) -> Self {
        match eighths % 8 {
            0 => Self::East,
            1 => Self::SouthEast,
            2 => Self::South,
            3 => Self::SouthWest,
            4 => Self::West,
            5 => Self::NorthWest,
            6 => Self::North,
            _ => Self::NorthEast,
        }
    }

    /// This direction, turned clockwise by `eighths` of a turn.
    #[inline]
    pub const fn turned(self, eighths: i32) -> Self {
        Self::from_eighths((self as u32).wrapping_add_signed(eighths))
    }

    /// The direction's place in [`TIE_ORDER`](Self::TIE_ORDER).
    #[inline]
    pub const fn rank(self) -> u8 {
        self as u8 / 2 + 4 * (self as u8 % 2)
    }

    /// The way back.
    #[inline]
    pub const fn opposite(self) -> Self {
        self.turned(4)
    }

    /// Whether the move changes both coordinates.
    #[inline]
    pub const fn is_diagonal(self) -> bool {
        self as u8 % 2 == 1
    }

    /// What the move adds to `x` and `y`.
    #[inline]
    pub const fn offset(self) -> (i32, i32) {
        const OFFSETS: [(i32, i32); 8] =
            [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];
        OFFSETS[self as usize]
    }
}

impl From<Side> for Direction {
    fn from(side: Side) -> Self {
        Self::from_eighths(2 * side as u32)
    }
}

/// A set of directions, one bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Moves(pub u8);

impl Moves {
    /// The empty set.
    pub const NONE: Self = Self(0);
    /// All eight directions.
    pub const ALL: Self = Self(0xff);
    /// East, south, west and north.
    pub const STRAIGHT: Self = Self(0x55);

    /// The set of `direction` alone.
    #[inline]
    pub const fn only(direction: Direction) -> Self {
        Self(1 << direction as u8)
    }

    /// Whether `direction` is in the set.
    #[inline]
    pub const fn contains(self, direction: Direction) -> bool {
        self.0 >> direction as u8 & 1 == 1
    }

    /// Whether the set is empty.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The diagonals that are not in the set, although the straight moves on both sides are.
    #[inline]
    pub const fn corners(self) -> Self {
        Self(self.0.rotate_left(1) & self.0.rotate_right(1) & !self.0 & !Self::STRAIGHT.0)
    }

    /// The directions in the set, clockwise from east.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Direction> + Clone {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let first = (rest != 0).then(|| Direction::from_eighths(rest.trailing_zeros()))?;
            rest &= rest - 1;
            Some(first)
        })
    }
}

impl FromIterator<Direction> for Moves {
    fn from_iter<I: IntoIterator<Item = Direction>>(directions: I) -> Self {
        directions.into_iter().map(Self::only).fold(Self::NONE, Self::bitor)
    }
}

impl BitOr for Moves {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Moves {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Moves {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

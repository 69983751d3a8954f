//! Hexagons in offset coordinates.
//!
//! Each of their six moves is one of the eight of a square, so a layer of them is one of squares that
//! lacks half of its diagonals. Hexagons lie in *lines*, rows or columns, and every other line is
//! *shifted* by half a cell. The names and the axial coordinates are those of Patel's "Hexagonal Grids".

use crate::{Cell, Direction, Moves};

/// The distance from one line to the next, √3 / 2.
const PITCH: f64 = 0.866_025_403_784_438_6;
/// From the centre of a hexagon to a vertex, 1 / √3.
const RADIUS: f64 = 0.577_350_269_189_625_8;

/// How the cells of a map lie if they are hexagons.
///
/// Lengths are between centres, and that between two neighbours is one cell.
///
/// ```
/// # use pathwave_model::{Cell, HexLayout};
/// let layout = HexLayout::OddR;
/// assert_eq!(layout.to_axial((3, 3)), [2, 3]);
/// assert_eq!(layout.distance((0, 0), (3, 3)), 5);
/// assert_eq!(layout.cell_at(layout.centre((3, 3))), Cell::new(3, 3));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HexLayout {
    /// Pointed tops, with the odd rows shifted to the right.
    OddR,
    /// Pointed tops, with the even rows shifted to the right.
    EvenR,
    /// Flat tops, with the odd columns shifted down.
    OddQ,
    /// Flat tops, with the even columns shifted down.
    EvenQ,
}

impl HexLayout {
    /// Each layout with its name. Stored maps and paths rest on the order.
    #[doc(hidden)]
    pub const NAMED: [(&str, Self); 4] = [
        ("odd-r", Self::OddR),
        ("even-r", Self::EvenR),
        ("odd-q", Self::OddQ),
        ("even-q", Self::EvenQ),
    ];

    /// The six moves, clockwise: in a row, in a shifted row, in a column and in a shifted column.
    #[doc(hidden)]
    pub const RINGS: [[Direction; 6]; 4] = {
        use Direction::{East, North, NorthEast, NorthWest, South, SouthEast, SouthWest, West};
        [
            [East, South, SouthWest, West, NorthWest, North],
            [East, SouthEast, South, West, North, NorthEast],
            [East, South, West, NorthWest, North, NorthEast],
            [SouthEast, South, SouthWest, West, North, East],
        ]
    };

    /// The name that the command line takes, such as `odd-r`.
    pub const fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    /// The axial coordinates `[q, r]` of `cell`. Both rise from 0 at cell (0, 0), as x and y do.
    pub fn to_axial(self, cell: impl Into<Cell>) -> [i32; 2] {
        let [along, line] = self.by_line(cell.into().into());
        self.by_line([along.wrapping_sub(self.drift(line)), line])
    }

    /// The cell that has these axial coordinates.
    pub fn from_axial(self, axial: [i32; 2]) -> Cell {
        let [along, line] = self.by_line(axial);
        self.by_line([along.wrapping_add(self.drift(line)), line]).into()
    }

    /// The six cells round `cell`, clockwise. Some may be off the map.
    pub fn neighbours(self, cell: impl Into<Cell>) -> [Cell; 6] {
        let cell = cell.into();
        self.ring(cell).map(|direction| cell.step(direction))
    }

    /// The fewest steps between two cells across open ground, saturating.
    #[inline]
    pub fn distance(self, from: impl Into<Cell>, to: impl Into<Cell>) -> u32 {
        let [halves, lines] = self.gaps(from.into(), to.into());
        lines.max((halves + lines) / 2).try_into().unwrap_or(u32::MAX)
    }

    /// The centre of `cell`, in cells from the top left corner of the box round the map.
    /// A [`Placement`](crate::Placement) puts that in the world.
    pub fn centre(self, cell: impl Into<Cell>) -> [f64; 2] {
        let [along, line] = self.by_line(cell.into().into());
        let shift = if self.shifts(line) { 1.0 } else { 0.5 };
        self.by_line([f64::from(along) + shift, f64::from(line) * PITCH + RADIUS])
    }

    /// The cell that holds such a point. It is far off the map if the point is NaN.
    pub fn cell_at(self, point: [f64; 2]) -> Cell {
        let whole = |at: f64| if at.is_nan() { i32::MIN } else { at.floor() as i32 };
        let [along, across] = self.by_line(point);
        let line = whole((across - RADIUS) / PITCH);
        let [before, after] = [line, line.saturating_add(1)].map(|line| {
            let along = whole(along - if self.shifts(line) { 0.5 } else { 0.0 });
            Cell::from(self.by_line([along, line]))
        });
        let gap = |cell| {
            let [x, y] = self.centre(cell);
            (x - point[0]) * (x - point[0]) + (y - point[1]) * (y - point[1])
        };
        if gap(after) < gap(before) { after } else { before }
    }

    /// The width and the height of the box round a map of so many columns and rows.
    pub fn size(self, width: u32, height: u32) -> [f64; 2] {
        let [along, lines] = self.by_line([width, height].map(f64::from));
        self.by_line([along + 0.5, (lines - 1.0) * PITCH + 2.0 * RADIUS])
    }

    /// Whether its lines are rows.
    #[doc(hidden)]
    #[inline]
    pub const fn has_rows(self) -> bool {
        matches!(self, Self::OddR | Self::EvenR)
    }

    /// Whether the line of this number is shifted.
    #[doc(hidden)]
    #[inline]
    pub const fn shifts(self, line: i32) -> bool {
        (line & 1 == 1) == matches!(self, Self::OddR | Self::OddQ)
    }

    #[doc(hidden)]
    #[inline]
    pub fn is_shifted(self, cell: Cell) -> bool {
        self.shifts(self.by_line(cell.into())[1])
    }

    /// The moves out of `cell`, clockwise. Each place has one heading in the plane, in all lines.
    #[doc(hidden)]
    #[inline]
    pub fn ring(self, cell: Cell) -> &'static [Direction; 6] {
        &Self::RINGS[2 * usize::from(!self.has_rows()) + usize::from(self.is_shifted(cell))]
    }

    pub(crate) fn moves(self, cell: Cell) -> Moves {
        self.ring(cell).iter().copied().collect()
    }

    /// From `[x, y]` to the place along a line and the line, or back.
    #[inline]
    fn by_line<T>(self, [x, y]: [T; 2]) -> [T; 2] {
        if self.has_rows() { [x, y] } else { [y, x] }
    }

    /// How far the axis through cell (0, 0) has moved along `line`.
    fn drift(self, line: i32) -> i32 {
        (line >> 1) + (line & i32::from(self.shifts(0)))
    }

    /// How far apart two centres are: in half cells along the lines, and in lines.
    #[inline]
    fn gaps(self, from: Cell, to: Cell) -> [u64; 2] {
        let [from, to] = [from, to].map(|cell| {
            let [along, line] = self.by_line(cell.into());
            [2 * i64::from(along) + i64::from(self.shifts(line)), line.into()]
        });
        [from[0].abs_diff(to[0]), from[1].abs_diff(to[1])]
    }
}

/// The square of the distance between the centres of two cells, saturating. It is a whole number for
/// hexagons as for squares.
#[inline]
pub fn squared_gap(hex: Option<HexLayout>, from: Cell, to: Cell) -> u64 {
    hex.map_or_else(|| from.squared_gap(to), |layout| squared(layout.gaps(from, to)))
}

/// The least and the most that this is for any cells which are so many columns and rows apart. Both rise
/// with each.
pub(crate) fn squared_gaps(hex: Option<HexLayout>, apart: [u32; 2]) -> [u64; 2] {
    let [dx, dy] = apart.map(u64::from);
    let Some(layout) = hex else { return [dx.pow(2).saturating_add(dy.pow(2)); 2] };
    let [along, lines] = layout.by_line([dx, dy]);
    [(2 * along).saturating_sub(1), 2 * along + 1].map(|halves| squared([halves, lines]))
}

fn squared([halves, lines]: [u64; 2]) -> u64 {
    ((u128::from(halves).pow(2) + 3 * u128::from(lines).pow(2)) / 4).try_into().unwrap_or(u64::MAX)
}

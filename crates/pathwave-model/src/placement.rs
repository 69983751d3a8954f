use crate::{Cell, HexLayout, Length, ModelError, Pose, Profile};

/// Where a map lies in the world, for converting between positions and cells.
///
/// Positions are anything that converts to and from `[f32; 2]`, such as the `Vec2` of any version
/// of glam. A unit's position is the centre of its footprint.
///
/// ```
/// # use pathwave_model::{Cell, Placement, Profile};
/// use glam::Vec2;
///
/// let placement = Placement::new(Vec2::new(-10.0, -10.0), 0.5);
/// assert_eq!(placement.cell_at(Vec2::new(-9.2, -10.1)), Cell::new(1, -1));
/// assert_eq!(placement.position_of::<Vec2>((1, 0)), Vec2::new(-9.25, -9.75));
///
/// // A unit of two cells a side stands on its first, and is centred on the corner between the four.
/// let tank = placement.for_unit(&Profile::default().with_unit_size(2)?);
/// assert_eq!(tank.position_of::<Vec2>((1, 0)), Vec2::new(-9.0, -9.5));
/// assert_eq!(tank.cell_at(Vec2::new(-9.2, -9.3)), Cell::new(1, 0));
/// # Ok::<(), pathwave_model::ModelError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Placement {
    origin: [f64; 2],
    cell_size: f64,
    yaw_sin_cos: (f64, f64),
    /// The map's height, if its rows run against the world's y.
    n_flipped_rows: Option<f64>,
    /// From the corner of the cell that a unit stands on to its centre, in cells.
    centre: f64,
    hex: Option<HexLayout>,
}

impl Placement {
    /// Square cells, where `origin` is the map's corner with the least x and y.
    pub fn new(origin: impl Into<[f32; 2]>, cell_size: f32) -> Self {
        Self::new_f64(origin.into().map(f64::from), cell_size.into())
    }

    /// Like [`new`](Self::new), for a world too large for single precision.
    pub fn new_f64(origin: [f64; 2], cell_size: f64) -> Self {
        Self {
            origin,
            cell_size,
            yaw_sin_cos: (0.0, 1.0),
            n_flipped_rows: None,
            centre: 0.5,
            hex: None,
        }
    }

    /// For a world whose y grows upwards. The origin is then at the last of `map_height` rows.
    pub fn with_y_up(self, map_height: u32) -> Self {
        Self { n_flipped_rows: Some(map_height.into()), ..self }
    }

    /// For a map of hexagons. The cell size is then the distance between the centres of two neighbours, and
    /// the origin a corner of the [box](HexLayout::size) round the map.
    pub fn with_hexagons(self, layout: impl Into<Option<HexLayout>>) -> Self {
        Self { hex: layout.into(), ..self }
    }

    /// Turns the map about its origin, from the world's x axis towards its y axis.
    pub fn with_yaw(self, radians: f64) -> Self {
        Self { yaw_sin_cos: radians.sin_cos(), ..self }
    }

    /// For the unit of `profile`.
    pub fn for_unit(self, profile: &Profile) -> Self {
        Self { centre: if profile.unit_size().is_multiple_of(2) { 1.0 } else { 0.5 }, ..self }
    }

    /// The origin, the cell size, the sine and cosine of the yaw, and the flipped rows or 0.
    #[doc(hidden)]
    pub fn to_numbers(self) -> [f64; 6] {
        let ([x, y], (sin, cos)) = (self.origin, self.yaw_sin_cos);
        [x, y, self.cell_size, sin, cos, self.n_flipped_rows.unwrap_or(0.0)]
    }

    #[doc(hidden)]
    pub fn from_numbers([x, y, cell_size, sin, cos, n_rows]: [f64; 6]) -> Self {
        let n_flipped_rows = (n_rows > 0.0).then_some(n_rows);
        Self { yaw_sin_cos: (sin, cos), n_flipped_rows, ..Self::new_f64([x, y], cell_size) }
    }

    /// The side of a cell.
    pub fn cell_size(self) -> f64 {
        self.cell_size
    }

    /// `distance`, which is in the units of the world, as a length in cells.
    ///
    /// # Errors
    /// If it is negative or NaN.
    pub fn length(self, distance: f64) -> Result<Length, ModelError> {
        Length::from_cells(distance / self.cell_size)
    }

    /// The cell that a unit at `position` stands on. It may be off the map, and is if the position is
    /// NaN.
    pub fn cell_at(self, position: impl Into<[f32; 2]>) -> Cell {
        self.cell_at_f64(position.into().map(f64::from))
    }

    /// Like [`cell_at`](Self::cell_at), in double precision.
    pub fn cell_at_f64(self, [x, y]: [f64; 2]) -> Cell {
        if let Some(layout) = self.hex {
            return layout.cell_at(self.point_at([x, y]));
        }
        let ((sin, cos), shift) = (self.yaw_sin_cos, self.centre - 0.5);
        let (dx, dy) = (x - self.origin[0], y - self.origin[1]);
        let [x, y] = [cos * dx + sin * dy, cos * dy - sin * dx].map(|at| at / self.cell_size);
        let row =
            self.n_flipped_rows.map_or((y - shift).floor(), |n| n - 1.0 - (y + shift).floor());
        [(x - shift).floor(), row].map(|at| if at.is_nan() { i32::MIN } else { at as i32 }).into()
    }

    /// The position of a unit that stands on `cell`.
    pub fn position_of<P: From<[f32; 2]>>(self, cell: impl Into<Cell>) -> P {
        self.position_of_f64(cell).map(|at| at as f32).into()
    }

    /// Like [`position_of`](Self::position_of), in double precision.
    pub fn position_of_f64(self, cell: impl Into<Cell>) -> [f64; 2] {
        let cell @ Cell { x, y } = cell.into();
        let square = [x, y].map(|at| f64::from(at) + self.centre);
        self.in_world(self.hex.map_or(square, |layout| layout.centre(cell)))
    }

    /// `pose`, which is on the map, in the world.
    pub fn pose_of(self, Pose { position, direction: [dx, dy] }: Pose) -> Pose {
        let (sin, cos) = self.yaw_sin_cos;
        let dy = if self.n_flipped_rows.is_some() { 0.0 - dy } else { dy };
        Pose {
            position: self.position_at(position),
            direction: [cos * dx - sin * dy, sin * dx + cos * dy],
        }
    }

    /// The position of a unit at `point` of the map, which is in cells as in a [`Pose`].
    #[doc(hidden)]
    pub fn position_at(self, point: [f64; 2]) -> [f64; 2] {
        self.in_world(point.map(|at| at + (self.centre - 0.5)))
    }

    /// The reverse.
    #[doc(hidden)]
    pub fn point_at(self, [x, y]: [f64; 2]) -> [f64; 2] {
        let ((sin, cos), dx, dy) = (self.yaw_sin_cos, x - self.origin[0], y - self.origin[1]);
        let [x, y] = [cos * dx + sin * dy, cos * dy - sin * dx].map(|at| at / self.cell_size);
        [x, self.flipped(y)].map(|at| at - (self.centre - 0.5))
    }

    fn flipped(self, y: f64) -> f64 {
        let height = |n_rows: f64| self.hex.map_or(n_rows, |it| it.size(1, n_rows as u32)[1]);
        self.n_flipped_rows.map_or(y, |n_rows| height(n_rows) - y)
    }

    fn in_world(self, [x, y]: [f64; 2]) -> [f64; 2] {
        let (sin, cos) = self.yaw_sin_cos;
        let [x, y] = [x, self.flipped(y)].map(|at| at * self.cell_size);
        [self.origin[0] + cos * x - sin * y, self.origin[1] + sin * x + cos * y]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turned_map_with_y_up_converts_both_ways() {
        let placement = Placement::new_f64([10.0, 20.0], 2.0).with_y_up(4);
        assert_eq!(placement.position_of_f64((0, 3)), [11.0, 21.0]);
        assert_eq!(placement.cell_at_f64([12.0, 22.0]), Cell::new(1, 2));
        assert_eq!(placement.cell_at_f64([f64::NAN, 22.0]).x, i32::MIN);

        let turned = placement.with_yaw(std::f64::consts::FRAC_PI_2);
        assert_eq!(turned.position_of::<[f32; 2]>((2, 3)), [9.0, 25.0]);
        for size in 1..=4 {
            let unit = turned.for_unit(&Profile::default().with_unit_size(size).unwrap());
            let [x, y] = unit.position_of_f64((-3, 7));
            assert_eq!(
                [-0.9, 0.9].map(|by| unit.cell_at_f64([x + by, y + by])),
                [Cell::new(-3, 7); 2]
            );
        }
    }
}

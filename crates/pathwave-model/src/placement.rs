use crate::{Cell, Profile};

/// Where a map lies in the world, for converting between positions and cells.
///
/// Positions are anything that converts to and from `[f32; 2]`, such as the `Vec2` of any version
/// of glam. A unit's position is the centre of its footprint.
///
/// ```
/// # use pathwave_model::{Cell, Placement, Profile};
/// use glam::Vec2;
///
/// let ground = Placement::new(Vec2::new(-10.0, -10.0), 0.5);
/// assert_eq!(ground.cell_at(Vec2::new(-9.2, -10.1)), Cell::new(1, -1));
/// assert_eq!(ground.position_of::<Vec2>((1, 0)), Vec2::new(-9.25, -9.75));
///
/// // A unit of two cells a side stands on its first, and is centred on the corner between the four.
/// let tank = ground.for_unit(&Profile::default().with_unit_size(2)?);
/// assert_eq!(tank.position_of::<Vec2>((1, 0)), Vec2::new(-9.0, -9.5));
/// assert_eq!(tank.cell_at(Vec2::new(-9.2, -9.3)), Cell::new(1, 0));
/// # Ok::<(), pathwave_model::ModelError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    origin: [f64; 2],
    cell_size: [f64; 2],
    /// From the corner of the cell that a unit stands on to its centre, in cells.
    centre: f64,
}

impl Placement {
    /// Square cells, where `origin` is the outer corner of cell (0, 0).
    pub fn new(origin: impl Into<[f32; 2]>, cell_size: f32) -> Self {
        Self { origin: origin.into().map(f64::from), cell_size: [cell_size.into(); 2], centre: 0.5 }
    }

    /// For a world whose y grows upwards, so that rows run against it.
    #[must_use]
    pub fn with_y_up(self) -> Self {
        Self { cell_size: [self.cell_size[0], -self.cell_size[0]], ..self }
    }

    /// For the unit of `profile`.
    #[must_use]
    pub fn for_unit(self, profile: &Profile) -> Self {
        Self { centre: if profile.unit_size().is_multiple_of(2) { 1.0 } else { 0.5 }, ..self }
    }

    /// The cell that a unit at `position` stands on. It may be off the map, and is if the position is
    /// no number.
    pub fn cell_at(self, position: impl Into<[f32; 2]>) -> Cell {
        let position = position.into();
        let along = |axis: usize| {
            (f64::from(position[axis]) - self.origin[axis]) / self.cell_size[axis] + 0.5
                - self.centre
        };
        [0, 1]
            .map(along)
            .map(|cells| if cells.is_nan() { i32::MIN } else { cells.floor() as i32 })
            .into()
    }

    /// The position of a unit that stands on `cell`.
    pub fn position_of<P: From<[f32; 2]>>(self, cell: impl Into<Cell>) -> P {
        let Cell { x, y } = cell.into();
        let along = |(axis, at): (usize, i32)| {
            (self.origin[axis] + (f64::from(at) + self.centre) * self.cell_size[axis]) as f32
        };
        [(0, x), (1, y)].map(along).into()
    }
}

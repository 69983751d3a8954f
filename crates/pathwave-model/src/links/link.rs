use bytemuck::{Pod, Zeroable};

use crate::{Cell, ModelError};

/// The number of a link on its map. Of two links that are equally good, a path takes the lower.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct LinkId(pub u32);

/// A kind of link, such as a ladder. A [`Profile`](crate::Profile) says which kinds a unit may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkKind(pub u8);

/// A one-way move between any two cells. A unit can take it if it fits at both ends.
///
/// ```
/// # use pathwave_model::{Link, LinkKind, Map};
/// const LADDER: LinkKind = LinkKind(1);
/// let mut map = Map::new(3, 1, &[1, 0, 1])?;
/// let up = Link::new((0, 0), (2, 0), 2.5)?.with_kind(LADDER);
/// let id = map.add_link(up)?;
/// map.add_link(up.reversed())?;
/// assert_eq!(map.link(id), Some(up));
/// # Ok::<(), pathwave_model::ModelError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    from: Cell,
    to: Cell,
    cost: f64,
    kind: LinkKind,
}

/// Its cost is never NaN.
impl Eq for Link {}

impl Link {
    /// A link of kind 0. `cost` is in cells times weight, may be 0, and is all that the move costs. It is
    /// rounded to the unit's [scale](crate::Map::scale_for).
    ///
    /// # Errors
    /// If `cost` is negative or not finite.
    pub fn new(from: impl Into<Cell>, to: impl Into<Cell>, cost: f64) -> Result<Self, ModelError> {
        // Adding zero takes the sign off a negative one.
        let link = Self { from: from.into(), to: to.into(), cost: cost + 0.0, kind: LinkKind(0) };
        (0.0..f64::INFINITY).contains(&cost).then_some(link).ok_or(ModelError::LinkCost)
    }

    /// Sets its kind.
    #[must_use]
    pub fn with_kind(self, kind: LinkKind) -> Self {
        Self { kind, ..self }
    }

    /// The same the other way.
    #[must_use]
    pub fn reversed(self) -> Self {
        Self { from: self.to, to: self.from, ..self }
    }

    /// Where it begins.
    pub fn from(self) -> Cell {
        self.from
    }

    /// Where it ends.
    pub fn to(self) -> Cell {
        self.to
    }

    /// In cells times weight.
    pub fn cost(self) -> f64 {
        self.cost
    }

    /// Its kind.
    pub fn kind(self) -> LinkKind {
        self.kind
    }
}

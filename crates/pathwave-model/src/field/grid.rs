use crate::{Cell, Cost, Direction, FieldWords, FlowCode, Layer, LinkId, Moves, Orientation};

/// What a unit on a cell of a field does next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Flow {
    /// Nothing: the cell is off the map or blocked, or no goal is within the cost limit.
    #[default]
    Unreached,
    /// It stops, at a goal.
    Arrived,
    /// It steps to this neighbour, or takes a [link](FieldSample::link) to this cell. The tie rule picks it. In an [outward](crate::FieldSpec::outward)
    /// field, it has come from there.
    Toward(Cell),
}

impl Flow {
    const ARRIVED_NUMBER: i8 = 8;
    #[doc(hidden)]
    pub const LINK_NUMBER: i8 = 9;

    /// As field files and the bindings give it for `cell`: a place in the tie order, 8 or −1.
    fn number(self, cell: Cell) -> i8 {
        match self {
            Self::Unreached => -1,
            Self::Arrived => Self::ARRIVED_NUMBER,
            Self::Toward(next) => {
                let is_other = |it: &&Direction| it.offset() != (next.x - cell.x, next.y - cell.y);
                Direction::TIE_ORDER.iter().take_while(is_other).count() as i8
            }
        }
    }

    #[doc(hidden)]
    pub fn from_number(number: i8, cell: Cell) -> Self {
        match Direction::TIE_ORDER.get(number as usize).map(|it| it.offset()) {
            Some((dx, dy)) => Self::Toward(Cell::new(cell.x + dx, cell.y + dy)),
            None if number == Self::ARRIVED_NUMBER => Self::Arrived,
            None => Self::Unreached,
        }
    }
}

/// What a field holds for one cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct FieldSample {
    /// The next move.
    pub flow: Flow,
    /// The cost to go, the goal's starting cost included. `None` if the cell is unreached, or the
    /// field has directions only.
    pub cost: Option<Cost>,
    /// The index of the goal that the moves lead to. `None` where `cost` is.
    pub goal: Option<usize>,
    /// The link that the next move takes, if it is no step.
    pub link: Option<LinkId>,
}

impl FieldSample {
    /// The number of its flow at `cell`, or 9 for a link.
    #[doc(hidden)]
    pub fn flow_number(self, cell: Cell) -> i8 {
        self.link.map_or_else(|| self.flow.number(cell), |_| Flow::LINK_NUMBER)
    }
}

/// A whole field in host memory. Equal grids are equal bit for bit.
#[derive(Clone, Debug, Eq)]
pub struct FieldGrid {
    words: FieldWords,
    overflow: Option<Cell>,
}

/// Whether an overflow is known depends on when a field was read, so that does not count.
impl PartialEq for FieldGrid {
    fn eq(&self, other: &Self) -> bool {
        self.words == other.words
    }
}

impl FieldGrid {
    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.words.layout().extent.width
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.words.layout().extent.height
    }

    /// What the field holds for `cell`.
    pub fn sample(&self, cell: impl Into<Cell>) -> FieldSample {
        self.words.sample(cell.into())
    }

    /// A cell that shows as unreached only because its cost is beyond [`Cost::MAX`], if there is one.
    ///
    /// This is known only for a field without a cost limit that was up to date when it was read.
    pub fn overflow(&self) -> Option<Cell> {
        self.overflow
    }

    /// `layer` is the one that `words` are right for, if that is at hand.
    #[doc(hidden)]
    pub fn new(words: FieldWords, layer: Option<&Layer>, orientation: Orientation) -> Self {
        let costliest = |layer: &Layer| {
            layer.links().all().iter().map(|link| link.cost).fold(layer.costliest_step(), u32::max)
        };
        let (layer, far) =
            (layer.filter(|layer| words.may_overflow(costliest(layer))), orientation.end());
        let overflow = layer.and_then(|layer| {
            let is_reached = |point| words.flow(point) != FlowCode::UNREACHED;
            let mut missed =
                layer.extent().rect().points().filter(|&it| layer.fits(it) && !is_reached(it));
            missed.find(|&point| {
                let follows = |&it: &_| orientation.step_cost(layer, point, it).is_some();
                Moves::ALL.iter().filter(follows).any(|it| is_reached(point.step(it)))
                    || layer.links_at(far.other(), point).iter().any(|it| is_reached(it.end(far)))
            })
        });
        Self { words, overflow: overflow.map(|point| point.cell()) }
    }
}

impl FieldWords {
    /// What the field holds for `cell`.
    pub fn sample(&self, cell: Cell) -> FieldSample {
        let point = self.layout().extent.point(cell);
        let Some(point) = point.filter(|&point| self.flow(point) != FlowCode::UNREACHED) else {
            return FieldSample::default();
        };
        let (link, step) = (self.link(point), self.flow(point).direction());
        let beyond = link.map(|it| if it.from == point { it.to } else { it.from });
        let has_costs = self.layout().costs_base != 0;
        FieldSample {
            flow: step
                .map(|it| point.step(it))
                .or(beyond)
                .map_or(Flow::Arrived, |it| Flow::Toward(it.cell())),
            link: link.map(|it| it.id),
            cost: has_costs.then(|| Cost(self.cost(point))),
            goal: has_costs.then(|| self.goal(point) as usize),
        }
    }
}

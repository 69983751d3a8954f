//! Why a request has no path. The rules are relaxed one after another, until its status changes.

use std::cell::OnceCell;
use std::fmt;

use foldhash::HashMap;

use crate::space::{GoalSet, Memo};
use crate::{End, Layer, LinkKind, RegionId, RegionMap, Request, Space, Status, Surface, Threads};

/// What stands in the way: the first of these without which, and without those before it, the
/// request would get further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// The end is off the map.
    OffMap,
    /// Cells that an overlay blocks.
    Overlay,
    /// The unit's size or radius.
    Size,
    /// A one-way move or a thin wall.
    ClosedMove,
    /// Ground that the unit cannot enter.
    Terrain,
    /// A kind of link that the unit may not take. It counts before terrain.
    LinkKind,
}

/// Why a request reaches no goal. It prints as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Explanation {
    /// The status that the request has without a partial path.
    pub status: Status,
    /// The end that is off the map or blocked, or else the one in the smaller region.
    pub end: End,
    /// What stands in the way.
    pub cause: Cause,
    /// With [`Status::NoPath`], that of the start, if the unit fits there.
    pub start_region: Option<RegionId>,
    /// With that status, the largest region that has a goal, or for an area a cell of its border.
    pub goal_region: Option<RegionId>,
}

/// One for each of `requests` that reaches no goal. `layer` is compiled from `surface`.
pub fn explain(
    threads: &Threads,
    surface: Surface<'_>,
    layer: &Layer,
    requests: &[Request],
) -> Vec<Option<Explanation>> {
    let requests = Vec::from_iter(requests.iter().map(|it| it.clone().with_partial(false)));
    let (regions, memo, mut goal_regions) =
        (OnceCell::new(), &mut Memo::default(), HashMap::default());
    let mut explanations = Vec::from_iter(requests.iter().map(|request| {
        let (status, start) = (layer.examine(request, memo).err()?, layer.start_of(request));
        let (mut start_region, mut goal_region) = (None, None);
        let is_start = match status {
            Status::OutOfBounds => start.is_err(),
            Status::NoPath => {
                let regions = regions.get_or_init(|| RegionMap::new(layer));
                let size = |region: Option<RegionId>| region.map_or(0, |it| regions.n_cells(it));
                start_region = start.ok().and_then(|start| regions.region(start.cell()));
                goal_region = *goal_regions.entry(GoalSet::of(request)).or_insert_with(|| {
                    let goals = layer.goals_of(request, memo).into_iter().flatten();
                    goals
                        .map(|goal| regions.region(goal.cell()))
                        .max_by_key(|&it| (size(it), it))?
                });
                size(start_region) < size(goal_region)
            }
            _ => status == Status::StartBlocked,
        };
        let end = if is_start { End::Start } else { End::Goal };
        let cause = if status == Status::OutOfBounds { Cause::OffMap } else { Cause::Terrain };
        Some(Explanation { status, end, cause, start_region, goal_region })
    }));

    let (map, profile) = (surface.map, layer.profile().clone().with_inflation(None));
    let point_sized = profile.clone().with_radius(0);
    let relaxations: [(_, _, &dyn Fn() -> Layer); 4] = [
        (Cause::Overlay, surface.overlay.is_some(), &|| {
            Layer::new_on(threads, map, profile.clone())
        }),
        (Cause::Size, profile != point_sized, &|| Layer::new_on(threads, map, point_sized.clone())),
        (Cause::ClosedMove, map.may_have_closed_moves(), &|| {
            Layer::new_on(threads, &map.with_all_moves_open(), point_sized.clone())
        }),
        (Cause::LinkKind, map.links().any(|(_, link)| !profile.allows_link(link.kind())), &|| {
            let with_all = point_sized.clone().with_link_kinds((0..=u8::MAX).map(LinkKind));
            Layer::new_on(threads, &map.with_all_moves_open(), with_all)
        }),
    ];
    for (cause, _, compile) in relaxations.into_iter().filter(|&(_, applies, _)| applies) {
        let (relaxed, memo) = (OnceCell::new(), &mut Memo::default());
        for (request, explanation) in requests.iter().zip(&mut explanations) {
            if let Some(it) = explanation.as_mut().filter(|it| it.cause == Cause::Terrain)
                && relaxed.get_or_init(compile).examine(request, memo).err() != Some(it.status)
            {
                it.cause = cause;
            }
        }
    }
    explanations
}

impl Cause {
    /// The name that the command line prints, such as `closed_move`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::OffMap => "off_map",
            Self::Overlay => "overlay",
            Self::Size => "size",
            Self::ClosedMove => "closed_move",
            Self::Terrain => "terrain",
            Self::LinkKind => "link_kind",
        }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match (self.cause, self.status == Status::NoPath) {
            (Cause::OffMap, _) => "is off the map",
            (Cause::Overlay, false) => "is blocked by the overlay",
            (Cause::Size | Cause::ClosedMove, false) => "has too little room for the unit",
            (Cause::Terrain, false) => "is on ground that the unit cannot enter",
            (Cause::Overlay, true) => "is cut off by the overlay",
            (Cause::Size, true) => "is cut off by gaps that are too narrow for the unit",
            (Cause::ClosedMove, true) => "is cut off by one-way moves or thin walls",
            (Cause::LinkKind, _) => "is cut off by links that the unit may not take",
            (Cause::Terrain, true) => "is cut off by ground that the unit cannot enter",
        };
        write!(f, "the {} {what}", self.end.name())
    }
}

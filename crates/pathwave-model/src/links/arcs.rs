use super::LinkId;
use crate::{End, Map, Point, Profile};

/// A link that the unit of a layer can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "as in a `Link`")]
pub struct LinkArc {
    pub id: LinkId,
    pub from: Point,
    pub to: Point,
    /// It saturates.
    pub cost: u32,
}

/// The links that the unit of a layer can take.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Links {
    /// In the order of their ids.
    all: Vec<LinkArc>,
    /// For each end, in the order of that and then of their ids.
    by_end: [Vec<LinkArc>; 2],
    /// A bit for each cell where one begins or ends.
    ends: Vec<u64>,
}

impl LinkArc {
    /// Where it begins, or where it ends.
    #[inline]
    pub fn end(self, end: End) -> Point {
        if end == End::Start { self.from } else { self.to }
    }
}

impl Links {
    /// Those of `map` for the unit of `profile`. No path takes a loop, so those are dropped.
    pub(crate) fn new(map: &Map, profile: &Profile, fits: impl Fn(Point) -> bool) -> Self {
        let (extent, scale) = (map.extent(), map.scale_for(profile));
        let standing = |cell| extent.point(cell).filter(|&point| fits(point));
        let allowed = map.links().filter(|(_, link)| profile.allows_link(link.kind()));
        let all = Vec::from_iter(allowed.filter_map(|(id, link)| {
            let (from, to) = (standing(link.from())?, standing(link.to())?);
            (from != to).then(|| LinkArc { id, from, to, cost: scale.cost_of(link.cost()).0 })
        }));
        let mut ends = vec![0; if all.is_empty() { 0 } else { extent.area().div_ceil(64) }];
        for cell_ix in all.iter().flat_map(|link| [link.from, link.to]).map(|it| extent.index(it)) {
            ends[cell_ix / 64] |= 1 << (cell_ix % 64);
        }
        let by_end = [End::Start, End::Goal].map(|end| {
            let mut sorted = all.clone();
            sorted.sort_by_key(|link| link.end(end));
            sorted
        });
        Self { all, by_end, ends }
    }

    /// In the order of their ids.
    pub fn all(&self) -> &[LinkArc] {
        &self.all
    }

    /// The one that has `id`.
    pub fn get(&self, id: LinkId) -> Option<LinkArc> {
        self.all.binary_search_by_key(&id, |link| link.id).ok().map(|ix| self.all[ix])
    }

    /// Whether any begins or ends on a cell.
    #[inline]
    pub fn touch(&self, cell_ix: usize) -> bool {
        self.ends.get(cell_ix / 64).is_some_and(|word| word >> (cell_ix % 64) & 1 != 0)
    }

    /// Those that have `end` at `point`, in the order of their ids.
    pub(crate) fn at(&self, end: End, point: Point) -> &[LinkArc] {
        let sorted = &self.by_end[end as usize];
        let rest = &sorted[sorted.partition_point(|link| link.end(end) < point)..];
        &rest[..rest.partition_point(|link| link.end(end) == point)]
    }
}

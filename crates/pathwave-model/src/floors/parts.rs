use crate::{Cell, LinkId, Map, Path};

/// The part of a path that lies between two links, or between a link and an end.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PathPart {
    /// The floor that it is on.
    pub floor: usize,
    /// Its first cell, each turn and its last, as cells of that floor. If it takes no step, there is one.
    pub turning_points: Vec<Cell>,
    /// The link that the path takes next.
    pub link: Option<LinkId>,
}

impl Path<'_> {
    /// The path cut at its links, with the floor of `map` that each part is on.
    pub fn parts(self, map: &Map) -> Vec<PathPart> {
        let ends = self.links().map(|link| (link.point_ix + 1, Some(link.id)));
        let mut first_ix = 0;
        let part = |(end_ix, link)| {
            let points = &self.points[std::mem::replace(&mut first_ix, end_ix)..end_ix];
            let placed = Vec::from_iter(points.iter().filter_map(|it| map.floor_of(it.cell())));
            let turning_points = placed.iter().map(|&(_, cell)| cell).collect();
            Some(PathPart { floor: placed.first()?.0, turning_points, link })
        };
        ends.chain([(self.points.len(), None)]).filter_map(part).collect()
    }
}

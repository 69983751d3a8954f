use std::collections::BTreeMap;

use crate::map::Ground;
use crate::{Cell, Link, LinkId, Map, ModelError, Rect, Side, Terrain};

/// A fill of this many cells is as quick to paint as to subdivide.
const SMALL_FILL: u64 = 256;

/// A change to a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edit {
    cell: Cell,
    change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Change {
    Fill {
        opposite: Cell,
        terrain: Terrain,
    },
    /// The weight is the bits of an `f64`, which unlike that can be compared.
    FillWeight {
        opposite: Cell,
        weight: u64,
    },
    Close(Side),
    Open(Side),
    ThinWall(Side),
    CloseTo(Cell),
    OpenTo(Cell),
    SetLink(LinkId, Link),
    PriceLink(LinkId, u64),
    RemoveLink(LinkId),
}

impl Edit {
    /// See [`Map::set_terrain`].
    pub fn set_terrain(cell: impl Into<Cell>, terrain: Terrain) -> Self {
        let cell = cell.into();
        Self::fill(cell, cell, terrain)
    }

    /// Sets the terrain of a rectangle, given by two opposite cells of it.
    pub fn fill(corner: impl Into<Cell>, opposite: impl Into<Cell>, terrain: Terrain) -> Self {
        Self { cell: corner.into(), change: Change::Fill { opposite: opposite.into(), terrain } }
    }

    /// See [`Map::set_weight`].
    pub fn set_weight(cell: impl Into<Cell>, weight: f64) -> Self {
        let cell = cell.into();
        Self::fill_weight(cell, cell, weight)
    }

    /// Sets the wide weight of a rectangle, given by two opposite cells of it.
    pub fn fill_weight(corner: impl Into<Cell>, opposite: impl Into<Cell>, weight: f64) -> Self {
        let change = Change::FillWeight { opposite: opposite.into(), weight: weight.to_bits() };
        Self { cell: corner.into(), change }
    }

    /// See [`Map::close_move`].
    pub fn close_move(cell: impl Into<Cell>, side: Side) -> Self {
        Self { cell: cell.into(), change: Change::Close(side) }
    }

    /// See [`Map::open_move`].
    pub fn open_move(cell: impl Into<Cell>, side: Side) -> Self {
        Self { cell: cell.into(), change: Change::Open(side) }
    }

    /// See [`Map::close_move_to`].
    pub fn close_move_to(cell: impl Into<Cell>, neighbour: impl Into<Cell>) -> Self {
        Self { cell: cell.into(), change: Change::CloseTo(neighbour.into()) }
    }

    /// See [`Map::open_move_to`].
    pub fn open_move_to(cell: impl Into<Cell>, neighbour: impl Into<Cell>) -> Self {
        Self { cell: cell.into(), change: Change::OpenTo(neighbour.into()) }
    }

    /// See [`Map::add_thin_wall`].
    pub fn add_thin_wall(cell: impl Into<Cell>, side: Side) -> Self {
        Self { cell: cell.into(), change: Change::ThinWall(side) }
    }

    /// Adds a link, or replaces the one that has this number. See [`Map::set_link`].
    pub fn set_link(id: LinkId, link: Link) -> Self {
        Self { cell: Cell::default(), change: Change::SetLink(id, link) }
    }

    /// Gives a link that is there another cost, in cells times weight.
    pub fn set_link_cost(id: LinkId, cost: f64) -> Self {
        Self { cell: Cell::default(), change: Change::PriceLink(id, cost.to_bits()) }
    }

    /// Removes a link that is there.
    pub fn remove_link(id: LinkId) -> Self {
        Self { cell: Cell::default(), change: Change::RemoveLink(id) }
    }

    /// Notes in `edited` what it makes of a link, which is `None` if that is removed.
    fn note_link(
        self,
        map: &Map,
        edited: &mut BTreeMap<LinkId, Option<Link>>,
    ) -> Result<(), ModelError> {
        let known = |id: LinkId| {
            let link = edited.get(&id).copied().unwrap_or_else(|| map.link(id));
            link.ok_or(ModelError::UnknownLink(id.0))
        };
        let (id, link) = match self.change {
            Change::SetLink(id, link) => (id, map.check_link(id, link).map(|()| Some(link))?),
            Change::PriceLink(id, cost) => {
                let old = known(id)?;
                (
                    id,
                    Some(
                        Link::new(old.from(), old.to(), f64::from_bits(cost))?
                            .with_kind(old.kind()),
                    ),
                )
            }
            Change::RemoveLink(id) => (id, known(id).map(|_| None)?),
            _ => return Ok(()),
        };
        edited.insert(id, link);
        Ok(())
    }

    /// The cells that the edit may change, unless it is of a link.
    fn rect(self, map: &Map) -> Result<Option<Rect>, ModelError> {
        let here = Rect::at(map.extent().locate(self.cell)?);
        Ok(Some(match self.change {
            Change::SetLink(..) | Change::PriceLink(..) | Change::RemoveLink(_) => return Ok(None),
            Change::Fill { opposite, .. } | Change::FillWeight { opposite, .. } => {
                here.hull(Rect::at(map.extent().locate(opposite)?))
            }
            Change::Close(_) | Change::Open(_) => here,
            Change::CloseTo(to) | Change::OpenTo(to) => {
                map.move_between(self.cell, to).map(|_| here)?
            }
            Change::ThinWall(_) => here.grown(1, map.extent()),
        }))
    }

    /// What it puts on those cells, if it is a fill.
    fn ground(self, map: &Map) -> Result<Option<Ground>, ModelError> {
        match self.change {
            Change::Fill { terrain, .. } => map.ground_of_terrain(terrain).map(Some),
            Change::FillWeight { weight, .. } => {
                map.ground_of_weight(self.cell, f64::from_bits(weight)).map(Some)
            }
            _ => Ok(None),
        }
    }
}

/// Makes `edits` in order, and returns the rectangles that they may have changed.
///
/// # Errors
/// If any edit names a cell off the map, a link that is not there, or ground that the map cannot hold.
/// None is then made.
pub fn apply_edits(map: &mut Map, edits: &[Edit]) -> Result<Vec<Rect>, ModelError> {
    let rects = edits.iter().map(|edit| edit.rect(map)).collect::<Result<Vec<_>, _>>()?;
    let (mut fills, mut links) = (Vec::new(), BTreeMap::new());
    for (edit, &rect) in edits.iter().zip(&rects) {
        fills.extend(rect.zip(edit.ground(map)?));
        edit.note_link(map, &mut links)?;
    }
    let mut rects = Vec::from_iter(rects.into_iter().flatten());
    for (id, new) in links {
        let old = map.remove_link(id);
        map.links.extend(new.map(|link| (id, link)));
        let ends = old.into_iter().chain(new).flat_map(|link| [link.from(), link.to()]);
        rects.extend(ends.filter_map(|cell| map.extent().point(cell)).map(Rect::at));
    }
    for &Edit { cell, change } in edits {
        match change {
            Change::Fill { .. } | Change::FillWeight { .. } => {}
            Change::SetLink(..) | Change::PriceLink(..) | Change::RemoveLink(_) => {}
            Change::Close(side) => map.close_move(cell, side)?,
            Change::Open(side) => map.open_move(cell, side)?,
            Change::CloseTo(to) => map.close_move_to(cell, to)?,
            Change::OpenTo(to) => map.open_move_to(cell, to)?,
            Change::ThinWall(side) => map.add_thin_wall(cell, side)?,
        }
    }
    for_visible_fills(&fills, &mut |rect, ground| map.fill(rect, ground));
    Ok(rects)
}

/// Hands `fills` to `paint` in order, less most of the parts that later ones hide.
///
/// This is Warnock's hidden-surface algorithm, with halves for quarters: subdivide until one fill
/// hides those before it, or little is left to paint.
fn for_visible_fills<T: Copy>(fills: &[(Rect, T)], paint: &mut impl FnMut(Rect, T)) {
    let Some(hull) = fills.iter().map(|&(rect, _)| rect).reduce(Rect::hull) else { return };
    let fills = &fills[fills.iter().rposition(|&(rect, _)| rect == hull).unwrap_or(0)..];
    let area: u64 = fills.iter().map(|(rect, _)| rect.area()).sum();
    if fills.len() <= 2 || area <= SMALL_FILL * fills.len() as u64 {
        return fills.iter().for_each(|&(rect, ground)| paint(rect, ground));
    }
    for half in hull.halves() {
        let clip = |&(rect, ground): &(Rect, _)| Some((rect.intersection(half)?, ground));
        for_visible_fills(&Vec::from_iter(fills.iter().filter_map(clip)), paint);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Dice;

    #[test]
    fn overlapping_fills_end_as_if_made_in_turn_and_paint_far_less() {
        let dice = &mut Dice(6);
        let fills: Vec<_> = (0..500).map(|nth| (dice.rect(256, 256), Terrain(nth as u8))).collect();
        let mut expected = Map::from_fn(256, 256, |_| Terrain::OPEN).unwrap();
        let (mut map, mut n_painted) = (expected.clone(), 0);
        for &(rect, terrain) in &fills {
            rect.points().for_each(|point| expected.set_terrain(point.cell(), terrain).unwrap());
        }
        for_visible_fills(&fills, &mut |rect, terrain| {
            map.fill(rect, map.ground_of_terrain(terrain).unwrap());
            n_painted += rect.area();
        });
        assert_eq!(map, expected);
        assert!(n_painted < 10 * 256 * 256, "{n_painted}");
    }
}

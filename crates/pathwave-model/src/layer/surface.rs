//! The weight of each single cell: its own, raised by inflation, plus any overlay, over its speed limit.

use super::clearance::Clearance;
use crate::map::FULL_SPEED;
use crate::wide::WideWeights;
use crate::{Map, Overlay, Point, Profile, Rect, WideWeight};

/// A map, and what lies on top of it.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "named by their types")]
pub struct Surface<'a> {
    pub map: &'a Map,
    pub overlay: Option<&'a Overlay>,
}

impl<'a> From<&'a Map> for Surface<'a> {
    fn from(map: &'a Map) -> Self {
        Self { map, overlay: None }
    }
}

impl Surface<'_> {
    #[inline]
    fn added_at(self, point: Point) -> Option<f32> {
        self.overlay.map_or(Some(0.0), |overlay| overlay.added_at(point))
    }
}

/// Those of a rectangle, for one kind of unit.
pub(super) struct CellWeights<'a> {
    surface: Surface<'a>,
    profile: &'a Profile,
    /// All beyond this counts as off the map.
    floor: Rect,
    clearance: Option<Clearance>,
}

impl<'a> CellWeights<'a> {
    /// `None` if all are as the map and the profile give them.
    pub fn new(
        surface: Surface<'a>,
        profile: &'a Profile,
        floor: Rect,
        rect: Rect,
    ) -> Option<Self> {
        let (map, reach) = (surface.map, profile.wall_reach());
        let is_wall = |point| {
            let weight = profile.weight(map.terrain_at(point)).factor();
            weight.and(surface.added_at(point)).is_none() && floor.contains(point)
        };
        let clearance = (reach > 0).then(|| Clearance::new(rect, reach, map.extent(), is_wall));
        let overhangs = profile.unit_size() > 1 && map.n_floors() > 1;
        (clearance.is_some()
            || overhangs
            || surface.overlay.is_some()
            || map.may_have_speed_limits())
        .then_some(Self { surface, profile, floor, clearance })
    }

    /// 0 for a wall, and where a round unit does not fit.
    #[inline]
    pub fn byte(&self, point: Point) -> u8 {
        let weight = || {
            let own = self.profile.weight(self.surface.map.terrain_at(point)).factor()?.get();
            let added = self.surface.added_at(point)?;
            let inflated = own.max(self.inflated(self.squared_gap(point)?));
            Some(inflated.saturating_add((added + 0.5) as u8))
        };
        weight().unwrap_or(0)
    }

    /// It means nothing where the [byte](Self::byte) is 0.
    #[inline]
    pub fn wide(&self, wide: &WideWeights, point: Point) -> WideWeight {
        let map = self.surface.map;
        let weight = || {
            let own = wide.each[map.extent().index(point)].units();
            let least = f64::from(self.inflated(self.squared_gap(point)?)) * wide.scale.get();
            let sum = own.max(least) + f64::from(self.surface.added_at(point)?);
            let slowed = sum * f64::from(FULL_SPEED) / f64::from(map.speed_limit_at(point));
            Some(WideWeight::from_units(slowed))
        };
        weight().unwrap_or(WideWeight::WALL)
    }

    /// The squared distance to the nearest wall, unless the unit touches one or the floor's edge.
    #[inline]
    fn squared_gap(&self, point: Point) -> Option<u64> {
        let Rect { left, top, right, bottom } = Some(self.floor).filter(|it| it.contains(point))?;
        let Some(clearance) = &self.clearance else { return Some(u64::MAX) };
        let (radius, x, y) = (self.profile.radius(), point.x(), point.y());
        let to_edge = (x + 1 - left).min(y + 1 - top).min(right - x).min(bottom - y);
        Some(clearance.squared_gap(point))
            .filter(|&gap| gap > radius.squared() && to_edge > radius.whole_cells())
    }

    /// The least weight at that distance.
    #[inline]
    fn inflated(&self, squared_gap: u64) -> u8 {
        let inflation = self.profile.inflation();
        inflation.and_then(|it| it.weight(squared_gap, self.profile.radius())).unwrap_or(0)
    }
}

//! A place for each member of a group, and who goes where.

use std::sync::Arc;

use foldhash::HashSet;

use super::body::Body;
use super::error::CrowdError;
use super::fixed::{CELL, Xy};
use crate::{Cell, Layer, ModelError, Point};

/// Within a part of a group that has no more members, every pair is tried.
const MOST_TO_PAIR: usize = 256;

/// The places that a group is sent to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Formation {
    centre: Cell,
    offsets: Arc<[Cell]>,
}

impl Formation {
    /// The places that are the shortest walk from `centre`, with room for the largest member at each.
    pub fn around(centre: impl Into<Cell>) -> Self {
        Self { centre: centre.into(), offsets: Arc::default() }
    }

    /// Takes the cells at these offsets from the centre first, in order: a line, a wedge or any other shape.
    /// One is passed over if it cannot be reached from the centre, or is too near one before it.
    pub fn with_shape(self, offsets: impl IntoIterator<Item = impl Into<Cell>>) -> Self {
        Self { offsets: offsets.into_iter().map(Into::into).collect(), ..self }
    }

    /// A place for each of `members`.
    #[doc(hidden)]
    pub fn assign(&self, layer: &Layer, members: &[Body]) -> Result<Vec<Cell>, ModelError> {
        let centre = layer.extent().locate(self.centre)?;
        let Some(radius) = members.iter().map(|it| it.radius).max() else { return Ok(Vec::new()) };
        // A quarter more than their width lets them pass between each other.
        let pitch = ((radius as u32 * 5 / 2).div_ceil(CELL as u32)) as i32;
        let mut places = self.places(layer, centre, pitch, members.len());
        if places.len() < members.len() {
            let (centre, n_places, n_agents) = (self.centre, places.len(), members.len());
            return Err(CrowdError::NoRoom { centre, n_places, n_agents }.into());
        }
        let mut starts = Vec::from_iter(members.iter().map(|it| it.position).zip(0..));
        pair_off(&mut starts, &mut places);
        let mut cells = vec![Cell::default(); members.len()];
        starts.iter().zip(places).for_each(|(&(_, ix), place)| cells[ix] = place.cell());
        Ok(cells)
    }

    /// Up to `count` places that are `pitch` cells apart along some axis.
    fn places(&self, layer: &Layer, centre: Point, pitch: i32, count: usize) -> Vec<Xy> {
        let nearest = layer.nearest_fit(centre.cell()).and_then(|it| layer.extent().point(it));
        let Some(origin) = nearest else { return Vec::new() };
        let shape = self.offsets.iter().filter_map(|offset| {
            let (x, y) =
                (self.centre.x.checked_add(offset.x)?, self.centre.y.checked_add(offset.y)?);
            let is_joined = |&it: &Point| layer.regions().of(it) == layer.regions().of(origin);
            layer.standing(Cell::new(x, y)).filter(is_joined)
        });
        let mut covered = HashSet::default();
        let take = |point: &Point| {
            let (Cell { x, y }, around) = (point.cell(), 1 - pitch..pitch);
            let is_free = !covered.contains(&(x, y));
            for dy in around.clone().filter(|_| is_free) {
                covered.extend(around.clone().map(|dx| (x + dx, y + dy)));
            }
            is_free
        };
        shape
            .chain(layer.cells_by_distance(origin))
            .filter(take)
            .take(count)
            .map(Xy::centre_of)
            .collect()
    }
}

/// Orders both so that each of `starts` has the place beside it.
///
/// Two members swap places while that lessens the sum of their squared distances. They then never pass each other
/// along the line between them: see Turpin, Michael and Kumar, "CAPT: Concurrent Assignment and Planning of
/// Trajectories for Multiple Robots" (2014). A large group is first halved, and its places likewise.
fn pair_off(starts: &mut [(Xy, usize)], places: &mut [Xy]) {
    if starts.len() > MOST_TO_PAIR {
        let span = |axis: fn(&Xy) -> i32| {
            places.iter().map(axis).max().zip(places.iter().map(axis).min()).map(|(a, b)| a - b)
        };
        let is_wide = span(|it| it.x) >= span(|it| it.y);
        let key = |it: &Xy| if is_wide { (it.x, it.y) } else { (it.y, it.x) };
        starts.sort_unstable_by_key(|(it, ix)| (key(it), *ix));
        places.sort_unstable_by_key(key);
        let middle = starts.len() / 2;
        pair_off(&mut starts[..middle], &mut places[..middle]);
        return pair_off(&mut starts[middle..], &mut places[middle..]);
    }
    let mut has_swapped = true;
    while std::mem::take(&mut has_swapped) {
        for (a, b) in (0..starts.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let (before, after) = (starts[a].0 - starts[b].0, places[a] - places[b]);
            if i64::from(before.x) * i64::from(after.x) + i64::from(before.y) * i64::from(after.y)
                < 0
            {
                places.swap(a, b);
                has_swapped = true;
            }
        }
    }
}

//! What is known without a search: where a unit fits, and what it can reach.

use pathwave_model::{Cell, Explanation, Length, RegionMap, Request, Space, explain};

use super::engine::Engine;
use crate::types::{LayerId, Result};

impl Engine {
    /// Whether the layer's unit can stand on `cell`.
    ///
    /// # Errors
    /// If this engine has no such layer.
    pub fn fits(&self, layer: LayerId, cell: impl Into<Cell>) -> Result<bool> {
        Ok(self.world.layer(layer)?.space.standing(cell.into()).is_some())
    }

    /// Whether any path leads from `start` to `goal`, whatever it costs. This takes no search.
    ///
    /// # Errors
    /// If this engine has no such layer.
    pub fn connected(
        &self,
        layer: LayerId,
        start: impl Into<Cell>,
        goal: impl Into<Cell>,
    ) -> Result<bool> {
        let layer = &self.world.layer(layer)?.space;
        Ok(layer.examine(&Request::new(start, goal), &mut Default::default()).is_ok())
    }

    /// The cell nearest to `cell` where the layer's unit fits, or `None` if it fits nowhere.
    ///
    /// Nearness is straight-line distance, and of equally near cells the first in reading order
    /// wins. `cell` may be off the map.
    ///
    /// # Errors
    /// If this engine has no such layer.
    pub fn nearest_fit(&self, layer: LayerId, cell: impl Into<Cell>) -> Result<Option<Cell>> {
        Ok(self.world.layer(layer)?.space.nearest_fit(cell.into()))
    }

    /// Where [a snap](Request::with_snap) of `distance` leaves `cell`: for the ends of a field or a matrix.
    ///
    /// # Errors
    /// If this engine has no such layer.
    pub fn snap(
        &self,
        layer: LayerId,
        cell: impl Into<Cell>,
        distance: impl Into<Length>,
    ) -> Result<Cell> {
        Ok(self.world.layer(layer)?.space.snapped(cell.into(), distance.into()))
    }

    /// The region of each cell.
    ///
    /// # Errors
    /// If this engine has no such layer.
    pub fn regions(&self, layer: LayerId) -> Result<RegionMap> {
        Ok(RegionMap::new(&self.world.layer(layer)?.space))
    }

    /// For each of `requests` that can reach no goal, whatever the cost: why not.
    ///
    /// This may compile the layer up to four times over, so ask of many requests at once.
    ///
    /// ```
    /// # use pathwave::*;
    /// # let mut engine = Engine::new()?;
    /// let is_wall = |cell: Cell| cell.x == 8 && cell.y != 4;
    /// let map = engine.add_map(Map::from_fn(12, 9, |it| Terrain((!is_wall(it)).into()))?);
    /// let truck = engine.add_layer(map, Profile::default().with_unit_size(3)?)?;
    /// let why = engine.explain(truck, &[Request::new((2, 4), (10, 4))])?[0].unwrap();
    /// assert_eq!((why.end, why.cause), (End::Goal, Cause::Size));
    /// assert_eq!(why.to_string(), "the goal is cut off by gaps that are too narrow for the unit");
    /// # Ok::<(), pathwave::Error>(())
    /// ```
    ///
    /// # Errors
    /// If this engine has no such layer.
    pub fn explain(
        &self,
        layer: LayerId,
        requests: &[Request],
    ) -> Result<Vec<Option<Explanation>>> {
        let (surface, live) = (self.world.surface(layer)?, self.world.layer(layer)?);
        Ok(explain(&self.runtime.cpu.threads, surface, &live.space, requests))
    }
}

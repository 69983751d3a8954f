//! Lines of sight, and the smoothing that rests on them.

use pathwave_cpu::smoothing::{self, Smoother};
use pathwave_model::{Cell, Cost, Layer, ModelError, Paths, PathsWriter, Segment, SegmentWeight};

use super::engine::Engine;
use crate::runtime::gpu::{Gpu, block_on, on_gpu};
use crate::runtime::{Live, Runtime, Work};
use crate::solvers::{self, SIGHT};
use crate::types::{LayerId, Result};

/// Refuses `what` on hexagons, whose straight lines cross other cells than those of squares.
pub(super) fn check(layer: &Layer, what: &'static str) -> Result<()> {
    layer.hex().map_or(Ok(()), |_| Err(ModelError::NeedsSquares(what).into()))
}

impl Engine {
    /// For each pair of cells, the cost of going from the centre of the first straight to that of
    /// the second, or `None` if the unit cannot.
    ///
    /// It must fit on every cell that the line touches, even in a corner, and may cross no closed
    /// move. A cost beyond [`Cost::MAX`] is given as that.
    ///
    /// ```
    /// # use pathwave::*;
    /// # let mut engine = Engine::new()?;
    /// let map = engine.add_map(Map::new(4, 3, &[
    ///     1, 0, 1, 1,
    ///     1, 1, 1, 1,
    ///     1, 1, 1, 1,
    /// ])?);
    /// let layer = engine.add_layer(map, Profile::default())?;
    /// let lines = [((0, 0), (3, 2)), ((0, 1), (3, 2))].map(|(from, to)| (from.into(), to.into()));
    /// assert_eq!(engine.lines_of_sight(layer, &lines)?, [None, Some(Cost(535))]);
    /// # Ok::<(), pathwave::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the map has hexagons, and otherwise as for [`solve`](Self::solve).
    pub fn lines_of_sight(
        &mut self,
        layer: LayerId,
        lines: &[(Cell, Cell)],
    ) -> Result<Vec<Option<Cost>>> {
        block_on(self.lines_of_sight_async(layer, lines))
    }

    /// The [`async`](crate#async) form of [`lines_of_sight`](Self::lines_of_sight).
    pub async fn lines_of_sight_async(
        &mut self,
        layer: LayerId,
        lines: &[(Cell, Cell)],
    ) -> Result<Vec<Option<Cost>>> {
        let live = self.world.layer(layer)?;
        let layer = &*live.space;
        check(layer, "a line of sight")?;
        let segment = |(from, to): (Cell, Cell)| {
            Some(Segment { from: layer.standing(from)?, to: layer.standing(to)? })
        };
        let segments: Vec<_> = lines.iter().copied().filter_map(segment).collect();
        let mut weights = lines_of_sight(&mut self.runtime, live, &segments).await?.into_iter();
        let cost = |&line| {
            let cost = segment(line)?.cost(weights.next()??, layer);
            Some(Cost(cost.min(Cost::MAX.0.into()) as u32))
        };
        Ok(lines.iter().map(cost).collect())
    }

    pub(super) async fn smooth(&mut self, id: LayerId, paths: &mut Paths) -> Result<()> {
        let (live, mut writer) = (self.world.layer(id)?, PathsWriter::resume(paths));
        let mut smoother = Smoother::new(&self.runtime.cpu, &live.space, &writer);
        while let Some(segments) = smoother.ask() {
            smoother.decide(&lines_of_sight(&mut self.runtime, live, &segments).await?);
        }
        smoother.finish(&mut writer);
        Ok(())
    }
}

async fn lines_of_sight(
    runtime: &mut Runtime<Gpu>,
    live: &Live<Layer>,
    segments: &[Segment],
) -> Result<Vec<Option<SegmentWeight>>> {
    let (layer, n_steps) = (&*live.space, segments.iter().map(|it| f64::from(it.n_steps())).sum());
    let work = Work { units: n_steps, n_items: segments.len() as f64, longest: 0.0 };
    let on_gpu = on_gpu!(|cx| {
        let resident =
            solvers::astar::gpu::layer_for(cx, pathwave_core::sight::least_bytes(layer)).await?;
        pathwave_core::sight::lines_of_sight(cx.backend, layer, &resident, segments).await?
    });
    runtime
        .either(live, (&SIGHT, work), false, on_gpu, async |cpu| {
            smoothing::lines_of_sight(cpu, layer, segments)
        })
        .await
}

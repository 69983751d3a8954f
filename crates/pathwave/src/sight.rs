//! Lines of sight, and the smoothing that rests on them.

use pathwave_cpu::Cpu;
use pathwave_model::{Ground, Layer, PathsWriter, Segment};

use crate::selector::Selector;
use crate::{Cell, Cost, Engine, Error, LayerId, Paths, routing};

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
    /// As for [`solve`](Self::solve).
    pub fn lines_of_sight(
        &mut self,
        layer: LayerId,
        lines: &[(Cell, Cell)],
    ) -> Result<Vec<Option<Cost>>, Error> {
        let (id, layer) = (layer, self.world.layer(layer)?);
        let standing = |cell| layer.extent().point(cell).filter(|&point| layer.fits(point));
        let segment =
            |&(from, to): &(Cell, Cell)| Some(Segment { from: standing(from)?, to: standing(to)? });
        let segments: Vec<_> = lines.iter().filter_map(segment).collect();
        let mut grounds = look((&mut self.selector, &self.cpu), id, layer, &segments)?.into_iter();
        let cost = |line| {
            let cost = segment(line)?.cost(grounds.next()??, layer.profile().step_costs());
            Some(Cost(cost.min(Cost::MAX.0.into()) as u32))
        };
        Ok(lines.iter().map(cost).collect())
    }

    pub(crate) fn smooth(&mut self, id: LayerId, paths: &mut Paths) -> Result<(), Error> {
        let (layer, selector, cpu) = (self.world.layer(id)?, &mut self.selector, &self.cpu);
        cpu.smooth(layer, &mut PathsWriter::resume(paths), |segments| {
            look((selector, cpu), id, layer, segments)
        })
    }
}

fn look(
    (selector, cpu): (&mut Selector, &Cpu),
    id: LayerId,
    layer: &Layer,
    segments: &[Segment],
) -> Result<Vec<Option<Ground>>, Error> {
    let on_gpu = selector.try_gpu(
        || routing::gpu_saving_on_sight(segments, cpu.n_threads()),
        |gpu| gpu.look(id, layer, segments),
    )?;
    Ok(on_gpu.unwrap_or_else(|| cpu.look(layer, segments)))
}

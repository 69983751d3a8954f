use pathwave_model::landmarks::{self, LandmarkCosts, Scale};
use pathwave_model::{Layer, Point};
use rayon::prelude::*;

use crate::cpu::Cpu;
use crate::field;

/// The cost from each cell of a layer to each of its landmarks. An edit makes them stale.
#[derive(Debug)]
pub struct LandmarkTable {
    pub(crate) scale: Scale,
    /// Row by row.
    pub(crate) costs: Vec<LandmarkCosts>,
}

impl LandmarkTable {
    /// Chooses the landmarks of `layer`, and builds a field to each.
    pub fn new(cpu: &Cpu, layer: &Layer) -> Self {
        let fields = field::build(cpu, layer, &landmarks::plans(layer));
        let (scale, extent) = (Scale::of(layer), layer.extent());
        let mut costs = vec![LandmarkCosts::default(); extent.area()];
        let fill = |(y, row): (usize, &mut [LandmarkCosts])| {
            for (costs, x) in row.iter_mut().zip(0..) {
                let point = Point::new(x, y as u32);
                *costs = std::array::from_fn(|ix| scale.quantize(fields[ix].cost(point)));
            }
        };
        cpu.threads
            .install(|| costs.par_chunks_mut(extent.width as usize).enumerate().for_each(fill));
        Self { scale, costs }
    }
}

use pathwave_model::landmarks::{LandmarkCosts, Scale};
use pathwave_model::{FieldWords, Layer, Point};
use rayon::prelude::*;

/// The cost from each cell of a layer to each of its landmarks. An edit makes them stale.
#[derive(Debug)]
pub struct Landmarks {
    pub(crate) scale: Scale,
    /// Row by row.
    pub(crate) costs: Vec<LandmarkCosts>,
}

impl Landmarks {
    pub(crate) fn new(layer: &Layer, fields: &[FieldWords]) -> Self {
        let (scale, extent) = (Scale::of(layer), layer.extent());
        let mut costs = vec![LandmarkCosts::default(); extent.area()];
        costs.par_chunks_mut(extent.width as usize).enumerate().for_each(|(y, row)| {
            for (costs, x) in row.iter_mut().zip(0..) {
                let point = Point::new(x, y as u32);
                *costs = std::array::from_fn(|ix| scale.mark(fields[ix].cost(point)));
            }
        });
        Self { scale, costs }
    }
}

use foldhash::HashMap;

use crate::{Cell, Extent, Layer};

const NO_REGION: u32 = u32::MAX;

/// The number of a region: a greatest set of cells that can all reach each other.
///
/// Regions count from 0, in the reading order of their first cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegionId(pub u32);

/// The region of each cell of a layer, as it was when this was made.
///
/// A path can leave a region only by a one-way move or a link.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegionMap {
    extent: Extent,
    numbers: Vec<u32>,
    sizes: Vec<usize>,
}

impl RegionMap {
    #[doc(hidden)]
    pub fn new(layer: &Layer) -> Self {
        let (extent, mut known, mut sizes) = (layer.extent(), HashMap::default(), Vec::new());
        let number = |point| {
            let Some(region) = layer.regions().with_links(point) else { return NO_REGION };
            let number = *known.entry(region).or_insert_with(|| {
                sizes.push(0);
                sizes.len() - 1
            });
            sizes[number] += 1;
            number as u32
        };
        Self { extent, numbers: extent.rect().points().map(number).collect(), sizes }
    }

    /// The region of `cell`. `None` off the map, and where the unit does not fit.
    pub fn region(&self, cell: impl Into<Cell>) -> Option<RegionId> {
        let number = self.numbers[self.extent.index(self.extent.point(cell.into())?)];
        (number != NO_REGION).then_some(RegionId(number))
    }

    /// How many regions there are.
    pub fn n_regions(&self) -> usize {
        self.sizes.len()
    }

    /// How many cells `region` has.
    pub fn n_cells(&self, region: RegionId) -> usize {
        self.sizes.get(region.0 as usize).copied().unwrap_or(0)
    }
}

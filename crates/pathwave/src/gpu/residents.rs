//! What the GPU holds of each layer, and what makes way when the budget runs short.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use pathwave_core::{
    Gpu, GpuError, ResidentHierarchy, ResidentJumps, ResidentLandmarks, ResidentLayer,
};
use pathwave_model::tiling::TILE_SIDE;
use pathwave_model::{Layer, Rect, jps};

use super::{GpuBackend, convert};
use crate::{ClusterSize, Error, LayerId};

/// A layer on the GPU, and what has been built on it. All of it can be made again.
#[derive(Debug)]
pub(super) struct Resident {
    pub layer: ResidentLayer,
    pub hierarchy: Option<ResidentHierarchy>,
    pub jumps: Option<ResidentJumps>,
    pub landmarks: Option<ResidentLandmarks>,
    /// Where the layer has changed since it was last used. Many edits take about as long as one.
    /// Those that begin in one tile are joined.
    stale: BTreeMap<(u32, u32), Rect>,
}

/// The room that work needs beside its layer, so that an error can name a budget that is enough.
#[derive(Clone, Copy, Debug)]
pub(super) enum Need {
    Search,
    Hierarchy(ClusterSize),
    Bytes(u64),
}

/// What can make way for other work.
#[derive(Clone, Copy, Debug)]
enum Sacrifice {
    StoredRoutes,
    OtherLayers,
    OwnTables,
}

impl Resident {
    fn new(layer: ResidentLayer) -> Self {
        Self { layer, hierarchy: None, jumps: None, landmarks: None, stale: BTreeMap::new() }
    }

    /// A table that cannot catch up is dropped, to be built afresh.
    fn catch_up(&mut self, gpu: &mut Gpu, layer: &Layer) -> Result<(), GpuError> {
        if self.stale.is_empty() {
            return Ok(());
        }
        let changed = &Vec::from_iter(std::mem::take(&mut self.stale).into_values());
        let area = |rect: &Rect| rect.rows().len() * rect.columns().len();
        let everywhere = [layer.extent().rect()];
        let overlaps_much = changed.iter().map(area).sum::<usize>() > layer.extent().area();
        let changed = if overlaps_much { &everywhere[..] } else { changed };
        gpu.refresh(layer, &self.layer, changed)?;
        self.hierarchy = (self.hierarchy.take()).and_then(|hierarchy| {
            gpu.refresh_hierarchy(layer, &self.layer, hierarchy, changed).ok()?
        });
        self.jumps.take_if(|table| {
            jps::check(layer).is_err()
                || gpu.refresh_jumps(layer, &self.layer, table, changed).is_err()
        });
        gpu.flush()
    }

    /// Returns whether there were any.
    fn drop_tables(&mut self) -> bool {
        self.hierarchy.take().is_some()
            | self.jumps.take().is_some()
            | self.landmarks.take().is_some()
    }
}

impl GpuBackend {
    pub fn forget(&mut self, id: LayerId) {
        self.residents.remove(&id);
    }

    pub fn note_edit(&mut self, id: LayerId, changed: &[Rect]) {
        let Some(resident) = self.residents.get_mut(&id) else { return };
        resident.landmarks = None;
        for &rect in changed {
            let joined =
                resident.stale.entry((rect.top / TILE_SIDE, rect.left / TILE_SIDE)).or_insert(rect);
            *joined = joined.hull(rect);
        }
    }

    /// Runs `work`, which needs no layer. If the budget is too small, all layers make way.
    pub(super) fn with_room<T>(
        &mut self,
        mut work: impl FnMut(&mut Gpu) -> Result<T, GpuError>,
    ) -> Result<T, Error> {
        match work(&mut self.gpu) {
            Err(GpuError::BudgetTooSmall { .. }) => {
                self.residents.clear();
                self.graphs.clear();
                work(&mut self.gpu)
            }
            result => result,
        }
        .map_err(convert)
    }

    /// Runs `work` with `layer` on the GPU. If the budget is too small, what is least missed goes
    /// first.
    pub(super) fn with_room_for<T>(
        &mut self,
        id: LayerId,
        layer: &Layer,
        need: Need,
        mut work: impl FnMut(&mut Gpu, &mut Resident) -> Result<T, GpuError>,
    ) -> Result<T, Error> {
        if self.residents.get_mut(&id).is_some_and(|it| it.catch_up(&mut self.gpu, layer).is_err())
        {
            self.forget(id);
        }
        let mut sacrifices =
            [Sacrifice::StoredRoutes, Sacrifice::OtherLayers, Sacrifice::OwnTables].into_iter();
        loop {
            let resident = match self.residents.entry(id) {
                Entry::Occupied(entry) => Ok(entry.into_mut()),
                Entry::Vacant(entry) => match need {
                    Need::Search => self.gpu.upload(layer),
                    Need::Hierarchy(size) => self.gpu.upload_for_hierarchy(layer, size),
                    Need::Bytes(bytes) => self.gpu.upload_beside(layer, bytes),
                }
                .map(|layer| entry.insert(Resident::new(layer))),
            };
            let result = resident.and_then(|resident| work(&mut self.gpu, resident));
            let is_short = matches!(result, Err(GpuError::BudgetTooSmall { .. }));
            if !is_short || !sacrifices.any(|sacrifice| self.make(sacrifice, id)) {
                return result.map_err(convert);
            }
        }
    }

    /// Returns whether that freed anything for the layer `id`.
    fn make(&mut self, sacrifice: Sacrifice, id: LayerId) -> bool {
        log::debug!("making room for {id:?}: {sacrifice:?}");
        match sacrifice {
            Sacrifice::StoredRoutes => {
                let hierarchies =
                    self.residents.values_mut().filter_map(|it| it.hierarchy.as_mut());
                hierarchies.fold(false, |any, hierarchy| any | hierarchy.drop_routes())
            }
            Sacrifice::OtherLayers => {
                self.residents.extract_if(|&other, _| other != id).count()
                    + self.graphs.drain().count()
                    > 0
            }
            Sacrifice::OwnTables => self.residents.get_mut(&id).is_some_and(Resident::drop_tables),
        }
    }
}

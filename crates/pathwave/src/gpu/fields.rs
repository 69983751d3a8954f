//! Fields, diffusions and crowds on the GPU.

use pathwave_core::Gpu;
use pathwave_model::{Agent, DiffusionPlan, FieldPlan, FieldWords, Layer, Rect, Scent};

use super::residents::Need;
use super::{GpuBackend, ResidentCrowd, ResidentField, ResidentScents, convert};
use crate::{Cell, Error, FieldSample, LayerId};

impl GpuBackend {
    pub fn build_fields(
        &mut self,
        id: LayerId,
        layer: &Layer,
        plans: &[FieldPlan],
    ) -> Result<Vec<ResidentField>, Error> {
        let need = Need::Bytes(Gpu::bytes_for_fields(layer, plans));
        self.with_room_for(id, layer, need, |gpu, resident| {
            gpu.build_fields(layer, &resident.layer, plans)
        })
    }

    pub fn repair_field(
        &mut self,
        id: LayerId,
        layer: &Layer,
        plan: &FieldPlan,
        field: &mut ResidentField,
        changed: &[Rect],
    ) -> Result<(), Error> {
        self.with_room_for(id, layer, Need::Bytes(0), |gpu, resident| {
            gpu.repair_field(layer, &resident.layer, plan, field, changed)
        })
    }

    pub fn read_field(&mut self, field: &ResidentField) -> Result<FieldWords, Error> {
        self.with_room(|gpu| gpu.read_field(field))
    }

    pub fn sample_field(
        &mut self,
        field: &ResidentField,
        cells: &[Cell],
    ) -> Result<Vec<FieldSample>, Error> {
        self.with_room(|gpu| gpu.sample_field(field, cells))
    }

    pub fn new_diffusion(
        &mut self,
        id: LayerId,
        layer: &Layer,
    ) -> Result<(ResidentScents, ResidentField), Error> {
        let need = Need::Bytes(Gpu::bytes_for_diffusion(layer.extent()));
        self.with_room_for(id, layer, need, |gpu, _| gpu.new_diffusion(layer.extent()))
    }

    pub fn diffuse(
        &mut self,
        id: LayerId,
        layer: &Layer,
        plan: &DiffusionPlan,
        scents: &mut ResidentScents,
        field: &ResidentField,
    ) -> Result<u32, Error> {
        self.with_room_for(id, layer, Need::Bytes(0), |gpu, resident| {
            gpu.diffuse((layer, &resident.layer), plan, scents, field)
        })
    }

    pub fn read_scents(&mut self, scents: &ResidentScents) -> Result<Vec<Scent>, Error> {
        self.with_room(|gpu| gpu.read_scents(scents))
    }

    pub fn write_scents(
        &mut self,
        scents: &mut ResidentScents,
        values: &[Scent],
    ) -> Result<(), Error> {
        self.gpu.write_scents(scents, values).map_err(convert)
    }

    pub fn upload_crowd(&mut self, agents: &[Agent]) -> Result<ResidentCrowd, Error> {
        self.with_room(|gpu| gpu.upload_crowd(agents))
    }

    pub fn read_crowd(&mut self, crowd: &ResidentCrowd) -> Result<Vec<Agent>, Error> {
        self.with_room(|gpu| gpu.read_crowd(crowd))
    }

    pub fn walk(&mut self, crowd: &mut ResidentCrowd, field: &ResidentField) -> Result<(), Error> {
        self.gpu.walk(crowd, field).map_err(convert)
    }
}

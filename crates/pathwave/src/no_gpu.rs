//! Stands in for `gpu.rs` without the `gpu` feature: a GPU backend that can never be opened.

use pathwave_model::{Agent, DiffusionPlan, FieldPlan, FieldWords, Guidance, Layer, Rect, Scent};

use crate::{
    Cell, Device, DeviceKind, Error, FieldSample, LayerId, Options, Paths, Report, Request,
};

/// Every GPU adapter that the engine could use: none, in a build without the `gpu` feature.
pub fn gpus() -> Vec<Device> {
    Vec::new()
}

#[derive(Debug)]
pub(crate) enum GpuBackend {}

#[derive(Debug)]
pub(crate) enum ResidentField {}

#[derive(Debug)]
pub(crate) enum ResidentScents {}

#[derive(Debug)]
pub(crate) enum ResidentCrowd {}

impl GpuBackend {
    pub fn open(_: fn(DeviceKind) -> bool, _: u64) -> Result<Self, Error> {
        Err(Error::NoGpu)
    }

    pub fn prepare(&mut self, _: LayerId, _: &Layer) -> Result<(), Error> {
        match *self {}
    }

    pub fn forget(&mut self, _: LayerId) {
        match *self {}
    }

    pub fn refresh(&mut self, _: LayerId, _: &Layer, _: &[Rect]) {
        match *self {}
    }

    pub fn build_fields(
        &mut self,
        _: LayerId,
        _: &Layer,
        _: &[FieldPlan],
    ) -> Result<Vec<ResidentField>, Error> {
        match *self {}
    }

    pub fn repair_field(
        &mut self,
        _: LayerId,
        _: &Layer,
        _: &FieldPlan,
        _: &mut ResidentField,
        _: &[Rect],
    ) -> Result<(), Error> {
        match *self {}
    }

    pub fn read_field(&mut self, _: &ResidentField) -> Result<FieldWords, Error> {
        match *self {}
    }

    pub fn sample_field(
        &mut self,
        _: &ResidentField,
        _: &[Cell],
    ) -> Result<Vec<FieldSample>, Error> {
        match *self {}
    }

    pub fn reporting(
        &mut self,
        _: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<Report, Error> {
        match *self {}
    }

    pub fn new_diffusion(
        &mut self,
        _: LayerId,
        _: &Layer,
    ) -> Result<(ResidentScents, ResidentField), Error> {
        match *self {}
    }

    pub fn diffuse(
        &mut self,
        _: LayerId,
        _: &Layer,
        _: &DiffusionPlan,
        _: &mut ResidentScents,
        _: &ResidentField,
    ) -> Result<u32, Error> {
        match *self {}
    }

    pub fn read_scents(&mut self, _: &ResidentScents) -> Result<Vec<Scent>, Error> {
        match *self {}
    }

    pub fn write_scents(&mut self, _: &mut ResidentScents, _: &[Scent]) -> Result<(), Error> {
        match *self {}
    }

    pub fn upload_crowd(&mut self, _: &[Agent]) -> Result<ResidentCrowd, Error> {
        match *self {}
    }

    pub fn read_crowd(&mut self, _: &ResidentCrowd) -> Result<Vec<Agent>, Error> {
        match *self {}
    }

    pub fn walk(&mut self, _: &mut ResidentCrowd, _: &ResidentField) -> Result<(), Error> {
        match *self {}
    }

    pub fn solve(
        &mut self,
        _: LayerId,
        _: &Layer,
        _: &[Request],
        _: Guidance,
        _: &Options<'_>,
        _: &mut Paths,
    ) -> Result<Report, Error> {
        match *self {}
    }
}

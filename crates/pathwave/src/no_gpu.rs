//! Stands in for `gpu.rs` without the `gpu` feature: a GPU backend that can never be opened.

use pathwave_model::{FieldPlan, FieldWords, Guidance, Layer, Rect};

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

//! Stands in for `gpu.rs` without the `gpu` feature: a GPU backend that can never be opened.

use pathwave_model::Layer;

use crate::{Device, DeviceKind, Error, LayerId, Options, Paths, Report, Request};

/// Every GPU adapter that the engine could use: none, in a build without the `gpu` feature.
pub fn gpus() -> Vec<Device> {
    Vec::new()
}

#[derive(Debug)]
pub(crate) enum GpuBackend {}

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

    pub fn solve(
        &mut self,
        _: LayerId,
        _: &Layer,
        _: &[Request],
        _: &Options<'_>,
        _: &mut Paths,
    ) -> Result<Report, Error> {
        match *self {}
    }
}

//! Stands in for `gpu.rs` without wgpu: a GPU that can never be opened.

use std::sync::Arc;

pub(crate) use pathwave_model::block_on;
use pathwave_model::{Batch, Space, Threads};

use super::cache::Cache;
use super::index::Context;
use super::pacer::Pacer;
use super::processor::{Accelerator, Concurrency, Processor, Usage};
use super::solver::{Method, Solver};
use crate::types::{Device, Error, Result};

macro_rules! on_gpu {
    (|$cx:ident| $outcome:expr) => {
        async |_: &mut crate::runtime::gpu::OnGpu<'_, _>| Err(crate::types::Error::NoGpu)
    };
    ($outcome:expr) => {
        Err(crate::types::Error::NoGpu)
    };
}
pub(crate) use on_gpu;

#[derive(Clone, Debug)]
pub(crate) enum Gpu {}

pub(crate) type OnGpu<'a, S> = Context<'a, S, Gpu>;
pub(crate) use {
    Gpu as ResidentBodies, Gpu as ResidentCrowd, Gpu as ResidentField, Gpu as ResidentScents,
};

#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub adapter_ix: usize,
    pub lent: Option<Gpu>,
    pub budget_bytes: u64,
}

pub(crate) async fn adapters() -> Vec<Device> {
    Vec::new()
}

impl Processor for Gpu {
    fn set_concurrency(&mut self, _: Concurrency) {}
}

impl Accelerator for Gpu {
    type Source = Source;

    async fn open(_: &Source, _: bool, _: Cache, _: Threads) -> Result<Self> {
        Err(Error::NoGpu)
    }

    fn device(&self) -> Device {
        match *self {}
    }

    fn has_room_for(&self, _: u64, _: u64) -> bool {
        match *self {}
    }

    fn budget_for(&self, _: u64) -> u64 {
        match *self {}
    }

    fn set_pacer(&mut self, _: Option<Arc<Pacer>>) {}

    fn take_usage(&mut self) -> Usage {
        match *self {}
    }

    fn settle(&mut self) -> bool {
        match *self {}
    }

    async fn finish(&mut self) -> Result<()> {
        match *self {}
    }

    async fn is_lost(&mut self) -> bool {
        match *self {}
    }
}

impl<S: Space, T: Method<S>> Solver<S, Gpu> for T {
    type Index = ();

    async fn solve(&self, cx: &mut Context<'_, S, Gpu>, _: Arc<()>, _: Batch) -> Result<()> {
        match *cx.backend {}
    }
}

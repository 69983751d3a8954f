//! Stands in for the `gpu` module without the `gpu` feature: a GPU backend that can never be opened.

use std::sync::Arc;

use pathwave_model::graph::{GraphQuery, Guide};
use pathwave_model::{
    Agent, DiffusionPlan, FieldPlan, FieldWords, Ground, Guidance, Layer, PathsWriter, Query, Rect,
    Scent, Segment,
};

use crate::method::Method;
use crate::scheduler::Pacer;
use crate::{
    Cell, ClusterSize, Device, DeviceKind, Error, FieldSample, Graph, GraphId, LayerId, NodeId,
    Options, Paths, Report, Request,
};

/// Every GPU adapter that the engine could use: none, in a build without the `gpu` feature.
pub fn gpus() -> Vec<Device> {
    Vec::new()
}

#[derive(Clone, Debug)]
pub(crate) enum LentDevice {}

#[derive(Debug)]
pub(crate) enum GpuBackend {}

#[derive(Debug)]
pub(crate) enum ResidentField {}

#[derive(Debug)]
pub(crate) enum ResidentScents {}

#[derive(Debug)]
pub(crate) enum ResidentCrowd {}

/// Methods that cannot be called, because there is no backend to call them on.
macro_rules! never_called {
    ($(fn $name:ident($($argument:ty),*) $(-> $result:ty)?;)+) => {
        $(pub fn $name(&mut self, $(_: $argument),*) $(-> $result)? { match *self {} })+
    };
}

type Result<T = ()> = std::result::Result<T, Error>;

impl GpuBackend {
    pub fn open(_: usize, _: fn(DeviceKind) -> bool, _: u64) -> Result<Self> {
        Err(Error::NoGpu)
    }

    pub fn borrow(lent: LentDevice, _: u64) -> Result<Self> {
        match lent {}
    }

    never_called! {
        fn kind() -> DeviceKind;
        fn is_borrowed() -> bool;
        fn is_lost() -> bool;
        fn set_pacer(Option<Arc<Pacer>>);
        fn prepare(LayerId, &Layer, Method) -> Result;
        fn is_prepared(LayerId, Method) -> bool;
        fn has_room_for(&Layer, Method) -> bool;
        fn release_slots();
        fn forget(LayerId);
        fn note_edit(LayerId, &[Rect]);
        fn reporting(impl FnOnce(&mut Self) -> Result) -> Result<Report>;
        fn solve(LayerId, &Layer, &[Request], Guidance, &Options<'_>, &mut Paths) -> Result;

        fn jump(LayerId, &Layer, &[Query], &mut PathsWriter<'_>, &dyn Fn(usize)) -> Result;
        fn look(LayerId, &Layer, &[Segment]) -> Result<Vec<Option<Ground>>>;
        fn store_routes(LayerId, &Layer, ClusterSize) -> Result<bool>;
        fn route(LayerId, &Layer, &[Query], &Options<'_>, &mut PathsWriter<'_>, &dyn Fn(usize)) -> Result;

        fn prepare_graph(GraphId, &Graph) -> Result;
        fn forget_graph(GraphId);
        fn search_graph(GraphId, (&Graph, Guide<'_>), &[GraphQuery], &mut PathsWriter<'_>, &dyn Fn(usize)) -> Result;
        fn cost_rows(GraphId, &Graph, &[NodeId], &[NodeId]) -> Result<Vec<Vec<u32>>>;

        fn build_fields(LayerId, &Layer, &[FieldPlan]) -> Result<Vec<ResidentField>>;
        fn repair_field(LayerId, &Layer, &FieldPlan, &mut ResidentField, &[Rect]) -> Result;
        fn read_field(&ResidentField) -> Result<FieldWords>;
        fn sample_field(&ResidentField, &[Cell]) -> Result<Vec<FieldSample>>;

        fn new_diffusion(LayerId, &Layer) -> Result<(ResidentScents, ResidentField)>;
        fn diffuse(LayerId, &Layer, &DiffusionPlan, &mut ResidentScents, &ResidentField) -> Result<u32>;
        fn read_scents(&ResidentScents) -> Result<Vec<Scent>>;
        fn write_scents(&mut ResidentScents, &[Scent]) -> Result;

        fn upload_crowd(&[Agent]) -> Result<ResidentCrowd>;
        fn read_crowd(&ResidentCrowd) -> Result<Vec<Agent>>;
        fn walk(&mut ResidentCrowd, &ResidentField) -> Result;
    }
}

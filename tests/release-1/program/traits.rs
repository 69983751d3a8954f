//! What must go on compiling: trait implementations, constant functions and promised bounds.

use std::fmt::{Debug, Display};
use std::hash::Hash;

use bytemuck::Pod;
use pathwave::*;
use pathwave_io::{FileError, GraphFile, MapFile, MapReader, NodeNames, Picture, Plane, Query};

macro_rules! implement {
    ($([$($bounds:tt)+]: $($type:ty),+;)+) => {$(
        const _: () = {
            const fn implements<T: $($bounds)+>() {}
            $(implements::<$type>();)+
        };
    )+};
}

implement! {
    [Debug + Send + Sync + Unpin + 'static]:
        AbstractGraph, Agent, Algorithm, Answer, Backend, Cell, ClusterSize, Cost, CostTable, Crowd,
        Device, DeviceKind, DiagonalRule, Diffusion, DiffusionRun, Edit, Engine, EngineBuilder,
        Error, Field, FieldDetail, FieldGrid, FieldSample, FieldSpec, Flow, FrameBudget,
        FrameReport, GpuBatch, GpuBatchSpec, GpuFault, Graph, GraphId, GraphRequest, JumpRefusal,
        LayerId, Map, MapId, MapVersion, ModelError, NodeId, Options<'static>, Path<'static>, Paths,
        Placement, Priority, Profile, Refinement, Report, Request, Route<'static>, Routes, Scent,
        Scheduler, Side, Status, StepCosts, Submission, Terrain, Ticket<Answer>, Weight,
        FileError, GraphFile, MapFile, MapReader, NodeNames, Picture, Plane<'static>, Query;
    [Copy + Ord + Hash]: ClusterSize, Cost, MapVersion, NodeId, Priority, Scent, Status, Terrain;
    [Copy + Eq + Hash]:
        Agent, Algorithm, Backend, Cell, DeviceKind, DiagonalRule, FieldDetail, FieldSample, Flow,
        GpuFault, GraphId, LayerId, MapId, Path<'static>, Refinement, Route<'static>, Side,
        StepCosts, Weight;
    [Copy + Eq]: Edit, FrameBudget, FrameReport, GpuBatchSpec, JumpRefusal;
    [Copy + PartialEq]: Placement, Plane<'static>, Query;
    [Copy]: Options<'static>;
    [Clone + Eq + Hash]: Profile;
    [Clone + Eq]:
        AbstractGraph, CostTable, Device, DiffusionRun, Error, FieldGrid, FieldSpec, Map,
        ModelError, Paths, Report, Routes, FileError, NodeNames;
    [Clone + PartialEq]: MapFile;
    [Clone]:
        Answer, EngineBuilder, Graph, GraphRequest, Request, Submission, GraphFile, MapReader,
        Picture;
    [Default]:
        Algorithm, Backend, Cell, ClusterSize, Cost, DiagonalRule, EngineBuilder, FieldDetail,
        FieldSample, Flow, FrameBudget, FrameReport, NodeId, Options<'static>, Paths, Priority,
        Profile, Refinement, Routes, Scent, StepCosts, MapReader;
    [Display]: Cell, Device, DeviceKind, Status;
    [std::error::Error]: Error, JumpRefusal, ModelError, FileError;
    [Pod]: Agent, NodeId, Scent;
    [From<(i32, i32)> + From<[i32; 2]>]: Cell;
    [From<u8>]: Terrain;
    [From<u32>]: NodeId;
    [From<Algorithm>]: Options<'static>;
    [From<ModelError> + From<JumpRefusal>]: Error;
    [Future<Output = Result<Answer, Error>>]: Ticket<Answer>;
}

const _: () = {
    assert!(size_of::<Agent>() == 16 && size_of::<Scent>() == 8);
    assert!(size_of::<NodeId>() == 4 && size_of::<Terrain>() == 1);
    assert!(Weight::new(3).factor().is_some() && Weight::BLOCKED.factor().is_none());
    assert!(ClusterSize::MIN.get() == 4 && ClusterSize::MAX.get() == 32);
    assert!(Status::Found.has_path() && !Status::Found.name().is_empty());
    assert!(Scent::NONE.to_bits() == 0 && Cost::MAX.0 == u32::MAX - 1);
    assert!(Agent::CELL == 1_i32 << 16 && Agent::MAX_SPEED == 1_u32 << 20);
    // Limits may rise.
    assert!(Map::MAX_SIDE >= 1_u32 << 14 && Map::MAX_CELLS >= 1_usize << 26);
    assert!(Graph::MAX_NODES >= 1_u32 << 26 && Graph::MAX_ARCS >= 1_usize << 27);
    assert!(GpuBatchSpec::MAX_REQUESTS >= 1_u32 << 17);
};

const fn _step_costs(costs: StepCosts) -> [u32; 2] {
    [costs.straight(), costs.diagonal()]
}

/// Like `Flow` and `DiagonalRule`, it can be matched without a wildcard.
fn _side(side: Side) {
    let (Side::East | Side::South | Side::West | Side::North) = side;
}

fn _iterators(paths: &Paths, routes: &Routes, path: Path<'_>) {
    fn both_ways<T>(_: impl ExactSizeIterator<Item = T> + DoubleEndedIterator + Clone) {}
    both_ways::<Path<'_>>(paths.iter());
    both_ways::<Route<'_>>(routes.iter());
    both_ways::<Cell>(path.turning_points());
    let _ = path.cells().clone();
}

/// What an answer lends outlives the answer's handle.
fn _loans<'a>(path: Path<'a>, route: Route<'a>) -> (impl Iterator<Item = Cell> + 'a, &'a [NodeId]) {
    (path.turning_points().chain(path.cells()), route.nodes())
}

/// These need no exclusive borrow.
fn _readers(engine: &Engine, map: MapId, layer: LayerId) -> Result<(), Error> {
    let _: (&Map, Option<&Error>) = (engine.map(map)?, engine.gpu_fault());
    let _: (bool, Option<Cell>) = (engine.fits(layer, (0, 0))?, engine.nearest_fit(layer, (0, 0))?);
    let _: Vec<usize> = engine.broken_paths(layer, engine.map_version(map)?, [])?;
    Ok(())
}

/// The figures vary, so only their types are fixed.
fn _reports(report: Report, frame: FrameReport) {
    let _: [u64; 4] = [report.launches, report.peak_gpu_bytes, report.expansions, frame.work];
    let _: (std::time::Duration, usize) = (frame.gpu_time, frame.backlog);
    let _: Option<Error> = report.gpu_fault;
    let Device { name, kind, api, driver, .. } = report.device;
    let _: (String, DeviceKind, &'static str, String) = (name, kind, api, driver);
}

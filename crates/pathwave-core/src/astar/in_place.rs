//! A* whose requests and answers stay on the GPU, recorded into an application's encoder.

use pathwave_model::{Guidance, Layer, Rect};

use super::plan::{self, Needs, Plan};
use super::shape::{Searched, Shape, UNITS_PER_STEP};
use super::workspace::{Workspace, plan_within, too_small};
use crate::device::{Bindings, Buffer, Commands, Device, Dispatch, Kernel, Role};
use crate::shaders::astar::READ_REQUESTS;
use crate::shaders::astar::bindings::PoolHeader;
use crate::shaders::astar::params::{Params, RECORD_HEADER_WORDS, SWEEP_LANES};
use crate::shaders::astar::read_requests::Request;
use crate::{AdapterKind, Gpu, GpuError, Lanes, ResidentLayer, Result, Tuning};

const STEPS_PER_SLICE: u32 = 128;
/// Seconds of work, in 30,000 dispatches. The commands for much more would fill the host's memory.
const MAX_WORK: u32 = 1 << 22;
const POOL_HEADER_BYTES: u64 = size_of::<PoolHeader>() as u64;

/// The sizes of an [`InPlaceSearch`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InPlaceSpec {
    /// At least one, and at most [`Self::MAX_REQUESTS`].
    pub n_requests: u32,
    /// The room in each answer.
    pub max_points: u32,
    /// For the searches in progress. It is raised to what one search needs.
    pub scratch_bytes: u64,
}

impl InPlaceSpec {
    /// The most requests.
    pub const MAX_REQUESTS: u32 = plan::MAX_SEARCHES as u32;

    fn answer_words(self) -> u64 {
        u64::from(RECORD_HEADER_WORDS) + u64::from(self.max_points)
    }

    fn needs(self, layer: &Layer) -> Needs {
        Needs::new(layer, (0..self.n_requests).map(|_| 1))
    }
}

/// It has its own copy of the layer, so that edits cannot reach a search in progress.
#[derive(Debug)]
pub struct InPlaceSearch {
    device: Device,
    spec: InPlaceSpec,
    layer: ResidentLayer,
    workspace: Workspace,
    answers: Buffer,
    fresh_pool: Buffer,
    read_requests: Kernel,
    setting: Option<Setting>,
}

/// What follows from the layer as it is now.
#[derive(Debug)]
struct Setting {
    shape: Shape,
    kernels: [Kernel; 3],
    bindings: Bindings,
    is_started: bool,
}

impl InPlaceSearch {
    /// Makes the buffers for searches on `layer`.
    pub async fn new(gpu: &mut Gpu, layer: &Layer, spec: InPlaceSpec) -> Result<Self> {
        let needs = spec.needs(layer);
        let bytes = spec.scratch_bytes.max(Plan::bytes_for_any_search(needs));
        let largest = plan_within(gpu, bytes, needs).ok_or_else(|| too_small(gpu, needs))?;
        let n_searches = needs.n_queries.next_power_of_two();
        let plan = Plan { n_searches, n_goals: n_searches, output_words: 0, ..largest };
        let answer_bytes = plan::output_bytes(needs.n_queries * spec.answer_words());
        gpu.make_room(
            ResidentLayer::bytes_for(layer) + plan.bytes() + answer_bytes + POOL_HEADER_BYTES,
        )?;
        let mut search = Self {
            device: gpu.device.clone(),
            spec,
            answers: gpu.allocate("the answers", Role::Storage, answer_bytes).await?,
            workspace: Workspace::allocate(gpu, plan).await?,
            layer: ResidentLayer::upload(gpu, layer).await?,
            fresh_pool: gpu
                .allocate("an empty page pool", Role::Overwritten, POOL_HEADER_BYTES)
                .await?,
            read_requests: gpu.kernel(READ_REQUESTS)?,
            setting: None,
        };
        search.refresh(gpu, layer, &[]).await.map(|()| search)
    }

    /// Catches up with `layer`, which has changed inside `changed`. Searches in progress end.
    pub async fn refresh(&mut self, gpu: &mut Gpu, layer: &Layer, changed: &[Rect]) -> Result<()> {
        let Self { spec, layer: resident, workspace, answers, fresh_pool, setting, .. } = self;
        *setting = None;
        resident.refresh(gpu, layer, changed).await?;
        // With fixed lanes the pool keeps its layout, and the next sweep clears what was left in it.
        let lanes = if gpu.kind() == AdapterKind::Software { Lanes::X32 } else { Lanes::X128 };
        let tuning =
            Tuning { lanes: Some(lanes), steps_per_slice: Some(STEPS_PER_SLICE), ..gpu.tuning };
        let searched = Searched { layer, resident, guidance: Guidance::Distance, landmarks: None };
        let shape = Shape::new(searched, spec.needs(layer), workspace.plan, gpu.kind(), tuning);
        let kernels = shape.kernels(gpu, true)?;
        let bindings =
            workspace.bind(gpu, &kernels[0], [&resident.nodes, answers, &resident.nodes])?;
        let params = Params {
            n_tickets: spec.n_requests,
            output_words: spec.answer_words() as u32,
            ..shape.params
        };
        gpu.write(&workspace.params, 0, &[params]).await?;
        gpu.write(
            fresh_pool,
            0,
            &[PoolHeader { typical_pages: shape.typical_pages, ..Default::default() }],
        )
        .await?;
        *setting = Some(Setting { shape, kernels, bindings, is_started: false });
        Ok(())
    }

    /// The storage buffer that holds the answers.
    pub fn answers(&self) -> &wgpu::Buffer {
        &self.answers.raw
    }

    /// Records the start of a new batch, which ends any that is in progress.
    pub fn start(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        requests: &wgpu::Buffer,
    ) -> Result<()> {
        let Self { device, spec, layer, workspace, answers, fresh_pool, read_requests, setting } =
            self;
        let (needed, given) =
            (u64::from(spec.n_requests) * size_of::<Request>() as u64, requests.size());
        if given < needed {
            return Err(GpuError::Unsuitable(format!(
                "the requests need a buffer of {needed} bytes, not {given}"
            )));
        }
        let Setting { shape, kernels, bindings, is_started } = setting
            .as_mut()
            .ok_or_else(|| GpuError::device("the batch was lost in a failed update"))?;
        let Workspace { params, searches, goals, slots, pool, .. } = workspace;
        let buffers =
            [&params.raw, &layer.nodes.raw, requests, &searches.raw, &goals.raw, &answers.raw];
        let (for_requests, mut commands) =
            (device.bind_raw(read_requests, buffers)?, Commands::new(device, encoder));
        commands.clear(answers, plan::output_bytes(0));
        commands.clear(slots, slots.bytes());
        commands.copy(fresh_pool, 0..POOL_HEADER_BYTES, pool);
        commands.run(
            &for_requests,
            [Dispatch::new(read_requests, spec.n_requests.div_ceil(SWEEP_LANES))],
        );
        commands.run(bindings, shape.slice(kernels)[1..].iter().copied());
        *is_started = true;
        Ok(())
    }

    /// Records about `work` units of searching, if a batch has been started.
    pub fn search(&self, encoder: &mut wgpu::CommandEncoder, work: u32) {
        if let Some(Setting { shape, kernels, bindings, is_started: true }) = &self.setting {
            let n_slices = work.min(MAX_WORK).div_ceil(STEPS_PER_SLICE * UNITS_PER_STEP);
            Commands::new(&self.device, encoder)
                .run(bindings, (0..n_slices).flat_map(|_| shape.slice(kernels)));
        }
    }
}

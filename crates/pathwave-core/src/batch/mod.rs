//! Batches whose requests and answers stay on the GPU, recorded into an application's encoder.

mod regions;
mod solver;

use pathwave_model::tiling::TILE_SIDE;
use pathwave_model::{Layer, Rect};

use crate::device::{Buffer, Commands, Device, Dispatch, Kernel, Role};
use crate::in_place::{InPlaceSpec, WORK_PER_SLICE};
use crate::shaders::batch::answers::ANSWERS_HEADER_WORDS;
use crate::shaders::batch::triage::{LANES, Params, Request};
use crate::{Gpu, GpuError, Result};
use regions::ResidentRegions;
pub use solver::InPlaceIndex;
use solver::Solver;

/// Seconds of work, in 30,000 dispatches. The commands for much more would fill the host's memory.
const MAX_WORK: u32 = 1 << 22;
/// The parameters of triage, and a count that takes all requests.
const SMALL_BYTES: u64 = 48;

/// Triage, and then A*, labels or HPA*. It answers for the layer as that was when it was last brought
/// up to date.
#[derive(Debug)]
pub struct InPlaceBatch {
    device: Device,
    spec: InPlaceSpec,
    answers: Buffer,
    params: Buffer,
    no_limit: Buffer,
    /// A* goes without, unless they take little of the budget that is left.
    regions: Option<ResidentRegions>,
    solver: Option<Solver>,
    /// `None` during an update, and after one that failed.
    ready: Option<Ready>,
}

/// What holds for one version of the layer.
#[derive(Debug)]
struct Ready {
    /// Holding it keeps the cache from changing or evicting it.
    index: Option<InPlaceIndex>,
    read_requests: Kernel,
    is_started: bool,
}

impl InPlaceBatch {
    /// Makes the buffers for a batch on `layer`, which reads `index` if there is one.
    pub async fn new(
        gpu: &mut Gpu,
        layer: &Layer,
        spec: InPlaceSpec,
        index: Option<InPlaceIndex>,
    ) -> Result<Self> {
        let for_regions = index.as_ref().map_or(0, |_| ResidentRegions::bytes_for(layer));
        let for_solver = for_regions + Solver::least_bytes(gpu, layer, index.as_ref(), spec)?;
        gpu.make_room(for_solver + spec.answer_bytes() + SMALL_BYTES)?;
        let mut batch = Self {
            device: gpu.device.clone(),
            spec,
            answers: gpu.allocate("the answers", Role::Storage, spec.answer_bytes()).await?,
            params: gpu.uniform("the parameters of triage", Params::default()).await?,
            no_limit: gpu.upload("the number of requests", &[u32::MAX]).await?,
            regions: None,
            solver: None,
            ready: None,
        };
        batch.refresh(gpu, layer, &[], index).await.map(|()| batch)
    }

    /// Lets go of its index, so that this can follow an edit. The batch must then be refreshed.
    pub fn release_index(&mut self) -> Option<InPlaceIndex> {
        self.ready.take_if(|ready| ready.index.is_some())?.index
    }

    /// Lets go of its scratch memory, which an update otherwise keeps. It must then be refreshed.
    pub fn release_scratch(&mut self) {
        (self.ready, self.solver) = (None, None);
    }

    /// Catches up with `layer`, which has changed inside `changed`. Searches in progress end.
    pub async fn refresh(
        &mut self,
        gpu: &mut Gpu,
        layer: &Layer,
        changed: &[Rect],
        index: Option<InPlaceIndex>,
    ) -> Result<()> {
        let Self { spec, answers, params, regions, solver, ready, .. } = self;
        *ready = None;
        // Another algorithm's buffers make way before anything is allocated.
        let old_solver = solver.take().filter(|old| old.goes_with(index.as_ref()));
        let mut old_regions = regions.take();
        gpu.send_old_writes().await?;
        // Triage for slots needs the regions. A* needs the memory more, so for it they come last.
        if index.is_some() {
            *regions =
                Some(ResidentRegions::refreshed(old_regions.take(), gpu, layer, changed).await?);
        }
        let new_solver =
            Solver::refreshed(old_solver, gpu, layer, changed, index.as_ref(), *spec, answers)
                .await?;
        let are_cheap =
            old_regions.is_some() || ResidentRegions::bytes_for(layer) <= gpu.room() / 16;
        if index.is_none() && are_cheap {
            *regions = match ResidentRegions::refreshed(old_regions, gpu, layer, changed).await {
                Err(GpuError::BudgetTooSmall { .. }) => None,
                outcome => Some(outcome?),
            };
        }
        let triage = Params {
            width: layer.extent().width,
            height: layer.extent().height,
            tiles_across: layer.extent().in_tiles(TILE_SIDE).width,
            n_requests: spec.n_requests,
            answer_words: spec.answer_words() as u32,
            has_regions: regions.as_ref().is_some_and(|it| it.table.is_some()).into(),
        };
        gpu.write(params, 0, &[triage]).await?;
        let read_requests = gpu.kernel(new_solver.read_requests())?;
        gpu.wait_for_kernels().await?;
        *solver = Some(new_solver);
        *ready = Some(Ready { index, read_requests, is_started: false });
        Ok(())
    }

    /// Whether labels answer, and not A*.
    pub fn has_labels(&self) -> bool {
        matches!(self.solver, Some(Solver::Labels(_)))
    }

    /// The storage buffer that holds the answers.
    pub fn answers(&self) -> &wgpu::Buffer {
        &self.answers.raw
    }

    /// Records the start of a new batch, which ends any that is in progress. The first word of
    /// `count` says how many of `requests` it has.
    pub fn start(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        requests: &wgpu::Buffer,
        count: Option<&wgpu::Buffer>,
    ) -> Result<()> {
        let Self { device, spec, answers, params, no_limit, regions, solver, ready } = self;
        let (needed, given) =
            (u64::from(spec.n_requests) * size_of::<Request>() as u64, requests.size());
        if given < needed {
            return Err(GpuError::Unsuitable(format!(
                "the requests need a buffer of {needed} bytes, not {given}"
            )));
        }
        if count.is_some_and(|count| count.size() < 4) {
            return Err(GpuError::Unsuitable("the count needs a buffer of 4 bytes".into()));
        }
        let (Some(solver), Some(Ready { read_requests, is_started, .. })) = (solver, ready) else {
            return Err(GpuError::device("the batch was lost in a failed update"));
        };
        let components = regions.as_ref().map_or(&*no_limit, |it| &it.components);
        let table = regions.as_ref().and_then(|it| it.table.as_ref()).unwrap_or(no_limit);
        let for_triage = [
            &params.raw,
            requests,
            count.unwrap_or(&no_limit.raw),
            &components.raw,
            &table.raw,
            &answers.raw,
        ];
        let bindings = device.bind_raw(
            read_requests,
            for_triage.into_iter().chain(solver.inputs().into_iter().map(|it| &it.raw)),
        )?;
        let triage = |commands: &mut Commands<'_>| {
            commands.clear(answers, (4 * ANSWERS_HEADER_WORDS).into());
            commands
                .run(&bindings, [Dispatch::new(read_requests, spec.n_requests.div_ceil(LANES))]);
        };
        solver.start(&mut Commands::new(device, encoder), triage);
        *is_started = true;
        Ok(())
    }

    /// Records about `work` units of searching, if a batch has been started.
    pub fn search(&self, encoder: &mut wgpu::CommandEncoder, work: u32) {
        if let (Some(solver), Some(Ready { is_started: true, .. })) = (&self.solver, &self.ready) {
            let n_slices = work.min(MAX_WORK).div_ceil(WORK_PER_SLICE);
            solver.run(&mut Commands::new(&self.device, encoder), &self.answers, n_slices);
        }
    }
}

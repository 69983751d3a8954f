//! A* whose requests and answers stay on the GPU, recorded into an application's encoder.

use pathwave_model::{Guidance, Layer, Rect};

use super::Batch;
use super::plan::{self, Demand, Plan};
use super::shape::{Shape, UNITS_PER_STEP};
use super::wire::{self, Params, PoolHeader};
use super::workspace::Workspace;
use crate::device::{Bindings, Buffer, Commands, Device, Dispatch, Kernel, Role};
use crate::{Gpu, GpuError, Lanes, ResidentLayer, Tuning};

const STEPS_PER_SLICE: u32 = 128;
const REQUEST_BYTES: u64 = 16;
const LEDGER_HEADER_BYTES: u64 = size_of::<PoolHeader>() as u64;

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
    pub const MAX_REQUESTS: u32 = plan::MAX_JOBS as u32;

    fn answer_words(self) -> u64 {
        u64::from(wire::RECORD_HEADER_WORDS) + u64::from(self.max_points)
    }

    fn demand(self, layer: &Layer) -> Demand {
        let n_requests = self.n_requests.into();
        Demand { n_requests, total_goals: n_requests, ..Demand::new(layer, &[]) }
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
    fresh_ledger: Buffer,
    setting: Option<Setting>,
}

/// What follows from the layer as it is now.
#[derive(Debug)]
struct Setting {
    shape: Shape,
    /// The intake, the search, the steward and the sweep.
    kernels: [Kernel; 4],
    bindings: Bindings,
    is_started: bool,
}

impl Gpu {
    /// Makes the buffers for searches on `layer`.
    pub fn new_in_place_search(
        &mut self,
        layer: &Layer,
        spec: InPlaceSpec,
    ) -> Result<InPlaceSearch, GpuError> {
        let demand = spec.demand(layer);
        let bytes =
            spec.scratch_bytes.max(Plan::bytes_needed(demand, demand.pages_for_any_search()));
        let largest = Plan::largest(bytes, self.device.max_binding_bytes(), demand)
            .ok_or_else(|| self.too_small(demand, 0))?;
        let n_jobs = demand.n_requests.next_power_of_two();
        let plan = Plan { n_jobs, n_goals: n_jobs, output_words: 0, ..largest.trimmed(demand) };
        let answer_bytes = plan::output_bytes(demand.n_requests * spec.answer_words());
        let resident =
            self.upload_beside(layer, plan.bytes() + answer_bytes + LEDGER_HEADER_BYTES)?;
        let mut search = InPlaceSearch {
            device: self.device.clone(),
            spec,
            layer: resident,
            workspace: self.allocate_workspace(plan)?,
            answers: self.allocate("the answers", Role::Storage, answer_bytes)?,
            fresh_ledger: self.allocate(
                "a fresh ledger",
                Role::Overwritten,
                LEDGER_HEADER_BYTES,
            )?,
            setting: None,
        };
        self.refresh_in_place_search(layer, &mut search, &[])?;
        Ok(search)
    }

    /// Catches up with `layer`, which has changed inside `changed`. Searches in progress end.
    pub fn refresh_in_place_search(
        &mut self,
        layer: &Layer,
        search: &mut InPlaceSearch,
        changed: &[Rect],
    ) -> Result<(), GpuError> {
        let InPlaceSearch {
            spec, layer: resident, workspace, answers, fresh_ledger, setting, ..
        } = search;
        *setting = None;
        self.refresh(layer, resident, changed)?;
        // With fixed lanes the pool keeps its layout, and the next sweep clears what was left in it.
        let lanes =
            if self.kind == crate::AdapterKind::Software { Lanes::X32 } else { Lanes::X128 };
        let tuning =
            Tuning { lanes: Some(lanes), steps_per_slice: Some(STEPS_PER_SLICE), ..self.tuning };
        let batch =
            Batch { layer, resident, requests: &[], guidance: Guidance::Distance, landmarks: None };
        let shape = Shape::new(&batch, spec.demand(layer), workspace.plan, self.kind, tuning);
        let mut kernel = |variant| self.kernels.get(&self.device, variant);
        let kernels = [
            kernel(crate::shaders::astar::READ_REQUESTS)?,
            kernel(shape.variant.search(true))?,
            kernel(shape.variant.page_allocator())?,
            kernel(shape.variant.page_sweep())?,
        ];
        let (Workspace { params, jobs, goals, slots, ledger, scratch, .. }, nodes) =
            (&*workspace, &resident.nodes);
        let bindings = self.device.bind(
            &kernels[1],
            &[params, nodes, jobs, goals, slots, ledger, scratch, answers, nodes],
        )?;
        self.device.checked(|| {
            let output_words = spec.answer_words() as u32;
            self.device.write(
                params,
                0,
                &[Params { n_tickets: spec.n_requests, output_words, ..shape.params }],
            );
            self.device.write(
                fresh_ledger,
                0,
                &[PoolHeader { typical_pages: shape.typical_pages, ..Default::default() }],
            );
        })?;
        *setting = Some(Setting { shape, kernels, bindings, is_started: false });
        Ok(())
    }
}

impl InPlaceSearch {
    /// The storage buffer that holds the answers.
    pub fn answers(&self) -> &wgpu::Buffer {
        self.answers.raw()
    }

    /// Records the start of a new batch, which ends any that is in progress.
    pub fn start(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        requests: &wgpu::Buffer,
    ) -> Result<(), GpuError> {
        let Self { device, spec, layer, workspace, answers, fresh_ledger, setting } = self;
        let needed = u64::from(spec.n_requests) * REQUEST_BYTES;
        if requests.size() < needed {
            return Err(GpuError::Unsuitable(format!(
                "the requests need a buffer of {needed} bytes, not {}",
                requests.size()
            )));
        }
        let setting = setting
            .as_mut()
            .ok_or_else(|| GpuError::device("the batch was lost in a failed update"))?;
        let Workspace { params, jobs, goals, slots, ledger, .. } = workspace;
        let [intake, _, steward, sweep] = &setting.kernels;
        let for_intake = device.bind_raw(
            intake,
            [params.raw(), layer.nodes.raw(), requests, jobs.raw(), goals.raw(), answers.raw()],
        )?;
        let mut commands = Commands::within(encoder);
        commands.clear(answers, plan::output_bytes(0));
        commands.clear(slots, slots.bytes());
        commands.copy(fresh_ledger, 0..LEDGER_HEADER_BYTES, ledger);
        commands
            .run(&for_intake, [Dispatch::new(intake, spec.n_requests.div_ceil(wire::SWEEP_LANES))]);
        commands.run(
            &setting.bindings,
            [Dispatch::new(steward, 1), Dispatch::new(sweep, setting.shape.sweep_groups())],
        );
        setting.is_started = true;
        Ok(())
    }

    /// Records about `work` units of searching, if a batch has been started.
    pub fn search(&self, encoder: &mut wgpu::CommandEncoder, work: u32) {
        let Some(Setting {
            shape,
            kernels: [_, search, steward, sweep],
            bindings,
            is_started: true,
        }) = &self.setting
        else {
            return;
        };
        let slice = [
            Dispatch::new(search, shape.params.n_slots),
            Dispatch::new(steward, 1),
            Dispatch::new(sweep, shape.sweep_groups()),
        ];
        let n_slices = work.div_ceil(STEPS_PER_SLICE * UNITS_PER_STEP);
        Commands::within(encoder).run(bindings, (0..n_slices).flat_map(|_| slice));
    }
}

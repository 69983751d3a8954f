//! Drives the rounds of the field kernels until no tile is awake.

use pathwave_model::tiling::TILE_SIDE;
use pathwave_model::{FieldLayout, FieldPlan, Layer, Rect};

use crate::device::{Bindings, Buffer, Dispatch, Load, Ration, Role};
use crate::memory::uniform_bytes;
use crate::shaders::field::bindings::{ActiveTilesHeader, LANES, Params, Seed, TileState};
use crate::shaders::{self, KernelVariant};
use crate::{AdapterKind, Gpu, GpuError, ResidentLayer};

/// lavapipe ends all loops of an invocation after 65,535 iterations, and a tile takes up to 400.
const MAX_TILES_PER_GROUP: u32 = 128;
/// The most tiles, of all fields together, that are worked on at once.
pub(super) const MAX_TILES: usize = 1 << 18;
/// With about one tile in 32 awake in a round, this keeps a submission short on a slow GPU.
const TILE_ROUNDS_PER_SUBMISSION: u32 = 1 << 22;
const BAND_STEPS: u8 = 255;
/// This many dispatches are sent ahead, so that the GPU works while the rest are recorded.
const HEAD_START: usize = 12;

const PARAMS_BYTES: u64 = uniform_bytes::<Params>();
const HEADER_BYTES: u64 = size_of::<ActiveTilesHeader>() as u64;

/// Fields of one layout, side by side in a buffer, and what it takes to work on them.
pub(super) struct Rounds<'a> {
    gpu: &'a mut Gpu,
    params: Params,
    bindings: Bindings,
    agenda: Buffer,
    staging: Buffer,
    fields: &'a Buffer,
    _inputs: [Buffer; 3],
    /// The kernels that the next submission begins with.
    pending: Vec<KernelVariant>,
    starts_afresh: bool,
    n_rounds: u32,
}

impl<'a> Rounds<'a> {
    /// The memory that `new` takes.
    pub fn bytes_for(layout: FieldLayout, plans: &[FieldPlan]) -> u64 {
        PARAMS_BYTES
            + HEADER_BYTES
            + seed_bytes(plans)
            + header_bytes(plans)
            + agenda_bytes(layout, plans)
    }

    pub fn new(
        gpu: &'a mut Gpu,
        (layer, resident): (&Layer, &ResidentLayer),
        plans: &[FieldPlan],
        fields: &'a Buffer,
    ) -> Result<Self, GpuError> {
        let layout = FieldLayout::working(layer.extent(), &plans[0]);
        let seeds: Vec<_> = (plans.iter().zip(0..))
            .flat_map(|(plan, field_ix)| plan.seeds.iter().map(move |seed| (field_ix, seed)))
            .map(|(field_ix, seed)| Seed {
                field_ix,
                cell: seed.point,
                cost: seed.cost.0,
                goal_ix: seed.goal_ix,
            })
            .collect();
        let (tiles, costs) = (layer.extent().in_tiles(TILE_SIDE), layer.profile().step_costs());
        let delta_steps = u32::from(gpu.tuning.delta_steps.unwrap_or(BAND_STEPS));
        let params = Params {
            tiles_across: tiles.width,
            tiles_down: tiles.height,
            n_fields: plans.len() as u32,
            n_seeds: seeds.len() as u32,
            field_words: layout.n_words as u32,
            costs_base: layout.costs_base as u32,
            goals_base: layout.goals_base as u32,
            straight_cost: costs.straight(),
            diagonal_cost: costs.diagonal(),
            delta: layer.usual_step_cost().saturating_mul(delta_steps),
        };

        let uniform = gpu.allocate("the fields' parameters", Role::Uniform, PARAMS_BYTES)?;
        let seed_buffer =
            gpu.allocate("the fields' goals", Role::Overwritten, seed_bytes(plans))?;
        let header_buffer =
            gpu.allocate("the fields' headers", Role::Overwritten, header_bytes(plans))?;
        let agenda =
            gpu.allocate("the fields' agenda", Role::Storage, agenda_bytes(layout, plans))?;
        let staging = gpu.allocate("the agenda's readback", Role::Staging, HEADER_BYTES)?;
        let header = |plan: &FieldPlan| FieldLayout::kept(layer.extent(), plan).header(plan.bound);
        gpu.device.checked(|| {
            gpu.device.write(&header_buffer, 0, &plans.iter().map(header).collect::<Vec<_>>());
            gpu.device.write(&uniform, 0, &[params]);
            gpu.device.write(&seed_buffer, 0, &seeds);
        })?;
        let buffers = [&uniform, &resident.nodes, &seed_buffer, &header_buffer, fields, &agenda];
        let plant = gpu.kernels.get(&gpu.device, shaders::field::SEED)?;
        let bindings = gpu.device.bind(&plant, &buffers)?;
        let _inputs = [uniform, seed_buffer, header_buffer];
        Ok(Self {
            gpu,
            params,
            bindings,
            agenda,
            staging,
            fields,
            _inputs,
            pending: Vec::new(),
            starts_afresh: false,
            n_rounds: 0,
        })
    }

    /// Makes the fields blank.
    pub fn start_afresh(&mut self) {
        self.starts_afresh = true;
    }

    /// Forgets the costs that changes to the layer inside `changed` have made too low.
    pub fn raise(&mut self, layer: &Layer, changed: &[Rect]) -> Result<(), GpuError> {
        let device = &self.gpu.device;
        device.checked(|| {
            for tiles in
                changed.iter().map(|rect| rect.grown(1, layer.extent()).in_tiles(TILE_SIDE))
            {
                let dirty =
                    vec![TileState { is_dirty: 1, ..TileState::default() }; tiles.columns().len()];
                for y in tiles.rows() {
                    let tile_ix = (y * self.params.tiles_across + tiles.left) as usize;
                    let first_word = (HEADER_BYTES as usize + tile_ix * size_of::<TileState>()) / 4;
                    device.write::<u32>(&self.agenda, first_word, bytemuck::cast_slice(&dirty));
                }
            }
        })?;
        self.pending.push(shaders::field::ACTIVATE_DIRTY);
        self.converge(shaders::field::RAISE, 8, &[])?;
        self.pending.push(shaders::field::ACTIVATE_DIRTY);
        Ok(())
    }

    /// Lowers costs until they are exact, and works out the moves and the goals.
    pub fn finish(mut self) -> Result<(), GpuError> {
        // News crosses about a tile in a round. A repair takes about as many as its raise did.
        let across = self.params.tiles_across.max(self.params.tiles_down);
        let expected = if self.n_rounds == 0 { 2 * across } else { self.n_rounds };
        self.pending.push(shaders::field::SEED);
        self.converge(
            shaders::field::LOWER,
            expected,
            &[shaders::field::DIRECTIONS, shaders::field::MARK_GOALS],
        )?;
        if self.params.goals_base != 0 {
            self.pending.push(shaders::field::ACTIVATE_DIRTY);
            self.converge(shaders::field::LABEL, expected / 2, &[])?;
        }
        Ok(())
    }

    /// Each submission ends with `closing`, kernels that do nothing while any tile is awake.
    fn converge(
        &mut self,
        rule: KernelVariant,
        expected_rounds: u32,
        closing: &[KernelVariant],
    ) -> Result<(), GpuError> {
        let most = (TILE_ROUNDS_PER_SUBMISSION / self.n_tiles()).min(256);
        let (mut n_next, mut n_so_far) = (expected_rounds, 0);
        loop {
            let units_per_round = 12.0 + f64::from(self.n_tiles()) / 400.0;
            let ration =
                self.gpu.device.ration(Load::Fields, n_next.clamp(2, most), units_per_round);
            let n_rounds = ration.count;
            self.pending.extend(std::iter::repeat_n(rule, n_rounds as usize));
            self.pending.extend(closing);
            self.n_rounds += n_rounds;
            if self.submit(ration)?.n_active == [0, 0] {
                return Ok(());
            }
            n_so_far += n_rounds;
            n_next = (n_so_far / 4).max(16);
        }
    }

    /// Runs the pending kernels, and waits for them.
    fn submit(&mut self, ration: Ration) -> Result<ActiveTilesHeader, GpuError> {
        let n_tiles = self.n_tiles();
        let usual_groups = if self.gpu.kind == AdapterKind::Software { 4 } else { 1024 };
        let tile_groups = n_tiles.min(usual_groups).max(n_tiles.div_ceil(MAX_TILES_PER_GROUP));
        let seed_groups =
            self.params.n_seeds.max(self.params.n_fields).div_ceil(LANES).min(1 << 14);
        self.gpu.usage.launches += 1;
        let Gpu { device, kernels, .. } = &mut *self.gpu;
        let mut dispatches = Vec::new();
        for which in self.pending.drain(..) {
            let n_groups = match which {
                shaders::field::SEED | shaders::field::MARK_GOALS => seed_groups,
                shaders::field::ACTIVATE_DIRTY => n_tiles.div_ceil(LANES),
                shaders::field::DIRECTIONS => tile_groups.max(n_tiles.min(2 * usual_groups)),
                _ => tile_groups,
            };
            dispatches.push((kernels.get(device, which)?, n_groups));
        }
        let readback = device.checked(|| {
            let mut commands = device.commands_for(ration);
            let mut all = dispatches.iter().map(|(kernel, n)| Dispatch::new(kernel, *n));
            if std::mem::take(&mut self.starts_afresh) {
                commands.clear(self.fields, self.fields.bytes());
            }
            if all.len() > 3 * HEAD_START && !ration.is_limited {
                commands.run(&self.bindings, all.by_ref().take(HEAD_START));
                device.submit(std::mem::replace(&mut commands, device.commands()));
            }
            commands.run(&self.bindings, all);
            device.submit_and_read(commands, &self.agenda, &self.staging, 0..HEADER_BYTES)
        })?;
        let header: ActiveTilesHeader = readback.wait_for_value(device)?;
        if header.round != self.n_rounds {
            return Err(GpuError::cut_short());
        }
        Ok(header)
    }

    fn n_tiles(&self) -> u32 {
        self.params.n_fields * self.params.tiles_across * self.params.tiles_down
    }
}

fn seed_bytes(plans: &[FieldPlan]) -> u64 {
    (plans.iter().map(|plan| plan.seeds.len()).sum::<usize>().max(1) * size_of::<Seed>()) as u64
}

fn header_bytes(plans: &[FieldPlan]) -> u64 {
    (plans.len() * size_of::<[u32; FieldLayout::HEADER_WORDS]>()) as u64
}

fn agenda_bytes(layout: FieldLayout, plans: &[FieldPlan]) -> u64 {
    let n_tiles = plans.len() * layout.extent.in_tiles(TILE_SIDE).area();
    HEADER_BYTES + (n_tiles * size_of::<TileState>()) as u64
}

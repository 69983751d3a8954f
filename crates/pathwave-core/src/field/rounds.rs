//! The job that runs rounds of the field kernels, under one rule after another, until no tile is active.

use std::collections::VecDeque;
use std::mem::offset_of;

use pathwave_model::tiling::TILE_SIDE;
use pathwave_model::{FieldContents, FieldLayout, FieldPlan, Layer, Orientation, Rect};

use crate::budget::uniform_bytes;
use crate::device::{Bindings, Buffer, Commands, Dispatch, Kernel, Role, Stamp};
use crate::job::{Demand, Grant, Job, Load};
use crate::shaders::KernelVariant;
use crate::shaders::common::weights::Weights;
use crate::shaders::field::bindings::{ActiveTilesHeader, LANES, Params, Seed, TileState};
use crate::shaders::field::{self, ACTIVATE_DIRTY, MARK_GOALS, SEED};
use crate::transfer::array_bytes;
use crate::{AdapterKind, Gpu, ResidentLayer, Result};

/// lavapipe ends all loops of an invocation after 65,535 iterations, and a tile takes up to 440.
const MAX_TILES_PER_GROUP: u32 = 128;
/// The most tiles, of all fields together, that are worked on at once.
pub(super) const MAX_TILES: usize = 1 << 18;
/// With about one tile in 32 active in a round, this keeps a submission short on a slow GPU.
const TILE_ROUNDS_PER_SUBMISSION: u32 = 1 << 22;
/// More fields than this keep a large GPU busy, so their work counts, and not the time of a round.
const FEW_FIELDS: u32 = 8;
const DELTA_STEPS: u8 = 255;
/// Many fields on equal weights take more rounds with this, but visit their tiles less often.
const NARROW_DELTA_STEPS: u8 = 96;
/// This many dispatches are sent ahead, so that the GPU works while the rest are recorded.
const HEAD_START: usize = 12;
const HEADER_BYTES: u64 = size_of::<ActiveTilesHeader>() as u64;

/// What the fields' buffer holds.
#[derive(Clone, Copy)]
pub(crate) enum Start<'a> {
    Blank,
    /// A field of the layer as it was before these changes.
    Stale(&'a [Rect]),
}

/// A kernel and its number of workgroups.
type Step = (Kernel, u32);

/// Rounds under one rule.
struct Phase {
    opening: Vec<Step>,
    rule: Step,
    /// Each submission ends with these, which do nothing while any tile is active.
    closing: Vec<Step>,
}

/// Fields of one layout, side by side in a buffer, and what it takes to work on them.
pub(crate) struct Rounds<'a> {
    bindings: Bindings,
    active_tiles: Buffer,
    staging: Buffer,
    to_clear: Option<&'a Buffer>,
    n_tiles: u32,
    phases: VecDeque<Phase>,
    /// What is left of a submission whose head has been sent.
    steps: Vec<Step>,
    /// The rounds so far, those of this phase, and those to record next.
    n_rounds: u32,
    n_in_phase: u32,
    n_next: u32,
}

fn active_tile_bytes(layer: &Layer, plans: &[FieldPlan]) -> u64 {
    HEADER_BYTES
        + (plans.len() * layer.extent().in_tiles(TILE_SIDE).area() * size_of::<TileState>()) as u64
}

impl Rounds<'_> {
    /// The memory that [`run`](Self::run) takes.
    pub fn bytes_for(layer: &Layer, plans: &[FieldPlan]) -> u64 {
        let seeds = array_bytes::<Seed>(plans.iter().map(|plan| plan.seeds.len()).sum());
        let headers = array_bytes::<[u32; FieldLayout::HEADER_WORDS]>(plans.len());
        uniform_bytes::<Params>() + seeds + headers + active_tile_bytes(layer, plans) + HEADER_BYTES
    }

    /// Makes the costs in `fields` exact, and works out the moves and the goals.
    pub async fn run(
        gpu: &mut Gpu,
        layer: &Layer,
        resident: &ResidentLayer,
        plans: &[FieldPlan],
        fields: &Buffer,
        start: Start<'_>,
    ) -> Result<()> {
        let (extent, is_wide, contents) = (layer.extent(), layer.is_wide(), plans[0].contents);
        let (layout, tiles) = (FieldLayout::working(extent, &plans[0]), extent.in_tiles(TILE_SIDE));
        let seeds: Vec<_> = (plans.iter().zip(0..))
            .flat_map(|(plan, field_ix)| plan.seeds.iter().map(move |seed| (field_ix, seed)))
            .map(|(field_ix, it)| Seed {
                field_ix,
                cell: it.point,
                cost: it.cost.0,
                goal_ix: it.goal_ix,
            })
            .collect();
        let headers = Vec::from_iter(
            plans.iter().map(|plan| FieldLayout::kept(extent, plan).header(plan.bound)),
        );
        let [cheapest_straight, cheapest_diagonal] = layer.cheapest_steps();
        let are_many_uniform = layer.is_uniform() && plans.len() > FEW_FIELDS as usize;
        let delta_steps = if are_many_uniform { NARROW_DELTA_STEPS } else { DELTA_STEPS };
        let params = Params {
            tiles_across: tiles.width,
            tiles_down: tiles.height,
            n_fields: plans.len() as u32,
            n_seeds: seeds.len() as u32,
            field_words: layout.n_words as u32,
            costs_base: layout.costs_base as u32,
            goals_base: layout.goals_base as u32,
            weights: Weights::of(layer),
            cheapest_straight,
            cheapest_diagonal,
            delta: layer
                .usual_step_cost()
                .saturating_mul(gpu.tuning.delta_steps.unwrap_or(delta_steps).into()),
        };
        let active_tiles = gpu
            .allocate("the active tiles", Role::Storage, active_tile_bytes(layer, plans))
            .await?;
        let staging =
            gpu.allocate("the active tiles' readback", Role::Staging, HEADER_BYTES).await?;
        let uniform = gpu.uniform("the fields' parameters", params).await?;
        let seeds = gpu.upload("the fields' goals", &seeds).await?;
        let headers = gpu.upload("the fields' headers", &headers).await?;
        let (kernel, buffers) = (
            gpu.kernel(SEED)?,
            [&uniform, &resident.nodes, &seeds, &headers, fields, &active_tiles],
        );
        let bindings = gpu.device.bind(&kernel, &buffers)?;

        // A change of cost spreads about one tile in a round.
        let (mut phases, mut n_next) = (VecDeque::new(), 2 * tiles.width.max(tiles.height));
        let (mut opening, is_outward) =
            (vec![SEED], plans[0].orientation == Orientation::FromSources);
        if let Start::Stale(changed) = start {
            for rect in changed {
                let dirty = rect.grown(1, extent).in_tiles(TILE_SIDE);
                let row =
                    vec![TileState { is_dirty: 1, ..TileState::default() }; dirty.columns().len()];
                for y in dirty.rows() {
                    let offset = HEADER_BYTES as usize
                        + (y * tiles.width + dirty.left) as usize * size_of::<TileState>();
                    gpu.write::<u32>(&active_tiles, offset / 4, bytemuck::cast_slice(&row)).await?;
                }
            }
            phases.push_back(Phase::new(
                gpu,
                params,
                &[ACTIVATE_DIRTY],
                field::raise(is_outward, is_wide),
                &[],
            )?);
            (opening, n_next) = (vec![ACTIVATE_DIRTY, SEED], 8);
        }
        // The variant for equal weights works on more tiles at once, but takes longer over each. It serves
        // for costs from a place too, unless a move is closed.
        let lower = if are_many_uniform && !(is_outward && layer.has_closed_moves()) {
            field::lower(false, true, is_wide)
        } else {
            field::lower(is_outward, false, is_wide)
        };
        let flows = [field::directions(is_outward, is_wide), MARK_GOALS];
        let closing = if contents == FieldContents::Flows { &flows[..] } else { &[] };
        phases.push_back(Phase::new(gpu, params, &opening, lower, closing)?);
        if params.goals_base != 0 {
            phases.push_back(Phase::new(
                gpu,
                params,
                &[ACTIVATE_DIRTY],
                field::label(is_wide),
                &[],
            )?);
        }
        gpu.run(&mut Rounds {
            bindings,
            active_tiles,
            staging,
            to_clear: matches!(start, Start::Blank).then_some(fields),
            n_tiles: params.n_fields * tiles.area() as u32,
            phases,
            steps: Vec::new(),
            n_rounds: 0,
            n_in_phase: 0,
            n_next,
        })
        .await
    }
}

impl Phase {
    fn new(
        gpu: &mut Gpu,
        params: Params,
        opening: &[KernelVariant],
        rule: KernelVariant,
        closing: &[KernelVariant],
    ) -> Result<Self> {
        let n_tiles = params.n_fields * params.tiles_across * params.tiles_down;
        // More workgroups share many fields out more evenly, but each lengthens a short round.
        let usual_groups = match gpu.kind() {
            AdapterKind::Software => 4,
            _ if params.n_fields > FEW_FIELDS => 2048,
            _ => 1024,
        };
        let usual_groups = gpu.tuning.n_slots.unwrap_or(usual_groups);
        let tile_groups = n_tiles.min(usual_groups).max(n_tiles.div_ceil(MAX_TILES_PER_GROUP));
        let mut step = |&variant: &KernelVariant| {
            let n_groups = match variant {
                SEED | MARK_GOALS => {
                    params.n_seeds.max(params.n_fields).div_ceil(LANES).min(1 << 14)
                }
                ACTIVATE_DIRTY => n_tiles.div_ceil(LANES),
                _ if variant == rule => tile_groups,
                _ => tile_groups.max(n_tiles.min(2 * usual_groups)),
            };
            Ok((gpu.kernel(variant)?, n_groups))
        };
        Ok(Self {
            opening: opening.iter().map(&mut step).collect::<Result<_, _>>()?,
            rule: step(&rule)?,
            closing: closing.iter().map(step).collect::<Result<_, _>>()?,
        })
    }
}

impl Job for Rounds<'_> {
    fn demand(&self, n_in_flight: usize) -> Option<Demand> {
        let count = self.n_next.clamp(2, (TILE_ROUNDS_PER_SUBMISSION / self.n_tiles).min(256));
        let rounds = Demand {
            load: Load::Fields,
            count,
            units_each: 12.0 + f64::from(self.n_tiles) / 400.0,
        };
        (n_in_flight == 0 && !self.phases.is_empty()).then_some(if self.steps.is_empty() {
            rounds
        } else {
            Demand::SMALL
        })
    }

    fn record(&mut self, commands: &mut Commands<'_>, Grant { count, is_limited }: Grant) {
        let mut n_now = usize::MAX;
        if self.steps.is_empty() {
            let Phase { opening, rule, closing } = &mut self.phases[0];
            self.steps.append(opening);
            self.steps
                .extend(std::iter::repeat_n(&*rule, count as usize).chain(&*closing).cloned());
            (self.n_rounds, self.n_in_phase) = (self.n_rounds + count, self.n_in_phase + count);
            n_now =
                if self.steps.len() > 3 * HEAD_START && !is_limited { HEAD_START } else { n_now };
        }
        self.to_clear.take().into_iter().for_each(|fields| commands.clear(fields, fields.bytes()));
        let steps = Vec::from_iter(self.steps.drain(..n_now.min(self.steps.len())));
        commands.run(
            &self.bindings,
            steps.iter().map(|(kernel, n_groups)| Dispatch::new(kernel, *n_groups)),
        );
        if self.steps.is_empty() {
            let stamp =
                Stamp { offset: offset_of!(ActiveTilesHeader, round), expected: self.n_rounds };
            commands.read_back(&self.active_tiles, 0..HEADER_BYTES, &self.staging, Some(stamp));
        }
    }

    fn absorb(&mut self, words: &[u32]) -> Result<()> {
        let header: &ActiveTilesHeader = bytemuck::from_bytes(bytemuck::cast_slice(words));
        self.n_next = (self.n_in_phase / 4).max(16);
        if header.n_active == [0, 0] {
            // Lowering takes about as many rounds as raising did, and labelling half as many again.
            let has_lowered =
                self.phases.pop_front().is_some_and(|phase| !phase.closing.is_empty());
            self.n_next = std::mem::take(&mut self.n_in_phase) / if has_lowered { 2 } else { 1 };
        }
        Ok(())
    }
}

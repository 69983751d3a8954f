//! HPA* whose requests and answers stay on the GPU, recorded into an application's encoder.

use pathwave_model::hpa::Refinement;
use pathwave_model::{Layer, Rect};

use super::hierarchy::ResidentHierarchy;
use super::kernels::{HpaKernel, Source};
use super::routes::Routing;
use crate::astar::{Handover, InPlaceSearch, Reach};
use crate::device::{Buffer, Commands};
use crate::in_place::InPlaceSpec;
use crate::shaders::hpa::bindings::{MAX_LEGS, Params};
use crate::slots::{InPlaceSlots, SlotKernel};
use crate::{Gpu, Result};

/// A* has one part in this many of the scratch memory and of the work.
const PARTS: u32 = 4;
/// Where only the first turns are wanted, this many hops for each point are refined at a time.
const HOPS_PER_POINT: u32 = 4;

/// Each query searches for its route, as stored routes would not outlast an edit. A* takes over those
/// that must have the exact path: short ones, and any for which there is no route.
#[derive(Debug)]
pub(crate) struct InPlaceRouting {
    pub slots: InPlaceSlots,
    /// Both read its copy of the layer.
    exact: InPlaceSearch,
    handover: Handover,
}

/// How a batch is shared out and refined.
struct Plan {
    for_slots: InPlaceSpec,
    for_exact: InPlaceSpec,
    kernel: HpaKernel,
    n_legs: u64,
}

impl Plan {
    fn new(layer: &Layer, hierarchy: &ResidentHierarchy, spec: InPlaceSpec) -> Self {
        let part = spec.scratch_bytes / u64::from(PARTS);
        Self {
            for_slots: InPlaceSpec { scratch_bytes: spec.scratch_bytes - part, ..spec },
            for_exact: InPlaceSpec { scratch_bytes: part, ..spec },
            kernel: hierarchy.kernel(layer, Source::OnDemand),
            n_legs: spec.most_points.saturating_mul(HOPS_PER_POINT).min(MAX_LEGS).into(),
        }
    }
}

impl InPlaceRouting {
    /// The least memory beside `hierarchy`.
    pub fn least_bytes(
        gpu: &Gpu,
        layer: &Layer,
        hierarchy: &ResidentHierarchy,
        spec: InPlaceSpec,
    ) -> Result<u64> {
        let Plan { for_exact, kernel, n_legs, .. } = Plan::new(layer, hierarchy, spec);
        let layout = kernel.layout(hierarchy.lattice(), hierarchy.whole_slot(), n_legs);
        Ok(InPlaceSearch::bytes_for(gpu, layer, for_exact)?
            + InPlaceSlots::least_bytes(layout, spec))
    }

    /// Searches `layer`, which has changed inside `changed` since any `old` one was made.
    pub async fn refreshed(
        old: Option<Self>,
        gpu: &mut Gpu,
        layer: &Layer,
        changed: &[Rect],
        hierarchy: &ResidentHierarchy,
        spec: InPlaceSpec,
        answers: &Buffer,
    ) -> Result<Self> {
        let Plan { for_slots, for_exact, kernel, n_legs } = Plan::new(layer, hierarchy, spec);
        let (old_slots, old_exact) = old.map(|old| (old.slots, old.exact)).unzip();
        let exact = match old_exact {
            Some(exact) => exact.refreshed(gpu, layer, changed, answers).await?,
            None => InPlaceSearch::new(gpu, layer, for_exact, Reach::Nearby, answers).await?,
        };
        let routing = Routing { layer, resident: &exact.layer, hierarchy };
        let refinement =
            if spec.most_points == 1 { Refinement::CostOnly } else { Refinement::Whole };
        let params = Params {
            answer_words: spec.answer_words() as u32,
            most_points: spec.most_points,
            short_steps: hierarchy.lattice().short_query(),
            ..routing.params(gpu.tuning, kernel, hierarchy.whole_slot(), refinement, n_legs)
        };
        let layout = kernel.layout(hierarchy.lattice(), hierarchy.whole_slot(), n_legs);
        let kernel = SlotKernel { layout, params, buffers: &routing.buffers(None) };
        let slots = InPlaceSlots::refreshed(old_slots, gpu, kernel, for_slots, answers).await?;
        Ok(Self { handover: Handover::new(gpu, &slots, &exact, answers)?, slots, exact })
    }

    /// Ends any batch in progress, and begins that whose queries `add_queries` records.
    pub fn start(&self, commands: &mut Commands<'_>, add_queries: impl FnOnce(&mut Commands<'_>)) {
        self.slots.start(commands, add_queries);
        self.exact.start(commands, |_| {});
    }

    pub fn run(&self, commands: &mut Commands<'_>, answers: &Buffer, n_slices: u32) {
        // Each has a slice at least, or a batch that is given little work at a time would never end.
        self.slots.run(commands, answers, n_slices - n_slices / PARTS);
        self.handover.run(commands, &self.exact);
        self.exact.run(commands, n_slices.div_ceil(PARTS));
    }
}

//! Chooses the method and the side for a batch on a grid, and the requests that share a field.
//!
//! A table is built once going without has cost as much time as building it does. So the engine
//! never takes much more than twice what it would with knowledge of the batches to come.

use pathwave_model::jps;

use crate::forecast::{Effort, Forecast, Workload};
use crate::method::Method;
use crate::selector::Side;
use crate::{Engine, Error, LayerId, Options, Request, routing};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Plan {
    pub method: Method,
    pub side: Side,
}

/// What is known of a layer, for planning.
#[derive(Debug, Default)]
pub(crate) struct Experience {
    corner_share: Option<f64>,
    /// What recent jump point searches have expanded, and what had been guessed. Scattered rocks and
    /// a town can have as many corners, and differ a hundredfold.
    jump_record: Option<[f64; 2]>,
    /// The seconds that each plan would have saved, had its table been built.
    regrets: Vec<(Plan, f64)>,
}

impl Experience {
    /// Landmarks do not outlast an edit, so they must be repaid between two.
    pub fn note_edit(&mut self) {
        self.corner_share = None;
        // The record fades, or a map that has become another would never be tried again.
        self.jump_record =
            self.jump_record.map(|[seen, guessed]| [0.999 * seen + 0.001 * guessed, guessed]);
        self.regrets.retain(|(plan, _)| plan.method != Method::LANDMARKS);
    }

    fn regret(&mut self, plan: Plan) -> &mut f64 {
        let ix = self.regrets.iter().position(|&(known, _)| known == plan).unwrap_or_else(|| {
            self.regrets.push((plan, 0.0));
            self.regrets.len() - 1
        });
        &mut self.regrets[ix].1
    }
}

/// A plan, with its times.
#[derive(Clone, Copy, Debug)]
struct Offer {
    plan: Plan,
    batch: f64,
    /// With the part of its set-up that is not repaid yet.
    total: f64,
}

impl Engine {
    /// The exact methods that can run on a layer.
    pub(crate) fn exact_methods(&self, id: LayerId) -> Result<&'static [Method], Error> {
        const ALL: &[Method] = &[Method::A_STAR, Method::LANDMARKS, Method::Jumps];
        Ok(if jps::check(self.world.layer(id)?).is_ok() { ALL } else { &ALL[..2] })
    }

    /// The fastest of `methods` for `workload`, and where. This may open the GPU.
    pub(crate) fn plan(
        &mut self,
        id: LayerId,
        methods: &[Method],
        workload: Workload,
    ) -> Result<Plan, Error> {
        let [on_cpu, on_gpu] =
            [Side::Cpu, Side::Gpu].map(|side| self.best_offer(id, methods, side, workload));
        let (on_cpu, on_gpu) = (on_cpu?, on_gpu?);
        let chosen = match self.selector.side_for(|| routing::saving(on_cpu.total, on_gpu.total)) {
            Side::Cpu => on_cpu,
            // It may only now be open, and able to tell what it has room for.
            Side::Gpu => self.best_offer(id, methods, Side::Gpu, workload)?,
        };
        for (&method, side) in
            methods.iter().flat_map(|method| [(method, Side::Cpu), (method, Side::Gpu)])
        {
            let batch = self.forecast(id)?.batch(method, side, workload);
            *self.world.live_mut(id)?.experience.regret(Plan { method, side }) +=
                (chosen.batch - batch).max(0.0);
        }
        log::debug!("planned {chosen:?}");
        Ok(chosen.plan)
    }

    /// Whether a few of the requests should first show what jump point search takes on this layer.
    pub(crate) fn needs_trial(
        &mut self,
        id: LayerId,
        plan: Plan,
        workload: Workload,
    ) -> Result<bool, Error> {
        const WORTH_A_TRIAL: f64 = 4e-3;
        let is_untried =
            plan.method == Method::Jumps && self.world.live(id)?.experience.jump_record.is_none();
        Ok(is_untried
            && self.forecast(id)?.work(plan.method, plan.side, workload.total) > WORTH_A_TRIAL)
    }

    pub(crate) fn note_jumps(
        &mut self,
        id: LayerId,
        workload: Workload,
        expansions: u64,
    ) -> Result<(), Error> {
        let guessed = self.forecast(id)?.jump_points(workload.total);
        let record = &mut self.world.live_mut(id)?.experience.jump_record;
        if guessed > 0.0 {
            let [seen_before, guessed_before] = record.unwrap_or_default().map(|sum| 0.9 * sum);
            *record = Some([seen_before + expansions as f64, guessed_before + guessed]);
        }
        Ok(())
    }

    /// The requests whose goals so many others have that a field for them saves time on `plan`.
    pub(crate) fn crowded_requests(
        &mut self,
        id: LayerId,
        (plan, workload): (Plan, Workload),
        requests: &[Request],
        options: &Options<'_>,
    ) -> Result<Vec<usize>, Error> {
        let (forecast, Plan { method, side }) = (self.forecast(id)?, plan);
        let gain = |effort| forecast.work(method, side, effort) - forecast.following(effort);
        let effort_of = |request| Effort::of(forecast.layer, request);
        let total_gain = gain(workload.total);
        if total_gain <= forecast.first_field(side) {
            return Ok(Vec::new());
        }
        // Goals that share a hash by chance only get a field each.
        let hash = |request: &Request| {
            request.goals().iter().fold(0_u64, |hash, goal| {
                hash.wrapping_mul(0x9e37_79b9_7f4a_7c15)
                    ^ ((goal.x as u64) << 32 | goal.y as u32 as u64)
            })
        };
        let keyed_every = |stride| {
            let key = |(ix, request)| ((options.pass_of(ix), hash(request)), ix);
            let mut keyed: Vec<_> = requests.iter().enumerate().step_by(stride).map(key).collect();
            keyed.sort_unstable();
            keyed
        };
        // Sorting all would show in the time of a fast batch, and a crowd that matters shows in a sample.
        let least_crowd = requests.len() as f64 * forecast.further_field(side) / total_gain;
        if !keyed_every((least_crowd as usize / 8) | 1)
            .windows(2)
            .any(|pair| pair[0].0 == pair[1].0)
        {
            return Ok(Vec::new());
        }
        let keyed = keyed_every(1);
        let (mut crowded, mut total_gain) =
            (Vec::new(), forecast.further_field(side) - forecast.first_field(side));
        for crowd in keyed.chunk_by(|a, b| a.0 == b.0).filter(|crowd| crowd.len() > 1) {
            let effort = crowd
                .iter()
                .map(|&(_, ix)| effort_of(&requests[ix]))
                .fold(Effort::default(), Effort::plus);
            let net_gain = gain(effort) - forecast.further_field(side);
            if net_gain > 0.0 {
                total_gain += net_gain;
                crowded.extend(crowd.iter().map(|&(_, ix)| ix));
            }
        }
        crowded.sort_unstable();
        Ok(if total_gain > 0.0 { crowded } else { Vec::new() })
    }

    fn best_offer(
        &mut self,
        id: LayerId,
        methods: &[Method],
        side: Side,
        workload: Workload,
    ) -> Result<Offer, Error> {
        let mut best: Option<Offer> = None;
        for &method in methods {
            let (live, plan) = (self.world.live_mut(id)?, Plan { method, side });
            let (is_prepared, has_room) = match (side, self.selector.open_gpu()) {
                (Side::Cpu, _) => (live.is_prepared(method), true),
                (Side::Gpu, None) => (false, true),
                (Side::Gpu, Some(gpu)) => {
                    (gpu.is_prepared(id, method), gpu.has_room_for(&live.layer, method))
                }
            };
            let (regret, forecast) = (*live.experience.regret(plan), self.forecast(id)?);
            let unpaid =
                if is_prepared { 0.0 } else { (forecast.set_up(method, side) - regret).max(0.0) };
            let batch = forecast.batch(method, side, workload);
            if best.is_none_or(|best| (is_prepared || has_room) && batch + unpaid < best.total) {
                best = Some(Offer { plan, batch, total: batch + unpaid });
            }
        }
        Ok(best.expect("there is always a method"))
    }

    fn forecast(&mut self, id: LayerId) -> Result<Forecast<'_>, Error> {
        let live = self.world.live_mut(id)?;
        let layer = &live.layer;
        let measure = || jps::estimate_corners(layer) as f64 / layer.n_open_cells().max(1) as f64;
        let corner_share = *live.experience.corner_share.get_or_insert_with(measure);
        let jump_factor = live.experience.jump_record.map_or(1.0, |[seen, guessed]| seen / guessed);
        Ok(Forecast { layer, corner_share, jump_factor, n_threads: self.cpu.n_threads() })
    }
}

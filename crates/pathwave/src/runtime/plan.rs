//! Chooses the solvers for a batch.
//!
//! An index is built once going without has cost as much time as building it does, as in the ski
//! rental problem. So the engine never takes much more than twice what it would with foresight. A
//! batch does not wait for a build that only earlier ones have paid for: that goes to the background.

use pathwave_model::Space;

use super::backends::{Runtime, subject};
use super::cost::{Forecast, Side, Task, Time, Work};
use super::live::Live;
use super::offer::{BRIEF_WAIT, Choice, Offer};
use super::processor::{Accelerator, Concurrency};
use super::solver::{Call, Role, Sample, Table};
use crate::types::{Algorithm, Backend, Reason, Result, Settings};

/// When the second backend takes queries from the queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Joins {
    AtOnce,
    /// The forecast is a mere guess, so the idle CPU takes on the same queries at once.
    Speculatively,
    WhenOverdue,
    AfterFault,
}

pub(super) struct Plan<S: Space, G: 'static> {
    pub lead: Offer<S, G>,
    /// Why it is on that side.
    pub reason: Reason,
    /// The same method on the other side.
    pub second: Option<(Offer<S, G>, Joins)>,
}

/// What requests take, for a scheduler that cuts them into batches.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    pub latency: f64,
    pub per_query: f64,
    /// The most that all queries with the same goals take together, if they can share work.
    pub per_group: Option<f64>,
    pub is_measured: bool,
}

impl Pace {
    pub fn seconds_for(self, n_requests: usize) -> f64 {
        self.latency + self.per_query * n_requests as f64
    }
}

impl<G: Accelerator> Runtime<G> {
    /// The fastest way to answer `sample`. This may open the GPU.
    pub(super) async fn plan<S: Space>(
        &mut self,
        choice: &Choice<'_, S, G>,
        sample: &Sample<'_>,
    ) -> Result<Plan<S, G>> {
        let saving = if self.fixed_side().is_some() {
            0.0
        } else {
            let on_cpu = self.best_offer(choice, sample, Side::Cpu);
            let alone = on_cpu.price() - self.best_offer(choice, sample, Side::Gpu).price();
            on_cpu.saving_with(&self.other_side(choice, &on_cpu, sample)).unwrap_or(0.0).max(alone)
        };
        // The GPU may only now be open, and able to tell what it has room for.
        let (mut side, reason) = self.dispatch(saving).await?;
        let mut lead = self.best_offer(choice, sample, side);
        if side == Side::Gpu && self.policy == Backend::Auto {
            let on_cpu = self.best_offer(choice, sample, Side::Cpu);
            lead = if on_cpu.fits && on_cpu.price() < lead.price() { on_cpu } else { lead };
        }
        if let Some(prompt) = self.instead_of_waiting(choice, sample, &lead) {
            self.build_in_background(choice, &lead);
            // That may have taken the GPU.
            lead = if self.fixed_side().is_some() {
                self.likely_offer(&choice.prompt(), sample)
            } else {
                prompt
            };
            side = self
                .fixed_side()
                .map_or(if lead.side == Side::Gpu { Side::Gpu } else { side }, |it| it.0);
        }
        self.note_regrets(choice, sample, &lead);

        let is_free = side == Side::Gpu && self.policy == Backend::Auto;
        let reason = match self.fixed_side() {
            Some((_, reason)) => reason,
            None if lead.side == Side::Gpu => Reason::Fastest,
            None if self.pacer.as_ref().is_some_and(|it| it.is_spent()) => Reason::FrameBudget,
            None => reason,
        };
        let second = (side == Side::Gpu && self.policy != Backend::Gpu).then(|| {
            let second = self.other_side(choice, &lead, sample);
            let joins = match () {
                () if !is_free || !self.cpu.threads.can_spawn() => Joins::AfterFault,
                () if lead.saving_with(&second).is_some() || lead.keeps_waiting(&second) => {
                    Joins::AtOnce
                }
                () if !lead.forecast.is_measured && lead.side == Side::Gpu => Joins::Speculatively,
                () => Joins::WhenOverdue,
            };
            (second, joins)
        });
        let second = second.filter(|(it, joins)| it.side == Side::Cpu || *joins == Joins::AtOnce);
        Ok(Plan { lead, reason, second })
    }

    /// The offer that answers `sample` soonest, if `best` must first build what others can do without.
    fn instead_of_waiting<S: Space>(
        &self,
        choice: &Choice<'_, S, G>,
        sample: &Sample<'_>,
        best: &Offer<S, G>,
    ) -> Option<Offer<S, G>> {
        let has_stand_in = choice.settings.algorithm == Algorithm::Auto || choice.rows.len() > 1;
        let may_defer = has_stand_in && self.cpu.threads.can_spawn();
        (may_defer && best.fits && best.deferrable > BRIEF_WAIT)
            .then(|| self.likely_offer(&choice.prompt(), sample))
            .filter(|prompt| prompt.fits && !prompt.is_like(best))
    }

    /// Finds out what the index of `offer` really takes, so that it can be weighed again. If that cannot
    /// be done or kept, it is not tried again until it has been missed for as long.
    pub(super) async fn outline<S: Space>(
        &mut self,
        choice: &Choice<'_, S, G>,
        offer: &Offer<S, G>,
    ) -> bool {
        let (mut cx, _) = self.contexts_at_hand(choice.live, choice.settings, Concurrency::Alone);
        let is_done = offer.row.cpu.call(&mut cx, Call::Outline).await.is_ok()
            && !self.offer(choice, offer.row, offer.work, offer.side).needs_outline;
        for side in [Side::Cpu, Side::Gpu].into_iter().filter(|_| !is_done) {
            self.model.set_regret(subject(&offer.row.task, choice.live, side), 0.0);
        }
        is_done
    }

    /// The algorithm that `settings` lead to, if it answers `sample` sooner than the `other` work is done.
    /// Its index is weighed as for a batch.
    pub async fn faster_than<S: Space>(
        &mut self,
        table: Table<S, G>,
        live: &Live<S>,
        settings: Settings,
        sample: &Sample<'_>,
        (task, work): (&'static Task, Work),
    ) -> Option<Algorithm> {
        let choice = Choice::new(table, live, settings).ok()?;
        loop {
            let offer = self.likely_offer(&choice, sample);
            let other = self.model.forecast(subject(task, live, offer.side), work).time.total();
            if !offer.fits || offer.price() >= other {
                self.add_regret(live, &offer, other - offer.forecast.time.total());
                return None;
            }
            if !offer.needs_outline || !self.outline(&choice, &offer).await {
                return (!offer.needs_outline).then_some(offer.row.algorithm);
            }
        }
    }

    /// The solver that leads in `plan`, for `sample` instead.
    pub(super) fn plan_trial<S: Space>(
        &self,
        choice: &Choice<'_, S, G>,
        Plan { lead: Offer { row, side, .. }, reason, second }: Plan<S, G>,
        sample: &Sample<'_>,
    ) -> Plan<S, G> {
        let lead = self.offer(choice, row, row.method.work(&choice.live.space, sample), side);
        let second = second.filter(|_| side == Side::Gpu).map(|(_, joins)| {
            (
                self.other_side(choice, &lead, sample),
                if joins == Joins::AfterFault { joins } else { Joins::Speculatively },
            )
        });
        Plan { lead, reason, second }
    }

    /// What `sample` takes on the side that is at hand.
    pub(super) fn pace<S: Space>(
        &self,
        choice: &Choice<'_, S, G>,
        shared: Option<&Choice<'_, S, G>>,
        sample: &mut Sample<'_>,
    ) -> Pace {
        sample.n_groups = sample.n_queries;
        let offer = self.likely_offer(choice, sample);
        let offer = self.instead_of_waiting(choice, sample, &offer).unwrap_or(offer);
        let Forecast { time: Time { latency, busy }, is_measured, .. } = offer.forecast;
        // A batch that was cut down to a trial would not repay the index.
        let (latency, is_measured) =
            (latency + offer.deferrable, is_measured || offer.deferrable > BRIEF_WAIT);
        let shared = shared.or(offer.row.role.shared_end().map(|_| choice));
        let per_group = shared.map(|it| self.best_offer(it, sample, offer.side).forecast.time.busy);
        let each = |seconds| seconds / sample.n_queries;
        Pace { latency, per_query: each(busy), per_group: per_group.map(each), is_measured }
    }

    /// Adds to each missing index the time that it would have saved on `chosen`.
    fn note_regrets<S: Space>(
        &mut self,
        choice: &Choice<'_, S, G>,
        sample: &Sample<'_>,
        chosen: &Offer<S, G>,
    ) {
        let sides = [Some(chosen.side), self.fixed_side().is_none().then(|| chosen.side.other())];
        let offers: Vec<_> = sides
            .into_iter()
            .flatten()
            .flat_map(|side| self.offers(choice, sample, side))
            .collect();
        // A first build is paid for once, but following an edit will be again.
        let is_upkeep =
            self.model.was_incumbent(subject(&chosen.row.task, choice.live, chosen.side));
        let upkeep = if is_upkeep { chosen.set_up } else { 0.0 };
        for offer in offers {
            let paid =
                chosen.forecast.optimistic + if offer.is_like(chosen) { 0.0 } else { upkeep };
            self.add_regret(choice.live, &offer, paid - offer.forecast.optimistic);
        }
    }

    /// An interim line has no regret of its own: it reads that of the whole index.
    fn add_regret<S: Space>(&mut self, live: &Live<S>, offer: &Offer<S, G>, missed: f64) {
        if offer.row.role != Role::Interim {
            let regret = (offer.regret + missed.max(0.0)).min(offer.set_up);
            self.model.set_regret(subject(&offer.row.task, live, offer.side), regret);
        }
    }
}

//! The solvers that may answer a batch, and what each of them should take.

use pathwave_model::{End, Space};

use super::backends::{GpuState, Runtime, subject};
use super::cost::{Forecast, SWITCHING_TIME, Side, Time, WARM_UP_TIME, Work};
use super::index::Estimator;
use super::live::Live;
use super::processor::Accelerator;
use super::solver::{N_SAMPLES, Role, Row, Sample, Table};
use crate::types::{Algorithm, Result, Settings};

/// A second backend helps only if the batch then takes at most this share of the time.
const WORTH_HELPING: f64 = 0.85;
/// The seconds that it takes to share a query out, and to copy its answer back.
const SHARING_TIME: f64 = 50e-9;
/// An index that takes no more seconds than this is not worth a thread of its own.
pub(super) const BRIEF_WAIT: f64 = 8e-3;
/// Under a scheduler no batch waits longer for one, even if that answers it sooner, as other requests
/// would wait too. It allows for a repair of labels, which may be all that can clear a backlog.
const LONGEST_WAIT: f64 = 150e-3;
/// A batch that waits this long for frames has the other backend work meanwhile.
const LONG_STALL: f64 = 50e-3;

/// A space, the settings of a batch on it, and the methods that may answer.
pub(crate) struct Choice<'a, S: Space, G: 'static> {
    pub live: &'a Live<S>,
    pub settings: Settings,
    pub rows: Vec<&'static Row<S, G>>,
    /// Whether an index is built ahead of this batch only if that answers it sooner.
    pub is_prompt: bool,
}

impl<'a, S: Space, G> Choice<'a, S, G> {
    /// The method that `settings` name, which `table` must have, or those among which `auto` chooses.
    pub fn new(table: Table<S, G>, live: &'a Live<S>, settings: Settings) -> Result<Self> {
        let rows = match table.iter().find(|row| row.algorithm == settings.algorithm) {
            Some(named) => {
                named.method.check(&live.space)?;
                table.iter().filter(|row| row.task.name == named.task.name).collect()
            }
            None => [Role::Search, Role::Variant, Role::Interim]
                .into_iter()
                .flat_map(|role| Self::usable(table, live, role))
                .collect(),
        };
        Ok(Self { live, settings, rows, is_prompt: false })
    }

    pub fn prompt(&self) -> Self {
        Self { rows: self.rows.clone(), is_prompt: true, ..*self }
    }

    /// The lines that have the name of `row`: itself, and any other index for it.
    pub fn namesakes(&self, row: &Row<S, G>) -> impl Iterator<Item = &'static Row<S, G>> {
        self.rows.iter().copied().filter(|other| other.task.name == row.task.name)
    }

    /// Whether another method may answer where `row` has no room.
    pub fn may_pass(&self, row: &Row<S, G>, table: Table<S, G>) -> bool {
        row.algorithm != table[0].algorithm
            && (self.settings.algorithm == Algorithm::Auto || row.method.is_optional())
    }

    pub fn rule_out(&mut self, row: &Row<S, G>, table: Table<S, G>) {
        self.rows.retain(|other| other.task.name != row.task.name);
        self.rows.extend(self.rows.is_empty().then_some(&table[0]));
    }

    /// The method to which `auto` gives the queries whose `end` many share.
    pub fn for_popular(&self, end: End, table: Table<S, G>) -> Option<Self> {
        let row = Self::usable(table, self.live, Role::Shared(end)).next();
        let is_auto = self.settings.algorithm == Algorithm::Auto;
        row.filter(|_| is_auto || self.rows[0].method.yields_popular(end, &self.live.space))
            .map(|row| Self { rows: vec![row], ..*self })
    }

    fn usable(
        table: Table<S, G>,
        live: &Live<S>,
        role: Role,
    ) -> impl Iterator<Item = &'static Row<S, G>> {
        let rows = table.iter().filter(|row| live.base.is_none() || row.method.suits_overlays());
        rows.filter(move |row| row.role == role && row.method.check(&live.space).is_ok())
    }
}

/// One solver, and what it should take.
pub(super) struct Offer<S: Space, G: 'static> {
    pub row: &'static Row<S, G>,
    pub side: Side,
    pub work: Work,
    pub forecast: Forecast,
    /// Its time without any waits for a frame.
    pub working_time: Time,
    /// The seconds to build its index, if that is missing, and to take over from another.
    pub set_up: f64,
    /// The part of that which builds: on its own side, and before that on the host.
    pub building: f64,
    pub prerequisites: f64,
    /// The part which could be done in the background.
    pub deferrable: f64,
    /// What that index would have saved so far, less its upkeep.
    pub regret: f64,
    /// The size of its index, if it has none yet.
    pub bytes: u64,
    pub fits: bool,
    /// Whether `fits` and `set_up` are guesses, until its index has been outlined.
    pub needs_outline: bool,
    pub follows_edits: bool,
    pub is_incumbent: bool,
}

impl<S: Space, G> Offer<S, G> {
    /// The part of its set-up that is not repaid yet.
    pub fn unpaid(&self) -> f64 {
        (self.set_up - self.regret).max(0.0)
    }

    pub fn price(&self) -> f64 {
        self.forecast.time.total() + self.unpaid()
    }

    /// How many of `n_queries` should go ahead to measure it. A guess at the work can be out a
    /// hundredfold, which a few show. To show the rate, they must keep the backend busy.
    pub fn trial_size(&self, n_queries: usize) -> Option<usize> {
        let Forecast { time: Time { latency, busy }, is_measured, knows_rate, .. } = self.forecast;
        let for_latency = (n_queries as f64 * 2.0 * latency.max(WARM_UP_TIME) / busy) as usize;
        // A latency of several times the forecast would pass for a low rate. The method in use risks
        // little by a larger trial.
        let for_rate = for_latency.max(if self.is_incumbent {
            N_SAMPLES.max(n_queries / 8)
        } else {
            N_SAMPLES
        });
        // Few queries may take long too.
        let is_long =
            n_queries >= 8 * N_SAMPLES || n_queries >= 8 && busy > 8.0 * latency.max(WARM_UP_TIME);
        match () {
            () if !is_long => None,
            () if !is_measured => Some(N_SAMPLES.min(n_queries / 8)),
            () => (!knows_rate && 4 * for_rate <= n_queries).then_some(for_rate),
        }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        std::ptr::eq(self.row, other.row) && self.side == other.side
    }

    pub fn time_with_set_up(&self) -> Time {
        Time { latency: self.forecast.time.latency + self.set_up, ..self.forecast.time }
    }

    /// Whether it waits for so many frames that `helper` should work meanwhile, however slow that is
    /// thought to be. Otherwise it would never be measured.
    pub fn keeps_waiting(&self, helper: &Self) -> bool {
        let waiting = self.forecast.time.total() - self.working_time.total();
        helper.fits && waiting > LONG_STALL.max(2.0 * helper.set_up)
    }

    /// The seconds that `helper` saves by working beside this, if that is worth the trouble.
    pub fn saving_with(&self, helper: &Self) -> Option<f64> {
        let time = self.time_with_set_up();
        let saving = time.busy * helper.time_with_set_up().share_beside(time)
            - SHARING_TIME * self.work.n_items;
        (helper.fits && saving >= (1.0 - WORTH_HELPING) * time.total()).then_some(saving)
    }
}

impl<G: Accelerator> Runtime<G> {
    /// The best offer without opening the GPU.
    pub(super) fn likely_offer<S: Space>(
        &self,
        choice: &Choice<'_, S, G>,
        sample: &Sample<'_>,
    ) -> Offer<S, G> {
        if let Some((side, _)) = self.fixed_side() {
            return self.best_offer(choice, sample, side);
        }
        let [cpu, gpu] = [Side::Cpu, Side::Gpu].map(|side| self.best_offer(choice, sample, side));
        let is_usable = matches!(self.gpu, GpuState::Open(_)) && gpu.fits;
        if is_usable && gpu.price() < cpu.price() { gpu } else { cpu }
    }

    /// Of those that fit, if any does.
    pub(super) fn best_offer<S: Space>(
        &self,
        choice: &Choice<'_, S, G>,
        sample: &Sample<'_>,
        side: Side,
    ) -> Offer<S, G> {
        let rank = |it: &Offer<S, G>| {
            if it.fits { it.forecast.optimistic + it.unpaid() } else { f64::MAX }
        };
        self.offers(choice, sample, side)
            .min_by(|a, b| rank(a).total_cmp(&rank(b)))
            .expect("there is a method")
    }

    pub(super) fn offers<S: Space>(
        &self,
        choice: &Choice<'_, S, G>,
        sample: &Sample<'_>,
        side: Side,
    ) -> impl Iterator<Item = Offer<S, G>> {
        let rows =
            choice.rows.iter().filter(move |row| side == Side::Cpu || row.role != Role::Variant);
        rows.map(move |row| {
            self.offer(choice, row, row.method.work(&choice.live.space, sample), side)
        })
    }

    /// The same method there, with whichever of its indexes serves best.
    pub(super) fn other_side<S: Space>(
        &self,
        choice: &Choice<'_, S, G>,
        offer: &Offer<S, G>,
        sample: &Sample<'_>,
    ) -> Offer<S, G> {
        let (space, side) = (&choice.live.space, offer.side.other());
        let offers = choice
            .namesakes(offer.row)
            .map(|row| self.offer(choice, row, row.method.work(space, sample), side));
        let time = |it: &Offer<S, G>| it.time_with_set_up().total();
        offers.min_by(|a, b| time(a).total_cmp(&time(b))).expect("it is among them")
    }

    pub(super) fn offer<S: Space>(
        &self,
        choice @ &Choice { live, settings, is_prompt, .. }: &Choice<'_, S, G>,
        row: &'static Row<S, G>,
        work: Work,
        side: Side,
    ) -> Offer<S, G> {
        let (cache, subject) = (&self.caches[side as usize], subject(&row.task, live, side));
        let estimator = Estimator::new(
            live,
            &self.caches[Side::Cpu as usize],
            settings,
            self.cpu.threads.count(),
        );
        let need_of = |row: &Row<S, G>, estimator: &Estimator<'_, S>| match side {
            Side::Cpu => row.cpu.need(estimator, cache, work),
            Side::Gpu => row.gpu.need(estimator, cache, work),
        };
        let weigh = |estimator: &Estimator<'_, S>| {
            let need = need_of(row, estimator);
            let [building, prerequisites] = [(side, need.seconds), (Side::Cpu, need.prerequisites)]
                .map(|(side, seconds)| self.model.building_time(subject, side, seconds));
            (need, building, prerequisites)
        };
        let (need, building, prerequisites) = weigh(&estimator);
        let fits = need.bytes.is_none_or(|bytes| match (side, &self.gpu) {
            (Side::Gpu, GpuState::Open(gpu)) => gpu.has_room_for(bytes, need.n_buffers),
            _ => bytes <= cache.room(),
        });
        let unpaced = self.model.forecast(subject, work);
        let (forecast, waiting) = self.in_frames(side, unpaced, building);
        let waiting = waiting + need.bytes.map_or(0.0, |_| self.model.compiling_time(subject));
        let is_switch = side == Side::Gpu && self.model.is_challenger(subject);
        let switching = if is_switch { SWITCHING_TIME } else { 0.0 };
        let deferrable =
            prerequisites + if side == Side::Cpu || self.can_lend_gpu() { waiting } else { 0.0 };
        let set_up = prerequisites + waiting + switching;

        // Had the index been there, the edits since would have had to be paid for, unless they have
        // left its interim index standing.
        let stands =
            |it: &Row<S, G>| it.role == Role::Interim && need_of(it, &estimator).bytes.is_none();
        let (saved, version) = self.model.regret(subject);
        let upkeep = (saved > 0.0 && version != live.version && !choice.namesakes(row).any(stands))
            .then(|| weigh(&estimator.as_if_built_at(version)));
        let regret = (saved
            - upkeep.map_or(0.0, |(_, building, prerequisites)| building + prerequisites))
        .max(0.0);
        let must_pay_now = is_prompt && deferrable > BRIEF_WAIT;
        let is_too_late = is_prompt && self.pacer.is_some() && deferrable > LONGEST_WAIT;
        Offer {
            row,
            side,
            work,
            forecast,
            working_time: unpaced.time,
            set_up,
            building,
            prerequisites,
            deferrable,
            regret: if must_pay_now { regret.min(set_up - deferrable) } else { regret },
            bytes: need.bytes.unwrap_or(0),
            fits: fits && !is_too_late,
            needs_outline: need.is_guess,
            follows_edits: need.follows_edits,
            is_incumbent: self.model.is_incumbent(subject),
        }
    }

    /// `forecast`, and the time of `building` before it, with any waits for a frame's budget.
    pub(super) fn in_frames(
        &self,
        side: Side,
        forecast: Forecast,
        building: f64,
    ) -> (Forecast, f64) {
        let pacer = self.pacer.as_ref().filter(|_| side == Side::Gpu);
        let Some(frames) = pacer.and_then(|pacer| pacer.frames()) else {
            return (forecast, building);
        };
        let Time { latency, busy } = forecast.time;
        let stretch = frames.stretch(latency + busy);
        let time = Time { latency: stretch * latency + frames.delay, busy: stretch * busy };
        let optimistic = frames.stretch(forecast.optimistic) * forecast.optimistic + frames.delay;
        let both = building + latency + busy;
        let waiting = frames.stretch(both) * both - stretch * (latency + busy);
        (Forecast { time, optimistic, ..forecast }, waiting)
    }
}

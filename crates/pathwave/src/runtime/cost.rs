//! How long work should take: time = latency + work × rate, from priors that every run corrects.
//!
//! Two things are learnt apart. How much work a query really is depends on the map, and a few
//! queries show it. What a unit of work takes depends on the device, and on how the task suits
//! the map. The priors are for maps that suit, so the task that has done best against its prior
//! stands for the device. All times are in seconds.

use foldhash::{HashMap, HashSet};

use crate::types::SpaceId;

/// Whatever has not been measured is taken to be this much quicker, so that it gets its turn.
const OPTIMISM: f64 = 0.7;
/// A timing is forgotten once this many times its length has been spent on other work. So one bad
/// run does not rule a solver out for good, and trying it again costs about a hundredth.
const PATIENCE: f64 = 100.0;
/// Under a frame budget, trying the GPU again takes about this many times its timing.
const USUAL_SLOWDOWN: f64 = 10.0;
/// About the seconds that it takes to compile the kernels of a task.
const COMPILING_TIME: f64 = 0.3;
/// Changing from one solver to another can take this long, in new scratch memory.
pub(super) const SWITCHING_TIME: f64 = 0.05;
/// Timings of less work than this differ more by chance than by algorithm.
const NOISE: f64 = 250e-6;
/// Caches take about this long to warm up, so a shorter run may show far too low a rate.
pub(super) const WARM_UP_TIME: f64 = 1e-3;
/// Such a run is trusted for work of up to this many times its length.
const MAX_EXTRAPOLATION: f64 = 16.0;
/// After this many edits, a map may have become another.
const VERSIONS_PER_COUNT: u64 = 500;
/// An index that is not built is not timed again, so one slow build must not put it out of reach.
const MAX_BUILDING_ERROR: f64 = 4.0;
/// What a launch and its readback take, and what waking the threads does.
const GPU_LATENCY: f64 = 300e-6;
const CPU_LATENCY: f64 = 20e-6;

/// Where work runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    Cpu,
    Gpu,
}

impl Side {
    pub fn other(self) -> Self {
        if self == Self::Cpu { Self::Gpu } else { Self::Cpu }
    }
}

/// A kind of work, and its priors in nanoseconds: on one core of a Xeon, and on an NVIDIA H200.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Task {
    pub name: &'static str,
    /// For a unit and for an item.
    pub cpu: [f64; 2],
    /// The same, and for each step that a front advances.
    pub gpu: [f64; 3],
}

/// An amount of work, in units of its task's own.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    pub units: f64,
    /// What takes its time whatever the units, such as queries.
    pub n_items: f64,
    /// The units of the largest part that cannot be divided.
    pub longest: f64,
}

impl Work {
    /// `count` like parts.
    pub fn of(count: usize, units_each: f64) -> Self {
        Self { units: count as f64 * units_each, n_items: count as f64, longest: units_each }
    }

    pub fn times(self, share: f64) -> Self {
        Self { units: self.units * share, n_items: self.n_items * share, ..self }
    }

    fn scaled(self, factor: f64) -> Self {
        Self { units: self.units * factor, longest: self.longest * factor, ..self }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Time {
    /// What even a small part of the work takes.
    pub latency: f64,
    /// What is in proportion to the work.
    pub busy: f64,
}

impl Time {
    pub fn total(self) -> f64 {
        self.latency + self.busy
    }

    /// What `count` of the `n_all` queries take.
    pub fn part(self, count: usize, n_all: usize) -> Self {
        Self { busy: self.busy * count as f64 / n_all as f64, ..self }
    }

    /// The share of the work to take, so as to finish together with `other`.
    pub fn share_beside(self, other: Self) -> f64 {
        ((other.total() - self.latency) / (self.busy + other.busy).max(1e-12)).clamp(0.0, 1.0)
    }

    fn times(self, factors: Self) -> Self {
        Self { latency: self.latency * factors.latency, busy: self.busy * factors.busy }
    }
}

/// A task on one space and one side.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Subject {
    pub task: &'static Task,
    pub space: SpaceId,
    pub version: u64,
    pub side: Side,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Forecast {
    pub time: Time,
    /// The total, if all that is not known turns out well.
    pub optimistic: f64,
    /// Whether enough like work has run to tell how much it is.
    pub is_measured: bool,
    /// Whether a run has been long enough to show how fast this much work goes.
    pub knows_rate: bool,
}

/// Factors on the priors.
#[derive(Clone, Copy, Debug)]
struct Correction {
    factors: Time,
    /// Whether a run took longer over its work than over its latency.
    knows_rate: bool,
    longest_run: f64,
    expires: f64,
}

/// The units that recent runs took, and those that had been guessed.
#[derive(Clone, Copy, Debug, Default)]
struct Count {
    seen: f64,
    guessed: f64,
    version: u64,
}

#[derive(Debug, Default)]
struct Record {
    correction: Option<Correction>,
    count: Option<Count>,
    /// The time that its index would have saved, and the version on which it last would.
    regret: (f64, u64),
    /// The logarithm of how many times its forecast building that has taken.
    building_error: f64,
    /// The version on which it first was the incumbent.
    first_version: Option<u64>,
}

/// The task that last ran a whole batch, or was prepared.
#[derive(Clone, Copy, Debug)]
struct Incumbent {
    name: &'static str,
    version: u64,
    follows_edits: bool,
}

#[derive(Debug)]
pub(crate) struct CostModel {
    n_threads: f64,
    /// Whether the GPU has a budget for each frame.
    pub is_paced: bool,
    /// The tasks whose index the GPU has built.
    compiled: HashSet<&'static str>,
    /// The time of all runs so far.
    spent: f64,
    /// For each task, the correction on the space where it last ran.
    latest: HashMap<(&'static str, Side), Correction>,
    incumbents: HashMap<(SpaceId, Side), Incumbent>,
    records: HashMap<(&'static str, SpaceId, Side), Record>,
}

impl Correction {
    /// Moves a share `gain` of the way to explaining `seconds`, in logarithms. Each factor takes the
    /// blame in proportion to its part of the forecast.
    fn fitted(self, prior: Time, seconds: f64, gain: f64, expires: f64) -> Self {
        let forecast = prior.times(self.factors);
        let (share, error) =
            (forecast.busy / forecast.total(), (seconds / forecast.total()).powf(gain));
        let blame = |part: f64| error.powf(part / share.max(1.0 - share));
        let rough = self.factors.times(Time { latency: blame(1.0 - share), busy: blame(share) });
        let rest = error * forecast.total() / prior.times(rough).total();
        Self {
            factors: rough.times(Time { latency: rest, busy: rest }),
            knows_rate: self.knows_rate || share > 0.5,
            longest_run: self.longest_run.max(seconds),
            expires: self.expires.max(expires),
        }
    }
}

impl CostModel {
    pub fn new(n_threads: usize) -> Self {
        let (compiled, latest, incumbents, records) = Default::default();
        Self {
            n_threads: n_threads as f64,
            is_paced: false,
            compiled,
            spent: 0.0,
            latest,
            incumbents,
            records,
        }
    }

    pub fn forecast(&self, subject: Subject, work: Work) -> Forecast {
        let count =
            self.count(subject).or(self.count(Subject { side: subject.side.other(), ..subject }));
        let is_measured =
            count.is_some_and(|count| count.guessed >= (work.units / 2.0).min(8.0 * work.longest));
        let work = work.scaled(count.map_or(1.0, |count| count.seen / count.guessed));
        let (prior, own, device) =
            (self.prior(subject, work), self.correction(subject), self.device(subject.side));
        let factors = own.map_or(device, |own| own.factors);
        let least_run = WARM_UP_TIME.min(prior.times(factors).busy / MAX_EXTRAPOLATION);
        let knows_rate = own.is_some_and(|it| it.knows_rate && it.longest_run >= least_run);
        // While only one task has run, a slow device cannot be told from a task that does not suit.
        let is_device_known = self.corrections(subject.side).filter(|it| it.knows_rate).count() > 1;
        let best_case = OPTIMISM * if is_device_known { device.busy } else { device.busy.min(1.0) };
        let best_factors = Time {
            latency: factors.latency * if own.is_some() { 1.0 } else { OPTIMISM },
            busy: if knows_rate { factors.busy } else { best_case }
                * if is_measured { 1.0 } else { OPTIMISM },
        };
        let optimistic =
            prior.times(if prior.total() < NOISE { device } else { best_factors }).total();
        Forecast { time: prior.times(factors), optimistic, is_measured, knows_rate }
    }

    /// Learns from a run of `work` that took `units` and `seconds`, as far as those are known.
    pub fn observe(
        &mut self,
        subject: Subject,
        work: Work,
        units: Option<f64>,
        seconds: Option<f64>,
    ) {
        let before = self.count(subject);
        let ratio = before.map_or(1.0, |count| count.seen / count.guessed);
        let guessed = work.units.max(1.0);
        let seen = units.map_or(ratio * guessed, |units| units.max(1.0));
        let Count { seen: seen_before, guessed: guessed_before, .. } = before.unwrap_or_default();
        let count = Count {
            seen: 0.9 * seen_before + seen,
            guessed: 0.9 * guessed_before + guessed,
            version: subject.version,
        };

        self.record(subject).count = Some(count);
        let Some(seconds) = seconds.map(|seconds| seconds.max(1e-7)) else { return };
        self.spent += seconds;
        let (prior, known) =
            (self.prior(subject, work.scaled(seen / guessed)), self.correction(subject));
        // Chance makes a run slower far more often than faster.
        let is_setback =
            |known: &Correction| known.knows_rate && seconds > prior.times(known.factors).total();
        let gain = if known.as_ref().is_some_and(is_setback) { 0.4 } else { 1.0 };
        // The first run on a device shows only how slow it is on the whole.
        let whole = seconds / prior.total();
        let is_first = self.corrections(subject.side).next().is_none();
        let factors =
            if is_first { Time { latency: whole, busy: whole } } else { self.device(subject.side) };
        let first = Correction { factors, knows_rate: false, longest_run: 0.0, expires: 0.0 };
        let slowdown =
            if self.is_paced && subject.side == Side::Gpu { USUAL_SLOWDOWN } else { 1.0 };
        let expires = self.spent + PATIENCE * slowdown * seconds.max(SWITCHING_TIME);
        let mut own = known.unwrap_or(first).fitted(prior, seconds, gain, expires);
        // A first run, or first long one, that is far slower than was forecast may be chance, and soon
        // gets a second.
        let is_first_run =
            self.record(subject).correction.is_none_or(|it| own.knows_rate && !it.knows_rate);
        if is_first_run && seconds > 2.0 * prior.times(factors).total() {
            own.expires = self.spent + seconds;
        }
        self.latest.insert((subject.task.name, subject.side), own);
        self.record(subject).correction = Some(own);
    }

    /// What the index of `subject` takes on `side`, if that is `seconds` by the priors.
    pub fn building_time(&self, subject: Subject, side: Side, seconds: f64) -> f64 {
        if seconds == 0.0 {
            return 0.0;
        }
        let Time { latency, busy } = self.device(side);
        seconds
            * (latency * busy).sqrt()
            * self.known(subject).map_or(0.0, |it| it.building_error).exp()
    }

    /// What compiling adds to the first build for `subject`. That matters only where frames would pass meanwhile.
    pub fn compiling_time(&self, Subject { task, side, .. }: Subject) -> f64 {
        let is_due = self.is_paced && side == Side::Gpu && !self.compiled.contains(task.name);
        if is_due { COMPILING_TIME } else { 0.0 }
    }

    pub fn note_compiled(&mut self, task: &Task) {
        self.compiled.insert(task.name);
    }

    /// Learns from a build or a repair for which that had given `forecast`.
    pub fn observe_building(&mut self, subject: Subject, forecast: f64, seconds: f64) {
        let (error, most) = (&mut self.record(subject).building_error, MAX_BUILDING_ERROR.ln());
        *error = (*error + 0.5 * (seconds.max(1e-7) / forecast).ln()).clamp(-most, most);
    }

    /// The time that the missing index of `subject` would have saved, and the version on which it last would.
    pub fn regret(&self, subject: Subject) -> (f64, u64) {
        self.known(subject).map_or((0.0, 0), |record| record.regret)
    }

    pub fn set_regret(&mut self, subject: Subject, seconds: f64) {
        self.record(subject).regret = (seconds, subject.version);
    }

    pub fn set_incumbent(&mut self, subject: Subject, follows_edits: bool) {
        let Subject { task, space, version, side } = subject;
        self.record(subject).first_version.get_or_insert(version);
        self.incumbents
            .insert((space, side), Incumbent { name: task.name, version, follows_edits });
    }

    /// Whether it has been in use on any version before `version`.
    pub fn was_used_before(&self, subject: Subject, version: u64) -> bool {
        self.known(subject).and_then(|it| it.first_version).is_some_and(|first| first < version)
    }

    pub fn is_incumbent(&self, subject: Subject) -> bool {
        let incumbent = self.incumbents.get(&(subject.space, subject.side));
        incumbent.is_some_and(|it| it.name == subject.task.name)
    }

    /// Whether it was in use when the space was last edited.
    pub fn was_incumbent(&self, subject: Subject) -> bool {
        let incumbent = self.incumbents.get(&(subject.space, subject.side));
        incumbent.is_some_and(|it| it.name == subject.task.name && it.version < subject.version)
    }

    /// Whether another task is ready to run on the space, and this one is not known to be better.
    pub fn is_challenger(&self, subject: Subject) -> bool {
        let is_ready = |it: &Incumbent| it.follows_edits || it.version == subject.version;
        let incumbent = self.incumbents.get(&(subject.space, subject.side));
        incumbent.is_some_and(|it| it.name != subject.task.name && is_ready(it))
            && self.correction(subject).is_none()
    }

    pub fn forget(&mut self, space: SpaceId) {
        self.incumbents.retain(|&(other, _), _| other != space);
        self.records.retain(|&(_, other, _), _| other != space);
    }

    /// A thread's longest part is not shared out. On the GPU, a front takes the square root of the
    /// area that it sweeps in steps, however idle the device is.
    fn prior(&self, Subject { task, side, .. }: Subject, work: Work) -> Time {
        let [cpu_unit, cpu_item] = task.cpu.map(|nanos| nanos * 1e-9);
        let [gpu_unit, gpu_item, gpu_step] = task.gpu.map(|nanos| nanos * 1e-9);
        match side {
            Side::Cpu => Time {
                latency: CPU_LATENCY + work.longest * cpu_unit * (1.0 - 1.0 / self.n_threads),
                busy: (work.units * cpu_unit + work.n_items * cpu_item) / self.n_threads,
            },
            Side::Gpu => Time {
                latency: GPU_LATENCY + work.longest.sqrt() * gpu_step,
                busy: work.units * gpu_unit + work.n_items * gpu_item,
            },
        }
    }

    fn corrections(&self, side: Side) -> impl Iterator<Item = &Correction> {
        self.latest
            .iter()
            .filter(move |(key, it)| key.1 == side && it.expires > self.spent)
            .map(|(_, it)| it)
    }

    fn device(&self, side: Side) -> Time {
        let latency =
            self.corrections(side).map(|it| it.factors.latency).reduce(f64::min).unwrap_or(1.0);
        let rates = self.corrections(side).filter(|it| it.knows_rate).map(|it| it.factors.busy);
        Time { latency, busy: rates.reduce(f64::min).unwrap_or(latency) }
    }

    fn correction(&self, subject: Subject) -> Option<Correction> {
        self.known(subject)?.correction.filter(|correction| correction.expires > self.spent)
    }

    fn count(&self, subject: Subject) -> Option<Count> {
        self.known(subject)?
            .count
            .filter(|count| subject.version - count.version < VERSIONS_PER_COUNT)
    }

    fn known(&self, subject: Subject) -> Option<&Record> {
        self.records.get(&(subject.task.name, subject.space, subject.side))
    }

    fn record(&mut self, subject: Subject) -> &mut Record {
        self.records.entry((subject.task.name, subject.space, subject.side)).or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_brief_run_tells_the_rate_of_brief_work_alone() {
        static TASK: Task = Task { name: "played", cpu: [100.0, 0.0], gpu: [0.0; 3] };
        let subject =
            Subject { task: &TASK, space: SpaceId::unique(), version: 0, side: Side::Cpu };
        let (mut model, work) = (CostModel::new(1), |count| Work::of(count, 30.0));
        let known = [(30, 150e-6), (600, 2e-3)].map(|(count, seconds)| {
            model.observe(subject, work(count), None, Some(seconds));
            [60, 30_000].map(|count| model.forecast(subject, work(count)).knows_rate)
        });
        assert_eq!(known, [[true, false], [true, true]]);
    }
}

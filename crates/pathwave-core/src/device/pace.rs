//! Keeps the engine's submissions within what a renderer allows it in a frame.
//!
//! Work is counted in *units* of about a microsecond on a large GPU. Where a budget is in time, what
//! a unit really takes is learnt for each kind of load.

use std::fmt::Debug;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// What any submission costs, beside its kernels' own work.
const UNITS_PER_SUBMISSION: u32 = 40;
const BYTES_PER_UNIT: usize = 16 << 10;
/// A launch is not cut finer than this, or it would be all overhead.
const LEAST_UNITS: f64 = 100.0;

/// Decides when the engine may submit, and how much.
pub trait Throttle: Debug + Send + Sync {
    /// Blocks until there is budget for a submission, and returns how large it may be.
    fn admit(&self) -> Allowance;
    /// Runs `submit` when the queue may be used.
    fn in_turn(&self, submit: &mut dyn FnMut());
    /// Notes a submission, with its time if that was measured.
    fn charge(&self, work: u32, time: Option<Duration>);
}

/// How large a submission may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Allowance {
    /// As large as is best.
    Unlimited,
    /// In units.
    Work(u32),
    /// In the GPU's time.
    Time(Duration),
}

/// The kinds of work whose units differ in what they take.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Load {
    Chores,
    /// The first launch of a batch.
    Search,
    Queries,
    /// A further launch of either. As searches end it gets lighter, so the one before says the most.
    Sequel,
    Fields,
    Diffusion,
    Tables,
}

const N_LOADS: usize = Load::Tables as usize + 1;

impl Load {
    pub fn after(self, n_launched: usize) -> Self {
        if n_launched == 0 { self } else { Self::Sequel }
    }
}

/// The size of one submission.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ration {
    /// Of the steps, rounds or orders that were asked for.
    pub count: u32,
    pub is_limited: bool,
    load: Load,
    work: u32,
}

impl Ration {
    pub(super) const CHORE: Self =
        Self { count: 1, is_limited: false, load: Load::Chores, work: 0 };
}

#[derive(Debug)]
pub(super) struct Pace {
    pub throttle: Arc<dyn Throttle>,
    micros_per_unit: Mutex<[f64; N_LOADS]>,
}

impl Pace {
    pub fn new(throttle: Arc<dyn Throttle>) -> Self {
        Self { throttle, micros_per_unit: Mutex::new([2.0; N_LOADS]) }
    }

    /// As many as `pace` allows of `wanted` items, of `units_each`.
    pub fn ration(pace: Option<&Self>, load: Load, wanted: u32, units_each: f64) -> Ration {
        let allowed = pace.and_then(|pace| match pace.throttle.admit() {
            Allowance::Unlimited => None,
            Allowance::Work(units) => Some(f64::from(units)),
            Allowance::Time(time) => Some(time.as_secs_f64() * 1e6 / pace.rates()[load as usize]),
        });
        let affordable = |units: f64| {
            ((units - f64::from(UNITS_PER_SUBMISSION)).max(LEAST_UNITS) / units_each).ceil() as u32
        };
        let count = allowed.map_or(wanted, affordable).min(wanted);
        Ration {
            count,
            is_limited: allowed.is_some(),
            load,
            work: (f64::from(count) * units_each) as u32,
        }
    }

    /// Writes run ahead of the stopwatch, so their time is estimated.
    pub fn charge(
        &self,
        (Ration { load, work, .. }, bytes_written): (Ration, usize),
        time: Option<Duration>,
    ) {
        let work = work + UNITS_PER_SUBMISSION;
        log::trace!("{load:?}: {work} units took {time:?}");
        if let Some(time) = time {
            let (seen, mut rates) =
                ((time.as_secs_f64() * 1e6 / f64::from(work)).max(1.0), self.rates());
            let rate = &mut rates[load as usize];
            // A launch that was far quicker than usual ran out of work, and says little.
            let trust = if 2.0 * seen >= *rate { 0.2 } else { 0.02 };
            *rate = seen.max(*rate + trust * (seen - *rate));
            if let Load::Search | Load::Queries | Load::Sequel = load {
                rates[Load::Sequel as usize] = seen;
            }
        }
        let upload = (bytes_written / BYTES_PER_UNIT) as u32;
        self.throttle
            .charge(work + upload, time.map(|time| time + Duration::from_micros(upload.into())));
    }

    fn rates(&self) -> MutexGuard<'_, [f64; N_LOADS]> {
        self.micros_per_unit.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

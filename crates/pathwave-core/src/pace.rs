//! Keeps the engine's submissions within what a renderer allows it in a frame.
//!
//! Work is counted in *units* of about a microsecond on a large GPU. Where a budget is in time, what
//! a unit really takes is learnt for each kind of load.

use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;

use crate::device::{Pending, Stopwatch};
use crate::job::{Demand, Grant, Load};

/// What any submission costs, beside its kernels' own work.
const UNITS_PER_SUBMISSION: u32 = 40;
const BYTES_PER_UNIT: usize = 16 << 10;
/// A launch is not cut finer than this, or it would be all overhead.
const LEAST_UNITS: f64 = 100.0;

/// Decides when the engine may submit, and how much.
pub trait Throttle: Debug + Send + Sync {
    /// Waits until there is budget for a submission, and returns how large it may be.
    fn admit(&self) -> BoxFuture<'_, Allowance>;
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

/// What a submission is charged for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bill {
    pub demand: Demand,
    pub bytes_written: usize,
}

#[derive(Debug)]
pub(crate) struct Pace {
    pub throttle: Arc<dyn Throttle>,
    /// Without one, work is counted instead of timed.
    pub stopwatch: Option<Stopwatch>,
    /// The submission that is being timed. It is kept here, as its job may be cancelled.
    pub unpaid: Option<(Bill, Pending)>,
    micros_per_unit: [f64; Load::COUNT],
}

impl Pace {
    pub fn new(throttle: Arc<dyn Throttle>, stopwatch: Option<Stopwatch>) -> Self {
        Self { throttle, stopwatch, unpaid: None, micros_per_unit: [2.0; Load::COUNT] }
    }

    /// Waits for budget, and returns as much of `demand` as that allows.
    pub async fn grant(&self, Demand { load, count, units_each }: Demand) -> Grant {
        let units = match self.throttle.admit().await {
            Allowance::Unlimited => return Grant { count, is_limited: false },
            Allowance::Work(units) => f64::from(units),
            Allowance::Time(time) => time.as_secs_f64() * 1e6 / self.micros_per_unit[load as usize],
        };
        let affordable = (units - f64::from(UNITS_PER_SUBMISSION)).max(LEAST_UNITS) / units_each;
        Grant { count: count.min(affordable.ceil() as u32), is_limited: true }
    }

    /// Writes run ahead of the stopwatch, so their time is estimated.
    pub fn charge(&mut self, Bill { demand, bytes_written }: Bill, time: Option<Duration>) {
        let Demand { load, count, units_each } = demand;
        let work = (f64::from(count) * units_each) as u32 + UNITS_PER_SUBMISSION;
        log::trace!("{load:?}: {work} units took {time:?}");
        if let Some(time) = time {
            let seen = (time.as_secs_f64() * 1e6 / f64::from(work)).max(1.0);
            let rate = &mut self.micros_per_unit[load as usize];
            // A launch that was far quicker than usual ran out of work, and says little.
            let trust = if 2.0 * seen >= *rate { 0.2 } else { 0.02 };
            *rate = seen.max(*rate + trust * (seen - *rate));
            if let Load::Search | Load::Slots | Load::Continuation = load {
                self.micros_per_unit[Load::Continuation as usize] = seen;
            }
        }
        let upload = (bytes_written / BYTES_PER_UNIT) as u32;
        self.throttle
            .charge(work + upload, time.map(|time| time + Duration::from_micros(upload.into())));
    }
}

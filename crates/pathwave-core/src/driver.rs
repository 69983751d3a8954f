//! The one loop that runs jobs. It submits within the frame budget, keeps launches in flight, waits
//! for them and checks that they were complete. Dropping its future cancels the job.

use std::collections::VecDeque;
use std::pin::pin;

use futures_util::FutureExt;
use futures_util::future::poll_fn;
use pathwave_model::yield_now;
use web_time::Instant;

use crate::device::{Commands, Pending, Stopwatch};
use crate::job::{self, Demand, Grant, Job};
use crate::pace::{Bill, Unpaid};
use crate::{Event, Gpu, Result};

impl Gpu {
    /// Returns when `job` has nothing more to record or absorb. Its last commands may still be running.
    pub(crate) async fn run(&mut self, job: &mut dyn Job) -> Result<()> {
        self.wait_for_kernels().await?;
        let mut in_flight = VecDeque::new();
        loop {
            while let Some(demand) = job.demand(in_flight.len()) {
                let grant = match self.grant_at_once(demand, in_flight.len()) {
                    Some(grant) => grant,
                    None if in_flight.is_empty() => self.grant(demand).await,
                    // Results that are on their way must not wait for the next frame.
                    None => break,
                };
                let readback = self.submit(job, demand, grant)?;
                in_flight.extend(readback.map(|readback| (readback, self.n_timed())));
            }
            let Some((mut oldest, n_timed)) = in_flight.pop_front() else { return Ok(()) };
            yield_now().await;
            self.pay_for(n_timed).await;
            self.device.wait(&mut oldest, self.may_block).await?;
            self.device.late_errors().await?;
            self.device.read(oldest, |words| job.absorb(words))?;
        }
    }

    /// Charges the frame for the submissions that have ended. Returns whether that was all of them.
    pub fn settle(&mut self) -> bool {
        let may_block = std::mem::replace(&mut self.may_block, false);
        let is_settled = self.pay_for(self.n_timed()).now_or_never().is_some();
        self.may_block = may_block;
        is_settled
    }

    /// Waits until the GPU has done all that it was given.
    pub async fn wait_until_idle(&mut self) -> Result<()> {
        self.wait_for_kernels().await?;
        if self.device.unsent_bytes() > 0 {
            self.run(&mut job::once(|_| {})).await?;
        }
        self.pay_for(self.n_timed()).await;
        if let Some(last) = self.last_submission.clone() {
            self.device.wait(&mut self.device.watch(last, None), self.may_block).await?;
            self.last_submission = None;
        }
        self.device.late_errors().await
    }

    fn grant_at_once(&self, demand: Demand, n_results_due: usize) -> Option<Grant> {
        let whole = Grant { count: demand.count, is_limited: false };
        self.pace.as_ref().map_or(Some(whole), |pace| pace.grant_at_once(demand, n_results_due))
    }

    async fn grant(&mut self, demand: Demand) -> Grant {
        loop {
            match (self.grant_at_once(demand, 0), &self.pace) {
                (Some(grant), _) => return grant,
                (None, Some(pace)) if pace.unpaid.is_empty() => {
                    let _stall = self.stalls.begin();
                    return pace.grant(demand).await;
                }
                (None, _) => self.pay().await,
            }
        }
    }

    /// Returns what to wait for, if the job has asked for results.
    fn submit(
        &mut self,
        job: &mut dyn Job,
        demand: Demand,
        grant: Grant,
    ) -> Result<Option<Pending>> {
        self.intercept(Event::Submit)?;
        let Self { device, pace, usage, last_submission, .. } = self;
        device.checked(|| {
            let record = |commands: &mut Commands<'_>| {
                job.record(commands, grant);
                usage.launches += u64::from(commands.has_kernels);
                commands.readback.take()
            };
            let stopwatch =
                pace.as_mut().and_then(|it| it.stopwatches.pop_if(|_| grant.is_limited));
            let (mut all, timestamps, readback) = match &stopwatch {
                Some(stopwatch) => stopwatch.encode(device, record),
                None => {
                    let (commands, readback) = device.encode(record);
                    (vec![commands], None, readback)
                }
            };
            let submission = match pace {
                None => device.submit(all),
                Some(pace) => {
                    let demand = Demand { count: grant.count, ..demand };
                    let bill = Bill { demand, bytes_written: device.unsent_bytes() };
                    let mut submission = None;
                    pace.throttle.in_turn(&mut || {
                        submission = Some(device.submit(std::mem::take(&mut all)))
                    });
                    let submission = submission.expect("a throttle runs what it is given");
                    match stopwatch {
                        Some(stopwatch) => pace.unpaid.push_back(Unpaid {
                            bill,
                            timestamps: device.watch(submission.clone(), timestamps),
                            stopwatch,
                            submitted: Instant::now(),
                            still_due: Instant::now(),
                        }),
                        None => pace.charge(bill),
                    }
                    submission
                }
            };
            *last_submission = Some(submission.clone());
            readback.map(|readback| device.watch(submission, Some(readback)))
        })
    }

    /// The number of submissions that have been timed, or are being.
    fn n_timed(&self) -> usize {
        self.pace.as_ref().map_or(0, |pace| pace.n_paid + pace.unpaid.len())
    }

    async fn pay_for(&mut self, n_timed: usize) {
        while self.pace.as_ref().is_some_and(|pace| pace.n_paid < n_timed) {
            self.pay().await;
        }
    }

    /// Waits for the oldest submission that is being timed, and charges it to the frame.
    async fn pay(&mut self) {
        let Self { device, pace: Some(pace), stalls, may_block, .. } = self else { return };
        let Some(Unpaid { timestamps, still_due, .. }) = pace.unpaid.front_mut() else { return };
        // Only the part of the wait that the timestamps account for tells the device's speed.
        let stall = stalls.begin();
        let waited = {
            let mut wait = pin!(device.wait(timestamps, *may_block));
            poll_fn(|cx| {
                let outcome = wait.as_mut().poll(cx);
                if outcome.is_pending() {
                    *still_due = Instant::now();
                }
                outcome
            })
            .await
        };
        let Some(Unpaid { bill, timestamps, stopwatch, submitted, still_due }) =
            pace.unpaid.pop_front()
        else {
            return;
        };
        // A fault shows again in the job's own readback.
        let time =
            waited.and_then(|()| device.read(timestamps, |it| Ok(Stopwatch::elapsed(device, it))));
        let time = time.ok().flatten();
        stall.end_without(time);
        pace.stopwatches.push(stopwatch);
        pace.settle(bill, time, [submitted, still_due]);
    }
}

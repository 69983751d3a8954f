//! The one loop that runs jobs. It submits within the frame budget, keeps launches in flight, waits
//! for them and checks that they were complete. Dropping its future cancels the job.

use std::collections::VecDeque;

use crate::device::{Pending, Stopwatch};
use crate::executor::yield_now;
use crate::job::{self, Demand, Grant, Job};
use crate::pace::Bill;
use crate::{Event, Gpu, Result};

impl Gpu {
    /// Returns when `job` has nothing more to record or absorb. Its last commands may still be running.
    pub(crate) async fn run(&mut self, job: &mut dyn Job) -> Result<()> {
        let (mut in_flight, mut is_limited) = (VecDeque::new(), false);
        loop {
            // Under a frame budget, a second launch could be wasted.
            while let Some(demand) =
                job.demand(in_flight.len()).filter(|_| in_flight.is_empty() || !is_limited)
            {
                let grant = self.grant(demand).await;
                in_flight.extend(self.submit(job, demand, grant)?);
                is_limited = grant.is_limited;
                self.pay().await;
            }
            let Some(mut oldest) = in_flight.pop_front() else { return Ok(()) };
            yield_now().await;
            self.device.wait(&mut oldest, self.may_block).await?;
            self.device.late_errors().await?;
            self.device.read(oldest, |words| job.absorb(words))?;
        }
    }

    /// Waits until the GPU has done all that it was given.
    pub async fn wait_until_idle(&mut self) -> Result<()> {
        if self.device.unsent_bytes() > 0 {
            self.run(&mut job::once(|_| {})).await?;
        }
        if let Some(last) = self.last_submission.clone() {
            self.device.wait(&mut self.device.watch(last, None), self.may_block).await?;
            self.last_submission = None;
        }
        self.device.late_errors().await
    }

    async fn grant(&mut self, demand: Demand) -> Grant {
        self.pay().await;
        let Some(pace) = &self.pace else {
            return Grant { count: demand.count, is_limited: false };
        };
        let _stall = self.stalls.begin();
        pace.grant(demand).await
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
            let (commands, readback) = device.encode(|commands| {
                job.record(commands, grant);
                usage.launches += u64::from(commands.has_kernels);
                commands.readback.take()
            });
            let submission = match pace {
                None => device.submit(vec![commands]),
                Some(pace) => {
                    let demand = Demand { count: grant.count, ..demand };
                    let bill = Bill { demand, bytes_written: device.unsent_bytes() };
                    let (mut all, timestamps) =
                        match pace.stopwatch.as_ref().filter(|_| grant.is_limited) {
                            Some(stopwatch) => stopwatch.around(device, commands),
                            None => (vec![commands], None),
                        };
                    let mut submission = None;
                    pace.throttle.in_turn(&mut || {
                        submission = Some(device.submit(std::mem::take(&mut all)))
                    });
                    let submission = submission.expect("a throttle runs what it is given");
                    match timestamps {
                        Some(_) => {
                            pace.unpaid = Some((bill, device.watch(submission.clone(), timestamps)))
                        }
                        None => pace.charge(bill, None),
                    }
                    submission
                }
            };
            *last_submission = Some(submission.clone());
            readback.map(|readback| device.watch(submission, Some(readback)))
        })
    }

    /// Waits for the submission that is being timed, and charges it to the frame.
    async fn pay(&mut self) {
        let Some(pace) = &mut self.pace else { return };
        let Some((_, pending)) = &mut pace.unpaid else { return };
        let waited = self.device.wait(pending, self.may_block).await;
        if let Some((bill, pending)) = pace.unpaid.take() {
            // A fault shows again in the job's own readback.
            let time = waited.and_then(|()| {
                self.device.read(pending, |it| Ok(Stopwatch::elapsed(&self.device, it)))
            });
            pace.charge(bill, time.ok().flatten());
        }
    }
}

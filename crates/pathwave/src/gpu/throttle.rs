//! Lets the GPU backend wait for a [`Scheduler`](crate::Scheduler)'s frames.

use std::time::Duration;

use pathwave_core::{Allowance, Throttle};

use crate::FrameBudget;
use crate::scheduler::Pacer;

impl Throttle for Pacer {
    fn admit(&self) -> Allowance {
        match self.wait_for_budget() {
            FrameBudget::Unlimited => Allowance::Unlimited,
            FrameBudget::Work(units) => Allowance::Work(units),
            FrameBudget::Time(time) => Allowance::Time(time),
        }
    }

    fn in_turn(&self, submit: &mut dyn FnMut()) {
        self.hold(submit);
    }

    fn charge(&self, work: u32, time: Option<Duration>) {
        self.spend(work, time);
    }
}

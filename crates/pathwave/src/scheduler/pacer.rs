//! The account of a frame's budget.

#![cfg_attr(not(feature = "any-wgpu"), expect(dead_code, reason = "only a GPU spends a budget"))]

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// If a thread waits for a ticket and no frame has come for this long, none is expected.
const PATIENCE: Duration = Duration::from_millis(100);

/// How much of the GPU the engine may use in one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrameBudget {
    /// As much as it likes.
    #[default]
    Unlimited,
    /// In units of about a microsecond on a large discrete GPU.
    Work(u32),
    /// Measured, if the device has timestamps. Otherwise a microsecond is taken for a unit of work.
    Time(Duration),
}

impl FrameBudget {
    /// In units or in microseconds.
    fn amount(self) -> f64 {
        match self {
            Self::Unlimited => 0.0,
            Self::Work(units) => units.into(),
            Self::Time(time) => time.as_secs_f64() * 1e6,
        }
    }
}

/// What the engine did in a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameReport {
    /// The units of work that it submitted.
    pub work: u64,
    /// The GPU's time for that, as far as it was measured: under a budget, with timestamps.
    pub gpu_time: Duration,
    /// The requests, edits and other work that are not done yet.
    pub backlog: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Pacer {
    account: Mutex<Account>,
    has_changed: Condvar,
    turn: Mutex<()>,
}

#[derive(Debug, Default)]
struct Account {
    budget: FrameBudget,
    /// A debt is carried into the next frame, and a surplus is not.
    balance: f64,
    began: Option<Instant>,
    spent: FrameReport,
    time_waited: Duration,
    n_finishing: usize,
    n_waiting: usize,
}

/// Counts a thread as finishing or as waiting, while it lives.
pub(super) struct Claim<'a>(&'a Pacer, fn(&mut Account) -> &mut usize);

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        *self.1(&mut self.0.lock()) -= 1;
    }
}

impl Account {
    fn is_unlimited(&self) -> bool {
        let frames_have_stopped = || self.began.is_none_or(|began| began.elapsed() > PATIENCE);
        self.budget == FrameBudget::Unlimited
            || self.n_finishing > 0
            || self.n_waiting > 0 && frames_have_stopped()
    }
}

impl Pacer {
    pub(super) fn begin_frame(&self, budget: FrameBudget, backlog: usize) -> FrameReport {
        let mut account = self.lock();
        // One long submission may stall a few frames, but not a whole scene.
        account.balance = account.balance.clamp(-4.0 * budget.amount(), 0.0) + budget.amount();
        (account.budget, account.began) = (budget, Some(Instant::now()));
        self.has_changed.notify_all();
        FrameReport { backlog, ..std::mem::take(&mut account.spent) }
    }

    /// Blocks until there is budget, and returns how much of it one submission may take.
    pub fn wait_for_budget(&self) -> FrameBudget {
        let (began, mut account) = (Instant::now(), self.lock());
        while !account.is_unlimited() && account.balance <= 0.0 {
            account = self
                .has_changed
                .wait_timeout(account, PATIENCE)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
        }
        account.time_waited += began.elapsed();
        // A launch may take longer than was thought, so none gets all of a frame.
        let share =
            account.balance.clamp(account.budget.amount() / 8.0, account.budget.amount() / 2.0);
        match account.budget {
            _ if account.is_unlimited() => FrameBudget::Unlimited,
            FrameBudget::Time(_) => FrameBudget::Time(Duration::from_micros(share as u64)),
            _ => FrameBudget::Work(share as u32),
        }
    }

    pub fn spend(&self, work: u32, time: Option<Duration>) {
        let mut account = self.lock();
        account.spent.work += u64::from(work);
        account.spent.gpu_time += time.unwrap_or_default();
        account.balance -= match (account.budget, time) {
            _ if account.is_unlimited() => 0.0,
            (FrameBudget::Time(_), Some(time)) => FrameBudget::Time(time).amount(),
            _ => work.into(),
        };
    }

    /// Runs `work` while no other thread does.
    pub fn hold<T>(&self, work: impl FnOnce() -> T) -> T {
        let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        work()
    }

    /// The time that the engine has spent waiting for budget, in all.
    pub(super) fn time_waited(&self) -> Duration {
        self.lock().time_waited
    }

    /// Sets the budget aside.
    pub(super) fn lift(&self) -> Claim<'_> {
        self.claim(|account| &mut account.n_finishing)
    }

    /// Sets the budget aside whenever frames stop coming.
    pub(super) fn insist(&self) -> Claim<'_> {
        self.claim(|account| &mut account.n_waiting)
    }

    fn claim(&self, counter: fn(&mut Account) -> &mut usize) -> Claim<'_> {
        *counter(&mut self.lock()) += 1;
        self.has_changed.notify_all();
        Claim(self, counter)
    }

    fn lock(&self) -> MutexGuard<'_, Account> {
        self.account.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

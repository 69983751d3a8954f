//! The engine as a resource, and the one way that its answers are delivered.

use std::num::NonZeroU32;
use std::sync::Arc;

use bevy::prelude::*;
use pathwave::{Engine, Error, FrameBudget, FrameReport, Scheduler, Ticket};

/// The requests that may wait. Each unit has at most one.
const CAPACITY: usize = 1 << 24;

/// The engine that all maps share. It is there from `Startup` on.
#[derive(Resource, Debug)]
pub struct Pathwave {
    /// How much of the GPU's time searches may take in each frame.
    pub budget: FrameBudget,
    pub(crate) scheduler: Arc<Scheduler>,
    last_frame: FrameReport,
    /// In lockstep, the ticks from a request to its answer.
    delay: Option<NonZeroU32>,
    pub(crate) tick: u64,
}

/// Work of the engine's, whose result [`Pathwave::take`] gives once.
#[derive(Debug)]
pub(crate) struct Pending<T> {
    ticket: Option<Ticket<T>>,
    began: u64,
}

impl Pathwave {
    pub(crate) fn new(
        engine: Engine,
        budget: FrameBudget,
        delay: Option<NonZeroU32>,
    ) -> Result<Self, Error> {
        let scheduler = Scheduler::with_capacity(engine, CAPACITY)?.into();
        Ok(Self { budget, scheduler, last_frame: default(), delay, tick: 0 })
    }

    /// For what has no component, such as overlays and matrices. [`NavMap::layer`](crate::NavMap::layer)
    /// names a map there.
    pub fn scheduler(&self) -> &Scheduler {
        &self.scheduler
    }

    /// What the engine did in the last frame, and how much was left.
    pub fn last_frame(&self) -> FrameReport {
        self.last_frame
    }

    pub(crate) fn is_lockstep(&self) -> bool {
        self.delay.is_some()
    }

    pub(crate) fn pending<T>(&self, ticket: Ticket<T>) -> Pending<T> {
        Pending { ticket: Some(ticket), began: self.tick }
    }

    /// The result if it is due. An error is logged, and the result is then `Some(None)`.
    pub(crate) fn take<T>(&self, pending: &mut Pending<T>) -> Option<Option<T>> {
        let outcome = match self.delay {
            None => pending.ticket.as_mut()?.try_take()?,
            Some(delay) if self.tick < pending.began + u64::from(delay.get()) => return None,
            Some(_) => self.scheduler.finish(pending.ticket.take()?),
        };
        Some(logged(outcome))
    }
}

pub(crate) fn logged<T>(outcome: Result<T, Error>) -> Option<T> {
    // A map may be despawned while there is work on it.
    let is_expected =
        |error: &Error| matches!(error, Error::UnknownLayer(_) | Error::UnknownMesh(_));
    outcome
        .inspect_err(|error| {
            if !is_expected(error) {
                error!("Pathwave: {error}")
            }
        })
        .ok()
}

pub(crate) fn count_tick(mut pathwave: ResMut<Pathwave>) {
    pathwave.tick += 1;
}

pub(crate) fn begin_frame(mut pathwave: ResMut<Pathwave>) {
    pathwave.last_frame = pathwave.scheduler.frame(pathwave.budget);
}

//! Work for the GPU that only records commands, and absorbs what was read back. It never submits,
//! polls or waits: `driver.rs` does all of that, for every job alike.

use std::ops::Range;

use crate::Result;
use crate::device::Commands;

/// The kinds of work whose units differ in what they take.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Load {
    Small,
    /// The first launch of a batch, of A* or in slots.
    Search,
    Slots,
    /// A further launch of either. As searches end it gets lighter, so the one before says the most.
    Continuation,
    Fields,
    Diffusion,
    Crowds,
    Indexes,
}

impl Load {
    pub const COUNT: usize = Self::Indexes as usize + 1;

    pub fn after(self, n_launched: usize) -> Self {
        if n_launched == 0 { self } else { Self::Continuation }
    }
}

/// The submission that a job would like to make next. It must be short enough for any watchdog.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Demand {
    pub load: Load,
    /// Of steps, rounds or whatever else the job can stop after.
    pub count: u32,
    /// In about microseconds on a large GPU.
    pub units_each: f64,
}

impl Demand {
    /// Work that is not worth counting.
    pub const SMALL: Self = Self { load: Load::Small, count: 1, units_each: 0.0 };
}

/// What the frame budget allows of a [`Demand`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grant {
    /// At least one.
    pub count: u32,
    pub is_limited: bool,
}

pub(crate) trait Job: Send {
    /// `None` if it must first absorb one of `n_in_flight` readbacks, or with none if it is done.
    fn demand(&self, n_in_flight: usize) -> Option<Demand>;

    fn record(&mut self, commands: &mut Commands<'_>, grant: Grant);

    /// Takes the results of its oldest readback.
    fn absorb(&mut self, words: &[u32]) -> Result<()>;
}

/// A job that goes once through a range of items, with at most one readback in flight.
pub(crate) struct Pass<D, R, A> {
    /// Those that were recorded last.
    part: Range<usize>,
    n_items: usize,
    demand: D,
    record: R,
    absorb: A,
}

impl<D, R, A> Pass<D, R, A> {
    /// `demand` is given the items that are left, and the others those of one submission.
    pub fn new(n_items: usize, demand: D, record: R, absorb: A) -> Self
    where
        D: Fn(Range<usize>) -> Demand,
        R: FnMut(&mut Commands<'_>, Range<usize>),
        A: FnMut(Range<usize>, &[u32]) -> Result<()>,
    {
        Self { part: 0..0, n_items, demand, record, absorb }
    }
}

impl<D, R, A> Job for Pass<D, R, A>
where
    D: Fn(Range<usize>) -> Demand + Send,
    R: FnMut(&mut Commands<'_>, Range<usize>) + Send,
    A: FnMut(Range<usize>, &[u32]) -> Result<()> + Send,
{
    fn demand(&self, n_in_flight: usize) -> Option<Demand> {
        (n_in_flight == 0 && self.part.end < self.n_items)
            .then(|| (self.demand)(self.part.end..self.n_items))
    }

    fn record(&mut self, commands: &mut Commands<'_>, grant: Grant) {
        self.part = self.part.end..self.n_items.min(self.part.end + grant.count as usize);
        (self.record)(commands, self.part.clone());
    }

    fn absorb(&mut self, words: &[u32]) -> Result<()> {
        (self.absorb)(self.part.clone(), words)
    }
}

/// A job of one small submission.
pub(crate) fn once(mut record: impl FnMut(&mut Commands<'_>) + Send) -> impl Job {
    Pass::new(1, |_| Demand::SMALL, move |commands, _| record(commands), |_, _| Ok(()))
}

/// A demand for up to `most` of the items that are left.
pub(crate) fn up_to(most: usize, load: Load, units_each: f64) -> impl Fn(Range<usize>) -> Demand {
    move |left| Demand { load, count: left.len().min(most) as u32, units_each }
}

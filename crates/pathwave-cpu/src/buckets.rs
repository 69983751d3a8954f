//! A bucket queue: a ring of lists, each for a narrow range of estimates.
//!
//! This is Dial's queue ("Algorithm 360: Shortest-path forest with topological ordering", 1969),
//! with buckets wider than one unit of cost.

use pathwave_model::Layer;

/// Entries within a bucket come out in any order, so a cell may be expanded again when a cheaper
/// way to it turns up. Buckets narrower than a step make that rare.
#[derive(Debug)]
pub(crate) struct Buckets<T> {
    ring: Vec<Vec<T>>,
    width_log2: u32,
    current: u32,
    len: usize,
}

impl<T> Buckets<T> {
    /// Empties the queue. Estimates will then rise by at most `greatest_rise` in one move.
    pub fn reset(&mut self, width: u32, greatest_rise: u64) {
        if self.len > 0 {
            self.ring.iter_mut().for_each(Vec::clear);
        }
        (self.width_log2, self.current, self.len) = (width.max(1).ilog2(), 0, 0);
        let n_buckets = ((greatest_rise >> self.width_log2) as usize + 2).next_power_of_two();
        self.ring.resize_with(n_buckets, Vec::new);
    }

    /// Empties the queue, and fits its buckets to the steps of `layer`.
    pub fn reset_for(&mut self, layer: &Layer) {
        let (costs, weights) = (layer.profile().step_costs(), layer.weight_range());
        let cheapest_step = costs.straight().saturating_mul(u32::from(*weights.start()));
        let costliest_step = u64::from(costs.diagonal()) * u64::from(*weights.end());
        // A move raises the cost by its own, and the heuristic by no more.
        self.reset(cheapest_step, 2 * costliest_step);
    }

    /// The least estimate of the current bucket.
    pub fn floor(&self) -> u32 {
        self.current << self.width_log2
    }

    /// Whether `estimate` belongs in the current bucket or an earlier one.
    #[inline]
    pub fn is_due(&self, estimate: u32) -> bool {
        estimate >> self.width_log2 <= self.current
    }

    #[inline]
    pub fn push(&mut self, estimate: u32, entry: T) {
        let ring_ix = self.ring_ix(estimate >> self.width_log2);
        self.ring[ring_ix].push(entry);
        self.len += 1;
    }

    /// Like [`push`](Self::push), for any estimate. The entry comes up early if that is too far on.
    #[inline]
    pub fn push_within_reach(&mut self, estimate: u32, entry: T) {
        let last = self.current.saturating_add(self.ring.len() as u32 - 1);
        let ring_ix = self.ring_ix((estimate >> self.width_log2).clamp(self.current, last));
        self.ring[ring_ix].push(entry);
        self.len += 1;
    }

    /// Moves the entries of the current bucket into `taken`, which must be empty.
    pub fn take_current(&mut self, taken: &mut Vec<T>) {
        let ring_ix = self.ring_ix(self.current);
        std::mem::swap(taken, &mut self.ring[ring_ix]);
        self.len -= taken.len();
    }

    /// Goes on to the first bucket that has entries, or to that of `stop_at` if it comes sooner.
    ///
    /// Returns whether there is such a bucket.
    pub fn advance(&mut self, stop_at: Option<u32>) -> bool {
        let last = stop_at.map(|estimate| estimate >> self.width_log2);
        if self.len == 0 {
            self.current = last.unwrap_or(self.current);
            return last.is_some();
        }
        while self.ring[self.ring_ix(self.current)].is_empty() && Some(self.current) != last {
            self.current += 1;
        }
        true
    }

    #[inline]
    fn ring_ix(&self, bucket: u32) -> usize {
        bucket as usize & (self.ring.len() - 1)
    }
}

impl<T> Default for Buckets<T> {
    fn default() -> Self {
        Self { ring: Vec::new(), width_log2: 0, current: 0, len: 0 }
    }
}

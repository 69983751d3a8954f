//! A bucket queue: a ring of lists, each for a narrow range of estimates.
//!
//! This is Dial's queue ("Algorithm 360: Shortest-path forest with topological ordering", 1969),
//! with buckets wider than one unit of cost, and a heap for the entries beyond the ring.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use pathwave_model::Layer;

/// Enough for every step on weights of one byte, at the usual step costs.
const MAX_BUCKETS: u64 = 1024;

/// Entries within a bucket come out in any order, so a cell may be expanded again when a cheaper
/// way to it turns up. Buckets narrower than a step make that rare.
#[derive(Debug)]
pub(crate) struct Buckets<T> {
    ring: Vec<Vec<T>>,
    width_log2: u32,
    current: u32,
    /// The entries in the ring.
    len: usize,
    /// The bucket of each later entry, and its place in `later_entries`.
    later: BinaryHeap<Reverse<(u32, u32)>>,
    later_entries: Vec<T>,
    /// The places there that can be used again.
    vacant: Vec<u32>,
}

impl<T: Copy> Buckets<T> {
    /// Empties the queue. It is quickest if estimates rise by at most `greatest_rise` in one move.
    pub fn reset(&mut self, width: u32, greatest_rise: u64) {
        if self.len > 0 {
            self.ring.iter_mut().for_each(Vec::clear);
        }
        (self.width_log2, self.current, self.len) = (width.max(1).ilog2(), 0, 0);
        self.later.clear();
        self.later_entries.clear();
        self.vacant.clear();
        let n_buckets = ((greatest_rise >> self.width_log2) + 2).min(MAX_BUCKETS);
        self.ring.resize_with(n_buckets.next_power_of_two() as usize, Vec::new);
    }

    /// Empties the queue, and fits its buckets to the steps of `layer`.
    pub fn reset_for(&mut self, layer: &Layer) {
        // A move raises the cost by its own, and the heuristic by no more.
        self.reset(layer.cheapest_steps()[0], 2 * u64::from(layer.costliest_step()));
    }

    pub fn len(&self) -> usize {
        self.len + self.later.len()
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

    /// An entry that is overdue joins the current bucket.
    #[inline]
    pub fn push(&mut self, estimate: u32, entry: T) {
        let bucket = (estimate >> self.width_log2).max(self.current);
        if ((bucket - self.current) as usize) < self.ring.len() {
            let ring_ix = self.ring_ix(bucket);
            self.ring[ring_ix].push(entry);
            self.len += 1;
        } else {
            self.push_later(bucket, entry);
        }
    }

    #[cold]
    fn push_later(&mut self, bucket: u32, entry: T) {
        let ix = self.vacant.pop().unwrap_or_else(|| {
            self.later_entries.push(entry);
            self.later_entries.len() as u32 - 1
        });
        self.later_entries[ix as usize] = entry;
        self.later.push(Reverse((bucket, ix)));
    }

    /// Like [`push`](Self::push), but an entry beyond the ring comes up early, which saves the heap.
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

    /// Moves all entries into `taken`, in no order.
    pub fn take_all(&mut self, taken: &mut Vec<T>) {
        self.ring.iter_mut().for_each(|bucket| taken.append(bucket));
        taken.extend(self.later.drain().map(|Reverse((_, ix))| self.later_entries[ix as usize]));
        self.later_entries.clear();
        self.vacant.clear();
        self.len = 0;
    }

    /// Goes on to the first bucket that has entries, or to that of `stop_at` if it comes sooner.
    ///
    /// Returns whether there is such a bucket.
    #[inline]
    pub fn advance(&mut self, stop_at: Option<u32>) -> bool {
        let next_later = self.later.peek().map(|&Reverse((bucket, _))| bucket);
        let stop = stop_at.map(|estimate| (estimate >> self.width_log2).max(self.current));
        let last = stop.into_iter().chain(next_later).min();
        if self.len == 0 {
            let Some(last) = last else { return false };
            self.current = last;
        }
        while self.ring[self.ring_ix(self.current)].is_empty() && Some(self.current) != last {
            self.current += 1;
        }
        while let Some(&Reverse((_, ix))) = self.later.peek().filter(|it| it.0.0 == self.current) {
            self.later.pop();
            self.vacant.push(ix);
            self.push(self.floor(), self.later_entries[ix as usize]);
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
        let (ring, later, later_entries, vacant) = Default::default();
        Self { ring, width_log2: 0, current: 0, len: 0, later, later_entries, vacant }
    }
}

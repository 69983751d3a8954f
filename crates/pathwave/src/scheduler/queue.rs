//! What waits for the worker, and in what order it is done.
//!
//! *Chores*, which are edits and other uses of the engine, are done in the order given. A batch's
//! *epoch* is the number of chores before it. It never runs before those, and if it is pinned, never
//! after any other.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use futures_channel::oneshot;

use super::wave::{Part, Wave, times_heavier};
use super::{Answer, Pacer, Priority, Submission};
use crate::{Engine, Error};

/// Apart from that for requests, whose backlog depends on timing and so must never refuse an edit.
const CHORE_CAPACITY: usize = 1 << 22;

pub(super) type Chore = Box<dyn FnOnce(&mut Engine) + Send>;
pub(super) type Promise = oneshot::Sender<Result<Answer, Error>>;

#[derive(Debug)]
pub(super) struct Shared {
    queue: Mutex<Queue>,
    has_changed: Condvar,
    pub pacer: Arc<Pacer>,
}

impl Shared {
    pub fn new(capacity: usize) -> Self {
        Self {
            queue: Mutex::new(Queue { capacity, ..Queue::default() }),
            has_changed: Condvar::new(),
            pacer: Default::default(),
        }
    }

    pub fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes the queue, and wakes the worker.
    pub fn change<T>(&self, change: impl FnOnce(&mut Queue) -> T) -> T {
        let result = change(&mut self.lock());
        self.has_changed.notify_one();
        result
    }

    /// Blocks until there is work, and returns the number of chores. `None` once all is done.
    pub fn wait_for_work(&self) -> Option<usize> {
        let is_idle = |queue: &mut Queue| queue.load() == 0 && !queue.is_closed;
        let queue = self
            .has_changed
            .wait_while(self.lock(), is_idle)
            .unwrap_or_else(PoisonError::into_inner);
        (queue.load() > 0).then_some(queue.chores.len())
    }
}

/// Batches count up as they are submitted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct BatchId(u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Urgent,
    Usual(Reverse<Priority>),
}

pub(super) struct Batch {
    submission: Submission,
    rank: Rank,
    epoch: u64,
    n_taken: usize,
    /// The worker has it while it adds to it.
    pub answer: Option<Answer>,
    pub promise: Promise,
}

#[derive(Default)]
pub(super) struct Queue {
    capacity: usize,
    n_requests: usize,
    chore_load: usize,
    n_waves: u64,
    is_closed: bool,
    /// Each with its size.
    chores: VecDeque<(usize, Chore)>,
    n_chores_begun: u64,
    batches: BTreeMap<BatchId, Batch>,
    next_id: BatchId,
    ranking: BTreeSet<(Rank, BatchId)>,
    pinned: BTreeSet<BatchId>,
}

impl Queue {
    pub fn load(&self) -> usize {
        self.n_requests + self.chore_load
    }

    /// A chore that is refused stays where it is. It may own a ticket, so must be dropped outside the lock.
    pub fn add_chore(&mut self, size: usize, chore: &mut Option<Chore>) -> Result<(), Error> {
        self.chore_load = self.admit(size, self.chore_load, CHORE_CAPACITY)?;
        self.chores.extend(chore.take().map(|chore| (size, chore)));
        Ok(())
    }

    pub fn add_batch(
        &mut self,
        submission: Submission,
        promise: Promise,
    ) -> Result<BatchId, Error> {
        self.n_requests = self.admit(submission.requests.len(), self.n_requests, self.capacity)?;
        let (id, rank) = (self.next_id, Rank::Usual(Reverse(submission.priority)));
        self.next_id.0 += 1;
        self.ranking.insert((rank, id));
        self.pinned.extend(submission.is_pinned.then_some(id));
        let epoch = self.n_chores_begun + self.chores.len() as u64;
        self.batches
            .insert(id, Batch { submission, rank, epoch, n_taken: 0, answer: None, promise });
        Ok(id)
    }

    pub fn batch(&mut self, id: BatchId) -> Option<&mut Batch> {
        self.batches.get_mut(&id)
    }

    pub fn remove(&mut self, id: BatchId) -> Option<Batch> {
        let batch = self.batches.remove(&id)?;
        self.ranking.remove(&(batch.rank, id));
        self.pinned.remove(&id);
        self.n_requests -= batch.submission.requests.len().max(1);
        Some(batch)
    }

    /// Puts a batch first, or for a chore the pinned batches that it may be waiting for.
    pub fn hurry(&mut self, batch: Option<BatchId>) {
        for id in batch.map_or_else(|| Vec::from_iter(self.pinned.iter().copied()), |id| vec![id]) {
            if let Some(batch) = self.batches.get_mut(&id) {
                self.ranking.remove(&(std::mem::replace(&mut batch.rank, Rank::Urgent), id));
                self.ranking.insert((Rank::Urgent, id));
            }
        }
    }

    /// Takes no more work, and returns the batches, to be dropped outside the lock.
    pub fn close(&mut self) -> Vec<Batch> {
        self.is_closed = true;
        Vec::from_iter(self.batches.keys().copied())
            .into_iter()
            .filter_map(|id| self.remove(id))
            .collect()
    }

    /// The next chore and its size, unless a pinned batch must come first.
    pub fn take_chore(&mut self) -> Option<(usize, Chore)> {
        if self.first_pinned().is_some() {
            return None;
        }
        self.chores.pop_front().inspect(|_| self.n_chores_begun += 1)
    }

    pub fn note_chore_done(&mut self, size: usize) {
        self.chore_load -= size.max(1);
    }

    /// The most pressing requests that can run together now: about as many as `size_for` says.
    pub fn take_wave(&mut self, size_for: impl FnOnce(&Submission) -> usize) -> Option<Wave> {
        let is_ready = |id: &BatchId| self.batches[id].epoch <= self.n_chores_begun;
        let ranked = self.ranking.iter().map(|&(_, id)| id);
        // A pinned batch takes the place of a more pressing one that it holds up, and every other
        // turn if it holds up chores.
        let in_the_way = self.first_pinned().filter(|_| {
            ranked.clone().next().is_some_and(|first| !is_ready(&first))
                || !self.chores.is_empty() && self.n_waves.is_multiple_of(2)
        });
        let leader_id = in_the_way.or_else(|| ranked.clone().find(is_ready))?;
        let Batch { submission: leader, rank, .. } = &self.batches[&leader_id];
        let mut room = size_for(leader);
        let peers = self
            .ranking
            .range((*rank, leader_id)..)
            .take_while(|(other, id)| other == rank && is_ready(id))
            .take(room);
        let mut parts = Vec::new();
        for (id, Batch { submission, n_taken, .. }) in peers.map(|(_, id)| (*id, &self.batches[id]))
        {
            if room > 0
                && (submission.layer, submission.options.settings())
                    == (leader.layer, leader.options.settings())
            {
                let weight = times_heavier(submission, leader.effort);
                let part = Part::new(id, submission, *n_taken, room.div_ceil(weight));
                room = room.saturating_sub(part.range.len() * weight);
                parts.push(part);
            }
        }
        for part in &parts {
            self.batches.entry(part.id).and_modify(|batch| batch.n_taken = part.range.end);
        }
        self.n_waves += 1;
        Some(Wave(parts))
    }

    /// A pinned batch that must be done before the next chore.
    fn first_pinned(&self) -> Option<BatchId> {
        self.pinned.first().copied().filter(|id| self.batches[id].epoch == self.n_chores_begun)
    }

    /// Returns `load` with `size` more.
    fn admit(&self, size: usize, load: usize, capacity: usize) -> Result<usize, Error> {
        match load.saturating_add(size.max(1)) {
            _ if self.is_closed => Err(Error::Stopped),
            load if load > capacity => Err(Error::QueueFull { capacity }),
            load => Ok(load),
        }
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Queue")
            .field("load", &self.load())
            .field("capacity", &self.capacity)
            .finish_non_exhaustive()
    }
}

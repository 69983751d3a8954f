//! What waits for the worker, and in what order it is done.
//!
//! *Tasks*, which are edits and other uses of the engine, are done in the order given. A batch's
//! *epoch* is the number of tasks before it. It never runs before those, and if it is pinned, never
//! after any other.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_channel::oneshot;
use pathwave_model::lock;

use super::submission::{Answer, Priority, Submission};
use crate::api::engine::Engine;
use crate::runtime::Pacer;
use crate::types::{Error, Result};

/// Apart from that for requests, whose backlog depends on timing and so must never refuse an edit.
const TASK_CAPACITY: usize = 1 << 22;

/// A short submission is looked for among this many, so that the lock is not held for long.
const MAX_LOOKED_AT: usize = 1024;

pub(super) struct Task {
    pub kind: TaskKind,
    /// What it counts for in the backlog.
    pub size: usize,
    pub work: Box<dyn FnOnce(&mut Engine) + Send>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TaskKind {
    /// It needs only the engine's maps and layers.
    Edit,
    Other,
}

pub(super) type Ranked = (BatchId, Arc<Submission>);
pub(super) type Promise = oneshot::Sender<Result<Answer>>;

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
        lock(&self.queue)
    }

    /// Changes the queue, and wakes the worker.
    pub fn change<T>(&self, change: impl FnOnce(&mut Queue) -> T) -> T {
        let mut queue = self.lock();
        queue.n_changes += 1;
        let result = change(&mut queue);
        drop(queue);
        self.has_changed.notify_one();
        result
    }

    /// Blocks for up to `most`, until the queue has had more than `n_changes`.
    pub fn wait_for_change(&self, n_changes: u64, most: Duration) {
        drop(
            self.has_changed
                .wait_timeout_while(self.lock(), most, |queue| queue.n_changes == n_changes),
        );
    }

    /// Blocks until there is work, and returns the number of tasks. `None` once all is done.
    pub fn wait_for_work(&self) -> Option<usize> {
        let queue = self
            .has_changed
            .wait_while(self.lock(), |queue| queue.is_idle())
            .unwrap_or_else(PoisonError::into_inner);
        (queue.load() > 0).then_some(queue.tasks.len())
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
    submission: Arc<Submission>,
    rank: Rank,
    epoch: u64,
    pub promise: Promise,
}

#[derive(Default)]
pub(super) struct Queue {
    capacity: usize,
    pub n_requests: usize,
    pub n_changes: u64,
    task_load: usize,
    n_waves: u64,
    is_closed: bool,
    tasks: VecDeque<Task>,
    n_tasks_begun: u64,
    batches: BTreeMap<BatchId, Batch>,
    next_id: BatchId,
    ranking: BTreeSet<(Rank, BatchId)>,
    pinned: BTreeSet<BatchId>,
}

impl Queue {
    pub fn load(&self) -> usize {
        self.n_requests + self.task_load
    }

    pub fn is_idle(&self) -> bool {
        self.load() == 0 && !self.is_closed
    }

    /// A task that is refused stays where it is. It may own a ticket, so must be dropped outside the lock.
    pub fn add_task(&mut self, task: &mut Option<Task>) -> Result<()> {
        let size = task.as_ref().map_or(0, |task| task.size);
        self.task_load = self.admit(size, self.task_load, TASK_CAPACITY)?;
        self.tasks.extend(task.take());
        Ok(())
    }

    pub fn add_batch(&mut self, submission: Submission, promise: Promise) -> Result<BatchId> {
        self.n_requests = self.admit(submission.requests.len(), self.n_requests, self.capacity)?;
        let (id, rank) = (self.next_id, Rank::Usual(Reverse(submission.priority)));
        self.next_id.0 += 1;
        self.ranking.insert((rank, id));
        self.pinned.extend(submission.is_pinned.then_some(id));
        let epoch = self.n_tasks_begun + self.tasks.len() as u64;
        self.batches.insert(id, Batch { submission: Arc::new(submission), rank, epoch, promise });
        Ok(id)
    }

    pub fn contains(&self, id: BatchId) -> bool {
        self.batches.contains_key(&id)
    }

    pub fn remove(&mut self, id: BatchId) -> Option<Batch> {
        let batch = self.batches.remove(&id)?;
        self.ranking.remove(&(batch.rank, id));
        self.pinned.remove(&id);
        self.n_requests -= batch.submission.requests.len().max(1);
        Some(batch)
    }

    /// Puts a batch first, or for a task the pinned batches that it may be waiting for.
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

    /// The next task, unless a pinned batch must come first.
    pub fn take_task(&mut self) -> Option<Task> {
        if self.first_pinned().is_some() {
            return None;
        }
        self.tasks.pop_front().inspect(|_| self.n_tasks_begun += 1)
    }

    /// The same if it is an edit that `id` waits for.
    pub fn take_edit_before(&mut self, id: BatchId) -> Option<Task> {
        let is_edit = self.tasks.front().is_some_and(|task| task.kind == TaskKind::Edit);
        (is_edit && self.contains(id) && !self.is_ready(id)).then(|| self.take_task())?
    }

    pub fn note_task_done(&mut self, size: usize) {
        self.task_load -= size.max(1);
    }

    /// The batch whose requests go next.
    pub fn leader(&mut self) -> Option<Ranked> {
        let ranked = self.ranking.iter().map(|&(_, id)| id);
        // A pinned batch takes the place of a more pressing one that it holds up, and every other
        // turn if it holds up tasks.
        let in_the_way = self.first_pinned().filter(|_| {
            ranked.clone().next().is_some_and(|first| !self.is_ready(first))
                || !self.tasks.is_empty() && self.n_waves.is_multiple_of(2)
        });
        let id = in_the_way.or_else(|| ranked.clone().find(|&id| self.is_ready(id)))?;
        self.n_waves += 1;
        Some((id, self.batches[&id].submission.clone()))
    }

    /// Of the batches that `may_go`, one that is more pressing than `leader`, or as pressing and short
    /// beside it. It need not be ready.
    pub fn shorter(
        &self,
        (leader, long): &Ranked,
        may_go: impl Fn(BatchId, &Submission) -> bool,
    ) -> Option<Ranked> {
        // Its wave runs on even if it has been cancelled.
        let rank =
            &self.batches.get(leader).map_or(Rank::Usual(Reverse(long.priority)), |it| it.rank);
        let pressing =
            self.ranking.iter().take_while(|(other, _)| other <= rank).take(MAX_LOOKED_AT);
        (pressing.map(|&(rank, id)| (rank, id, &self.batches[&id].submission)))
            .filter(|&(other, id, it)| {
                (other < *rank || it.is_short_beside(long)) && may_go(id, it)
            })
            .min_by(|a, b| a.0.cmp(&b.0).then(a.2.size().total_cmp(&b.2.size())))
            .map(|(_, id, submission)| (id, submission.clone()))
    }

    /// The batches after `leader` that are as pressing and can run with it, up to about `n_requests`.
    pub fn peers(&self, leader: BatchId, n_requests: usize) -> Vec<Ranked> {
        let Some(Batch { submission: first, rank, .. }) = self.batches.get(&leader) else {
            return Vec::new();
        };
        let after = self.ranking.range((*rank, leader)..).skip(1);
        let ready =
            after.take_while(|&&(other, id)| other == *rank && self.is_ready(id)).take(n_requests);
        let mut n_so_far = 0;
        (ready.map(|&(_, id)| (id, &self.batches[&id].submission)))
            .filter(|(_, it)| {
                (it.requests.space(), it.options.settings)
                    == (first.requests.space(), first.options.settings)
            })
            .take_while(|(_, it)| {
                n_so_far += it.requests.len();
                n_so_far - it.requests.len() < n_requests
            })
            .map(|(id, submission)| (id, submission.clone()))
            .collect()
    }

    pub fn is_ready(&self, id: BatchId) -> bool {
        self.batches.get(&id).is_some_and(|batch| batch.epoch <= self.n_tasks_begun)
    }

    /// A pinned batch that must be done before the next task.
    fn first_pinned(&self) -> Option<BatchId> {
        self.pinned.first().copied().filter(|id| self.batches[id].epoch == self.n_tasks_begun)
    }

    /// Returns `load` with `size` more.
    fn admit(&self, size: usize, load: usize, capacity: usize) -> Result<usize> {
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

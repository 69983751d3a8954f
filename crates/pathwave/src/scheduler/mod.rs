//! Runs an engine on a thread of its own, for programs that cannot wait.

mod queue;
mod requests;
mod submission;
mod ticket;
mod wave;
mod worker;

use std::sync::Arc;
use std::thread::JoinHandle;

use futures_channel::oneshot;
use pathwave_model::graph::GraphEdit;
use pathwave_model::mesh::MeshEdit;
use pathwave_model::{Edit, OverlayEdit};

use crate::api::engine::Engine;
use crate::types::{
    Error, FrameBudget, FrameReport, GraphId, LayerId, MapId, MapVersion, MeshId, Result,
};
use queue::{Shared, Task, TaskKind};
pub use submission::{Answer, Priority, Submission};
pub use ticket::Ticket;

/// An [`Engine`] that works in the background, within a GPU budget for each frame.
///
/// Each call returns a [`Ticket`] at once. Only [`finish`](Self::finish) and [`Ticket::wait`] block.
///
/// ```
/// use std::time::Duration;
/// use pathwave::*;
///
/// let mut engine = Engine::new()?;
/// let map = engine.add_map(Map::from_fn(64, 64, |_| Terrain::OPEN)?);
/// let walker = engine.add_layer(map, Profile::default())?;
/// let scheduler = Scheduler::new(engine)?;
///
/// scheduler.edit_map(map, [Edit::fill((30, 0), (30, 63), Terrain::WALL)])?;
/// let mut ticket = scheduler.submit(Submission::new(walker, [Request::new((0, 0), (63, 0))]))?;
/// let answer = loop {
///     scheduler.frame(FrameBudget::Time(Duration::from_millis(2)));
///     if let Some(answer) = ticket.try_take() {
///         break answer?;
///     }
///     // Draw the frame.
/// };
/// assert_eq!(answer.paths().get(0).unwrap().status(), Status::NoPath);
/// # Ok::<(), pathwave::Error>(())
/// ```
#[derive(Debug)]
pub struct Scheduler {
    shared: Arc<Shared>,
    worker: Option<JoinHandle<Engine>>,
}

impl Scheduler {
    /// Takes `engine`, with room for a million requests to wait.
    ///
    /// # Errors
    /// If its thread cannot be started.
    pub fn new(engine: Engine) -> Result<Self> {
        Self::with_capacity(engine, 1 << 20)
    }

    /// Like [`new`](Self::new), with room for `capacity` requests. Edits and other work have room of
    /// their own, for four million.
    ///
    /// # Errors
    /// If its thread cannot be started.
    pub fn with_capacity(engine: Engine, capacity: usize) -> Result<Self> {
        let shared = Arc::new(Shared::new(capacity));
        let (thread, for_worker) =
            (std::thread::Builder::new().name("pathwave".into()), Arc::clone(&shared));
        let worker = thread
            .spawn(move || worker::run(engine, &for_worker))
            .map_err(|error| Error::Threads(error.to_string()))?;
        Ok(Self { shared, worker: Some(worker) })
    }

    /// Queues requests. Each is answered on a map that has at least the edits made before this call.
    /// Dropping the ticket cancels them.
    ///
    /// # Errors
    /// If the queue is full. Whatever [`Engine::solve`] can fail with comes through the ticket.
    pub fn submit(&self, submission: Submission) -> Result<Ticket<Answer>> {
        let (promise, receiver) = oneshot::channel();
        let id = self.shared.change(|queue| queue.add_batch(submission, promise))?;
        Ok(Ticket::new(receiver, Some(id), &self.shared))
    }

    /// Queues an [`Engine::edit_map`]. It is made whether or not the ticket is kept.
    ///
    /// # Errors
    /// If the queue is full.
    pub fn edit_map(&self, map: MapId, edits: impl Into<Vec<Edit>>) -> Result<Ticket<MapVersion>> {
        let edits = edits.into();
        self.add_task(TaskKind::Edit, edits.len(), move |engine| engine.edit_map(map, &edits))
    }

    /// Queues an [`Engine::edit_overlay`], in order with the edits of maps.
    ///
    /// # Errors
    /// If the queue is full.
    pub fn edit_overlay(
        &self,
        overlay: LayerId,
        edits: impl Into<Vec<OverlayEdit>>,
    ) -> Result<Ticket<MapVersion>> {
        let edits = edits.into();
        self.add_task(TaskKind::Edit, edits.len(), move |engine| {
            engine.edit_overlay(overlay, &edits)
        })
    }

    /// Queues an [`Engine::edit_mesh`], in order with the edits of maps.
    ///
    /// # Errors
    /// If the queue is full.
    pub fn edit_mesh(
        &self,
        mesh: MeshId,
        edits: impl Into<Vec<MeshEdit>>,
    ) -> Result<Ticket<MapVersion>> {
        let edits = edits.into();
        self.add_task(TaskKind::Edit, edits.len(), move |engine| engine.edit_mesh(mesh, &edits))
    }

    /// Queues an [`Engine::edit_graph`], in order with the edits of maps.
    ///
    /// # Errors
    /// If the queue is full.
    pub fn edit_graph(
        &self,
        graph: GraphId,
        edits: impl Into<Vec<GraphEdit>>,
    ) -> Result<Ticket<MapVersion>> {
        let edits = edits.into();
        self.add_task(TaskKind::Edit, edits.len(), move |engine| engine.edit_graph(graph, &edits))
    }

    /// Queues any other use of the engine: fields, matrices, new layers, [broken
    /// paths](Engine::broken_paths). It runs in order with the edits and within the frame budget,
    /// whether or not the ticket is kept. Later requests wait for it. If it panics, the scheduler
    /// [stops](Error::Stopped).
    ///
    /// # Errors
    /// If the queue is full.
    pub fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Engine) -> Result<T> + Send + 'static,
    ) -> Result<Ticket<T>> {
        self.add_task(TaskKind::Other, 1, work)
    }

    /// Begins a frame, in which the engine may use `budget` of the GPU, and reports on the last.
    ///
    /// Until this is first called there is no limit. After that, GPU work waits for frames.
    pub fn frame(&self, budget: FrameBudget) -> FrameReport {
        let backlog = self.shared.lock().load();
        self.shared.pacer.begin_frame(budget, backlog)
    }

    /// Delivers `ticket` now: ahead of all other requests, without a frame and whatever the budget.
    /// It still waits for the edits before it, and so for any pinned submission before those, on any map.
    ///
    /// # Errors
    /// Those of the ticket's work.
    pub fn finish<T>(&self, ticket: Ticket<T>) -> Result<T> {
        ticket.finish()
    }

    /// Runs `work` while the engine submits nothing, as configuring a surface on its device needs.
    ///
    /// `work` must not wait for a ticket, which would then never come. It may call this again.
    pub fn hold<T>(&self, work: impl FnOnce() -> T) -> T {
        self.shared.pacer.hold(work)
    }

    /// Makes the edits that are waiting, cancels the requests, and hands the engine back.
    ///
    /// # Panics
    /// If work that was given to [`run`](Self::run) has, or if it is such work that calls this.
    pub fn into_engine(mut self) -> Engine {
        let outcome =
            self.stop().expect("the engine cannot be handed back from inside its own work");
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn add_task<T: Send + 'static>(
        &self,
        kind: TaskKind,
        size: usize,
        work: impl FnOnce(&mut Engine) -> Result<T> + Send + 'static,
    ) -> Result<Ticket<T>> {
        let (promise, receiver) = oneshot::channel();
        let task = move |engine: &mut Engine| {
            if let Err(Err(error)) = promise.send(work(engine)) {
                log::warn!("work whose ticket was dropped has failed: {error}");
            }
        };
        let mut task = Some(Task { kind, size, work: Box::new(task) });
        self.shared.change(|queue| queue.add_task(&mut task))?;
        Ok(Ticket::new(receiver, None, &self.shared))
    }

    fn stop(&mut self) -> Option<std::thread::Result<Engine>> {
        // No frame will come again, and the worker may outlive this call.
        self.shared.pacer.begin_frame(FrameBudget::Unlimited, 0);
        drop(self.shared.change(queue::Queue::close));
        // Work on the worker may own the scheduler. The worker then ends by itself.
        let worker =
            self.worker.take().filter(|it| it.thread().id() != std::thread::current().id());
        worker.map(JoinHandle::join)
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        self.stop();
    }
}

//! Batches that are answered in the background.

use std::mem::MaybeUninit;
use std::sync::Arc;

use pathwave::{Answer, Error, Priority, Scheduler, Submission, Ticket};

use crate::engine::CAPACITY;
use crate::failure::{Failure, PathwaveResult, Result, invalid};
use crate::graph::SharedGraph;
use crate::layer::{PathwaveLayer, SharedLayer};
use crate::mesh::SharedMesh;
use crate::paths::{Found, PathwavePaths};
use crate::pointers::{array, at_most, free, give, required, settings};
use crate::requests::{PathwaveOptions, PathwaveRequest};

/// A batch that is being answered. It gives its paths or its error once.
pub struct PathwaveTicket {
    ticket: Option<Ticket<Answer>>,
    source: Source,
    options: PathwaveOptions,
}

pub(crate) enum Source {
    Layer(Arc<SharedLayer>),
    Graph(Arc<SharedGraph>),
    Mesh(Arc<SharedMesh>),
}

impl Source {
    fn scheduler(&self) -> &Scheduler {
        match self {
            Self::Layer(layer) => &layer.engine().scheduler,
            Self::Graph(graph) => &graph.engine.scheduler,
            Self::Mesh(mesh) => &mesh.engine.scheduler,
        }
    }

    /// For a call that takes the tickets of another.
    fn mismatch(&self) -> Failure {
        invalid(match self {
            Self::Layer(_) => "this is a ticket of a layer",
            Self::Graph(_) => "this is a ticket of a graph",
            Self::Mesh(_) => "this is a ticket of a mesh",
        })
    }
}

impl PathwaveTicket {
    pub(crate) fn new(
        submission: Submission,
        n_requests: usize,
        source: Source,
        options: PathwaveOptions,
    ) -> Result<Self> {
        at_most(n_requests, CAPACITY, "requests")?;
        let submission =
            submission.options(options.for_engine()?).priority(Priority(options.priority));
        let ticket = Some(source.scheduler().submit(submission.pinned(options.pinned))?);
        Ok(Self { ticket, source, options })
    }

    pub(crate) fn poll(&mut self) -> Result<Answer> {
        let pending = || Failure {
            result: PathwaveResult::Pending,
            message: "the answer is not there yet".into(),
        };
        let answer =
            self.ticket.as_mut().ok_or(Error::TicketSpent)?.try_take().ok_or_else(pending)?;
        self.ticket = None;
        Ok(answer?)
    }

    pub(crate) fn finish(&mut self) -> Result<Answer> {
        Ok(self.source.scheduler().finish(self.ticket.take().ok_or(Error::TicketSpent)?)?)
    }

    pub(crate) fn of_graph(&mut self) -> Result<&mut Self> {
        if let Source::Graph(_) = self.source { Ok(self) } else { Err(self.source.mismatch()) }
    }

    pub(crate) fn of_mesh(&mut self) -> Result<&mut Self> {
        if let Source::Mesh(_) = self.source { Ok(self) } else { Err(self.source.mismatch()) }
    }

    fn paths_by(&mut self, take: fn(&mut Self) -> Result<Answer>) -> Result<PathwavePaths> {
        let Source::Layer(layer) = &self.source else { return Err(self.source.mismatch()) };
        let (layer, scale, answer) = (layer.id, layer.scale, take(self)?);
        let (version, device) = (answer.version(), answer.report().device.clone());
        Ok(PathwavePaths::new(
            Found { paths: answer.into_paths(), layer, version, device },
            scale,
            &self.options,
        ))
    }
}

/// Queues a batch, and does not block. `options` may be null. Up to 2^24 requests may wait.
///
/// Each is answered on a map that has at least the edits made before this call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_submit(
    layer: Option<&PathwaveLayer>,
    requests: *const PathwaveRequest,
    n_requests: usize,
    options: *const PathwaveOptions,
    out: Option<&mut MaybeUninit<*mut PathwaveTicket>>,
) -> PathwaveResult {
    give(out, || {
        let layer = required(layer, "layer")?.shared.clone();
        // SAFETY: The header asks this of every array and every struct of settings.
        let (requests, options) =
            unsafe { (array(requests, n_requests, "requests")?, settings(options, "options")?) };
        let submission = Submission::new(layer.id, options.applied_to(requests, layer.scale)?);
        PathwaveTicket::new(submission, n_requests, Source::Layer(layer), options)
    })
}

/// Gives the paths if they are all there, and is otherwise `PENDING`. It does not block.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_ticket_poll(
    ticket: Option<&mut PathwaveTicket>,
    out: Option<&mut MaybeUninit<*mut PathwavePaths>>,
) -> PathwaveResult {
    give(out, || required(ticket, "ticket")?.paths_by(PathwaveTicket::poll))
}

/// Gives the paths now: whatever the frame budget, and ahead of all tickets but those that were pinned
/// before an earlier edit.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_ticket_finish(
    ticket: Option<&mut PathwaveTicket>,
    out: Option<&mut MaybeUninit<*mut PathwavePaths>>,
) -> PathwaveResult {
    give(out, || required(ticket, "ticket")?.paths_by(PathwaveTicket::finish))
}

/// This cancels the requests that are not answered yet.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_ticket_free(ticket: Option<Box<PathwaveTicket>>) {
    free(ticket);
}

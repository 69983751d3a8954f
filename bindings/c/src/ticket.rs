//! Batches that are answered in the background.

use std::mem::MaybeUninit;
use std::sync::Arc;

use pathwave::{Answer, Error, Priority, Submission, Ticket};

use crate::engine::CAPACITY;
use crate::failure::{Failure, PathwaveResult};
use crate::layer::{PathwaveLayer, SharedLayer};
use crate::paths::{Found, PathwavePaths};
use crate::pointers::{array, at_most, free, give, required, settings};
use crate::requests::{PathwaveOptions, PathwaveRequest};

/// A batch that is being answered. It gives its paths or its error once.
pub struct PathwaveTicket {
    ticket: Option<Ticket<Answer>>,
    layer: Arc<SharedLayer>,
    options: PathwaveOptions,
}

impl PathwaveTicket {
    fn paths_of(&self, answer: Answer) -> PathwavePaths {
        let (version, device) = (answer.version(), answer.report().device.clone());
        let found = Found { paths: answer.into_paths(), layer: self.layer.id, version, device };
        PathwavePaths::new(found, self.layer.scale, &self.options)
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
        at_most(n_requests, CAPACITY, "requests")?;
        let submission = Submission::new(layer.id, options.applied_to(requests, layer.scale)?)
            .options(options.for_engine()?)
            .priority(Priority(options.priority))
            .pinned(options.pinned);
        let ticket = Some(layer.engine().scheduler.submit(submission)?);
        Ok(PathwaveTicket { ticket, layer, options })
    })
}

/// Gives the paths if they are all there, and is otherwise `PENDING`. It does not block.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_ticket_poll(
    ticket: Option<&mut PathwaveTicket>,
    out: Option<&mut MaybeUninit<*mut PathwavePaths>>,
) -> PathwaveResult {
    give(out, || {
        let own = required(ticket, "ticket")?;
        let answer =
            own.ticket.as_mut().ok_or(Error::TicketSpent)?.try_take().ok_or_else(pending)?;
        own.ticket = None;
        Ok(own.paths_of(answer?))
    })
}

fn pending() -> Failure {
    Failure { result: PathwaveResult::Pending, message: "the answer is not there yet".into() }
}

/// Gives the paths now: whatever the frame budget, and ahead of all tickets but those that were pinned
/// before an earlier edit.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_ticket_finish(
    ticket: Option<&mut PathwaveTicket>,
    out: Option<&mut MaybeUninit<*mut PathwavePaths>>,
) -> PathwaveResult {
    give(out, || {
        let own = required(ticket, "ticket")?;
        let ticket = own.ticket.take().ok_or(Error::TicketSpent)?;
        Ok(own.paths_of(own.layer.engine().scheduler.finish(ticket)?))
    })
}

/// This cancels the requests that are not answered yet.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_ticket_free(ticket: Option<Box<PathwaveTicket>>) {
    free(ticket);
}

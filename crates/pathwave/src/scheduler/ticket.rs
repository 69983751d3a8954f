use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures_channel::oneshot;
use pathwave_model::block_on;

use super::queue::{BatchId, Shared};
use crate::types::{Error, Result};

/// A result that is being worked out. It can be polled, awaited or waited for, and is given once.
///
/// Dropping the ticket of a submission cancels it.
#[derive(Debug)]
pub struct Ticket<T> {
    receiver: oneshot::Receiver<Result<T>>,
    batch: Option<BatchId>,
    shared: Arc<Shared>,
    is_spent: bool,
}

impl<T> Ticket<T> {
    pub(super) fn new(
        receiver: oneshot::Receiver<Result<T>>,
        batch: Option<BatchId>,
        shared: &Arc<Shared>,
    ) -> Self {
        Self { receiver, batch, shared: Arc::clone(shared), is_spent: false }
    }

    /// The result, if it is there. This never blocks.
    pub fn try_take(&mut self) -> Option<Result<T>> {
        self.receiver.try_recv().transpose().map(|sent| self.spend(sent))
    }

    /// Blocks until the result is there. The frame budget holds for as long as frames keep coming.
    ///
    /// # Errors
    /// Those of the ticket's work.
    pub fn wait(self) -> Result<T> {
        let shared = Arc::clone(&self.shared);
        let _claim = shared.pacer.insist();
        block_on(self)
    }

    /// Takes a submission's requests off the queue. Edits and other work are still done.
    pub fn cancel(self) {}

    fn spend(&mut self, sent: Result<Result<T>, oneshot::Canceled>) -> Result<T> {
        let was_spent = std::mem::replace(&mut self.is_spent, true);
        sent.unwrap_or(Err(if was_spent { Error::TicketSpent } else { Error::Stopped }))
    }

    pub(super) fn finish(self) -> Result<T> {
        let shared = Arc::clone(&self.shared);
        shared.change(|queue| queue.hurry(self.batch));
        let _no_limit = shared.pacer.lift();
        block_on(self)
    }
}

impl<T> Future for Ticket<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        Pin::new(&mut self.receiver).poll(context).map(|sent| self.spend(sent))
    }
}

impl<T> Drop for Ticket<T> {
    fn drop(&mut self) {
        if let Some(id) = self.batch {
            self.shared.change(|queue| queue.remove(id));
        }
    }
}

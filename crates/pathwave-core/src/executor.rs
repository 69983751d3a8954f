//! What the backend's futures need of whoever polls them.

use std::task::Poll;

/// Lets the caller report progress, feed the CPU or cancel.
pub(crate) async fn yield_now() {
    let mut has_yielded = false;
    std::future::poll_fn(|cx| {
        if std::mem::replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

//! The edge between the backend's futures and a caller that blocks.

use std::cell::Cell;
use std::task::Poll;

thread_local! {
    static IS_BLOCKING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `future` to its end. It may then sleep in the driver, where an executor must not be held up.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    struct Restore(bool);

    impl Drop for Restore {
        fn drop(&mut self) {
            IS_BLOCKING.set(self.0);
        }
    }

    let _restore = Restore(IS_BLOCKING.replace(true));
    pollster::block_on(future)
}

pub(crate) fn is_blocking() -> bool {
    IS_BLOCKING.get()
}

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

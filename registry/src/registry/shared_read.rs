//! Lets the requests that arrive together share one read of something that can change.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use crate::lock::locked;

#[derive(Default)]
pub(super) struct SharedRead<T> {
    /// Reads are numbered in the order in which they begin. This is the number of the next.
    next: AtomicU64,
    /// The number of the read that ended last, and its value.
    last: Mutex<Option<(u64, T)>>,
}

impl<T: Copy> SharedRead<T> {
    /// What `read` gives, or what another caller got from a read that began after this call did.
    /// Either way, it shows every change that was complete before the call.
    pub(super) async fn fresh(&self, read: impl FnOnce() -> T) -> T {
        let first_fresh = self.next.load(SeqCst);
        // Let the other requests that are ready get this far, before any of them reads.
        tokio::task::yield_now().await;
        if let Some((number, value)) = *locked(&self.last)
            && number >= first_fresh
        {
            return value;
        }
        let number = self.next.fetch_add(1, SeqCst);
        let value = read();
        *locked(&self.last) = Some((number, value));
        value
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[tokio::test]
    async fn calls_that_come_together_share_a_read_and_a_later_one_does_not() {
        let (shared, reads) = (SharedRead::default(), Cell::new(0));
        let read = || reads.replace(reads.get() + 1);
        assert_eq!(tokio::join!(shared.fresh(read), shared.fresh(read)), (0, 0));
        assert_eq!(shared.fresh(read).await, 1);
    }

    #[tokio::test]
    async fn a_read_that_was_under_way_is_not_shared() {
        let shared = SharedRead::default();
        let mut late = Box::pin(shared.fresh(|| "new"));
        let slow_read = || {
            let mut context = std::task::Context::from_waker(std::task::Waker::noop());
            assert!(late.as_mut().poll(&mut context).is_pending());
            "old"
        };
        assert_eq!(shared.fresh(slow_read).await, "old");
        assert_eq!(late.await, "new");
    }
}

//! Runs a member's protocol, and keeps its connections alive however long it computes.
//!
//! While the protocol waits, its own thread drives the sockets, so a round costs no hand-over
//! between threads. While it computes, a deputy thread takes them over: queued messages go on
//! leaving, heartbeats go on, and a lost peer is noticed.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::task::{Context, Poll, Wake, Waker};
use std::thread;
use std::time::Duration;

use futures::FutureExt;
use tokio::runtime::Runtime;
use tokio::sync::Notify;

/// How long the sockets may go unattended.
const LAPSE: Duration = Duration::from_millis(2);

#[derive(Default)]
struct Shift {
    woken: Notify,
    is_computing: AtomicBool,
    is_over: AtomicBool,
    relieved: Notify,
}

impl Wake for Shift {
    fn wake(self: Arc<Self>) {
        self.woken.notify_one();
    }
}

/// Runs `future` on this thread, with tokio's sockets, timers, signals and `spawn` at hand.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.expect("the operating system provides an event queue");
    let shift = Arc::new(Shift::default());
    let waker = Waker::from(shift.clone());
    let value = thread::scope(|scope| {
        let deputy = scope.spawn(|| deputise(&runtime, &shift));
        let _dismissal = Dismissal(&shift, deputy.thread());
        let _context = runtime.enter();
        let mut future = pin!(future);
        loop {
            shift.is_computing.store(true, SeqCst);
            deputy.thread().unpark();
            if let Poll::Ready(value) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
                return value;
            }
            if shift.woken.notified().now_or_never().is_none() {
                shift.is_computing.store(false, SeqCst);
                shift.relieved.notify_waiters();
                runtime.block_on(shift.woken.notified());
            }
        }
    });
    // A name lookup that hangs must not hold up the exit.
    runtime.shutdown_background();
    value
}

fn deputise(runtime: &Runtime, shift: &Shift) {
    loop {
        thread::park();
        if !shift.is_over.load(SeqCst) {
            thread::sleep(LAPSE);
        }
        let relieved = shift.relieved.notified();
        if shift.is_over.load(SeqCst) {
            return;
        }
        if shift.is_computing.load(SeqCst) {
            runtime.block_on(relieved);
            // The runtime may have used up a wake-up that was meant for the next turn.
            thread::current().unpark();
        }
    }
}

/// Ends the deputy's thread, also when the protocol panics.
struct Dismissal<'a>(&'a Shift, &'a thread::Thread);

impl Drop for Dismissal<'_> {
    fn drop(&mut self) {
        self.0.is_over.store(true, SeqCst);
        self.0.relieved.notify_waiters();
        self.1.unpark();
    }
}

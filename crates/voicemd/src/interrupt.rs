//! What Ctrl-C and a request to terminate do while the program has something to lose.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, Once, PoisonError};

use crate::terminal;

/// The status by which a shell reports Ctrl-C.
const STATUS: i32 = 130;

static WRITING: Mutex<()> = Mutex::new(());
static IS_PATIENT: AtomicBool = AtomicBool::new(false);
pub(crate) static REQUESTED: AtomicBool = AtomicBool::new(false);

/// Runs `write` to its end, so that it leaves no part of a file behind. An interrupt takes effect then.
pub(crate) fn after<T>(write: impl FnOnce() -> T) -> T {
    listen();
    let _writing = WRITING.lock().unwrap_or_else(PoisonError::into_inner);
    let was_requested = REQUESTED.load(SeqCst);
    let done = write();
    if !was_requested && REQUESTED.load(SeqCst) {
        std::process::exit(STATUS);
    }
    done
}

/// While `work` runs, the first interrupt only sets [`REQUESTED`].
pub(crate) fn patiently<T>(work: impl FnOnce() -> T) -> T {
    IS_PATIENT.store(true, SeqCst);
    listen();
    let done = work();
    IS_PATIENT.store(false, SeqCst);
    done
}

fn listen() {
    static ONCE: Once = Once::new();
    let handle = || {
        if !REQUESTED.swap(true, SeqCst) && IS_PATIENT.load(SeqCst) {
            terminal::note("\nWaiting for the calls under way; interrupt again to drop them");
            return;
        }
        let _writing = WRITING.lock();
        std::process::exit(STATUS);
    };
    // With no handler, an interrupt can leave a hidden temporary file, and no worse.
    ONCE.call_once(|| _ = ctrlc::set_handler(handle));
}

//! What the commands that run a server share.

use std::time::Duration;

/// One JSON object a line. A log that cannot be written does not stop the server.
pub(crate) fn log_to_stderr() {
    let log = tracing_subscriber::fmt().json().flatten_event(true).with_target(false);
    log.log_internal_errors(false).with_writer(std::io::stderr).init();
}

pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|it: &f64| *it > 0.0 && it.is_finite());
    seconds.map(|it| Duration::from_secs_f64(it.min(1e7))).ok_or("give a number of seconds above 0")
}

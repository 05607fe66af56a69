//! One context over time, and where its values come from.

mod blame;
mod explain;
mod log;
mod watcher;

pub use blame::{Blame, Setting, blame};
pub use explain::{Explanation, Statement, explain};
pub use log::{Log, LogEntry, log};
pub(crate) use watcher::Watcher;

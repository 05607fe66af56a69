//! Histories, channels and audits, for people.

mod audit;
mod channels;
mod context;
mod phrase;

pub use audit::{audit_csv, audit_html, audit_summary_text, audit_text, audit_wording};
pub use channels::{channel_text, trail_text, which_text};
pub use context::{blame_text, explanation_text, log_text};
pub use phrase::{entry, lag};

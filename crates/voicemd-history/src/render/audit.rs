//! An audit, for a terminal, a spreadsheet and a browser. Its JSON is the report itself.

mod csv;
mod html;
mod text;
pub mod wording;

pub use self::csv::audit_csv;
pub use html::audit_html;
pub use text::{audit_summary_text, audit_text};
pub use wording as audit_wording;

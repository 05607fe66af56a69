//! Compares the contracts of two source trees, and renders the result.
//!
//! [`diff`] gives a [`Report`], which is plain data; [`render`] turns one into text or JSON.
//!
//! ```
//! use voicemd_core::MemoryTree;
//! use voicemd_review::{Request, Status, Version, diff};
//!
//! let base = MemoryTree::from_iter([("VOICE.md", "Never guess.")]);
//! let head = MemoryTree::from_iter([("VOICE.md", "Rarely guess.")]);
//! let report = diff(Version::new("old", &base), Version::new("new", &head), &Request::default())?;
//!
//! assert_eq!(report.contexts[0].status, Status::Changed);
//! assert_eq!(report.changes[0].path, "body");
//! # Ok::<(), voicemd_review::Error>(())
//! ```

mod align;
mod change;
mod compare;
mod error;
mod prose;
pub mod render;
mod report;
mod review;
mod scope;

pub use change::{Cause, Change, ChangeId, Direction, Kind, Mask, Mechanism, Place, Side};
pub use error::Error;
pub use report::{ContextDiff, Move, Notice, Report, Revision, Status};
pub use review::{Request, Version, diff};
pub use scope::stray_files;

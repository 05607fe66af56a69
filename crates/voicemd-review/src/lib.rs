//! Compares the contracts of two source trees, and renders the result.
//!
//! [`diff`] gives a [`Report`], which is plain data; [`render`] turns one into each output format.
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
mod cause;
mod change;
mod channels;
mod compare;
mod direction;
mod error;
mod gate;
mod history;
mod inventory;
mod prose;
pub mod render;
mod replay;
mod report;
mod review;
mod scope;
mod sides;

pub use cause::{Cause, Mechanism};
pub use change::{Change, ChangeId, Kind, Mask, Place, Side};
pub use direction::{Direction, Rule, Witness};
pub use error::Error;
pub use gate::{Assessment, FailOn, Note, Standing};
pub use replay::{Example, Replay, Replies};
pub use report::{BrokenTest, ContextDiff, Move, Notice, Report, Revision, Status};
pub use review::{Request, Version, diff};

// For the programs, and no stable interface.
#[doc(hidden)]
pub use {
    channels::{
        ChannelStatus, Lag, Match, Period, PinStatus, Promotion, Span, TrailEntry, Which,
        WhichRequest, channel_status, plan_rollback, trail, which,
    },
    gate::Approval,
    history::{Blame, Explanation, Log, LogEntry, Setting, Statement, blame, explain, log},
    inventory::{Inventory, NamedContract, commit_for, contract_at},
    scope::{look_alikes, stray_files},
    sides::ChangedContract,
};

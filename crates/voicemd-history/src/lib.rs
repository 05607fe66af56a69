//! Contracts over time: what a commit or a channel holds, how it came to, and what a promotion would do.
//!
//! This crate serves the programs and the services, and has no stable interface.

mod audit;
mod audit_report;
mod blame;
mod explain;
pub mod fleet;
mod floors;
mod inventory;
mod log;
mod merge;
mod plan;
mod renames;
pub mod render;
mod status;
pub mod upstream;
mod watcher;
mod which;

pub use audit::{
    Audit, AuditPeriod, Choice, Clearance, ContractStanding, Finding, FindingStatus, Hindsight,
    Objections, PromotionCheck,
};
pub use audit_report::{AuditError, AuditReport, AuditRequest, Baseline, PinStanding};
pub use blame::{Blame, Setting, blame};
pub use explain::{Explanation, Statement, explain};
pub use floors::FloorCheck;
pub use inventory::{Inventory, NamedContract};
pub use log::{Log, LogEntry, OtherChange, log};
pub use merge::review_merge;
pub use plan::{PlanError, Promotion, plan_rollback};
pub use renames::names_of;
pub use status::{ChannelStatus, Lag, PinStatus, Target, TrailEntry, channel_status, trail};
pub use which::{Match, Span, Which, WhichRequest, which};

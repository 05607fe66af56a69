//! What a promotion or a rollback would do, and what the channels hold and have held.

mod plan;
mod status;
mod which;

pub use plan::{Promotion, plan_rollback};
pub use status::{ChannelStatus, Lag, PinStatus, TrailEntry, channel_status, trail};
pub use which::{Match, Period, Span, Which, WhichRequest, which};

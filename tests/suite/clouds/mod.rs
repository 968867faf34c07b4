//! What each cloud does that the cases and the rules' examples leave out. Each has `specs` for its rules, with good
//! values beside each limit, `edits` for what a change plans, and `machines` for what is known of a machine type.

mod aws;
mod azure;
mod google;
mod table;
mod tencent;

//! A pure model of one Redis node: (state, time, command) gives a reply and effects.

mod bytes;
mod effects;
mod release;
mod reply;
mod time;

pub use bytes::Bytes;
pub use effects::{Db, Event, Propagated};
pub use release::{Family, ParseReleaseError, Release};
pub use reply::{Protocol, Reply};
pub use time::{Span, UnixMs};

//! A pure model of one Redis node: (state, time, command) gives a reply and effects.
//!
//! A [`Node`] has no clock, thread or socket, and its only randomness is its seed. The time is an
//! argument of each call, which makes it a fake with a mock clock:
//!
//! ```
//! use ttlsim_engine::{Bytes, Effects, Node, Protocol, Reply, Span, UnixMs};
//!
//! let mut node = Node::new("redis-7.2".parse()?, 0);
//! let client = node.connect(Protocol::Resp2);
//! let mut effects = Effects::default();
//! let mut call = |now, line: &str| {
//!     let args: Vec<Bytes> = line.split(' ').map(Bytes::from).collect();
//!     node.execute(now, client, &args, &mut effects)
//! };
//!
//! let start = UnixMs(1_700_000_000_000);
//! call(start, "SET lock mine EX 10");
//! assert_eq!(call(start + Span::millis(10_000), "GET lock"), Reply::bulk("mine"));
//! assert_eq!(call(start + Span::millis(10_001), "GET lock"), Reply::Nil);
//! assert_eq!(effects.events.last().unwrap().to_string(), "expired lock");
//! # Ok::<(), ttlsim_engine::ParseProfileError>(())
//! ```
//!
//! A [`Profile`] says which release to imitate, defects included. [`Effects`] collects the keyspace
//! events and the commands that a real server would send to its replicas and its AOF; feed those to
//! [`Node::apply`] on another node and that node is a replica. A [`server::Server`] adds connections.

mod blocking;
mod bytes;
mod clients;
pub mod commands;
mod context;
mod counters;
pub mod cycle;
mod dispatch;
mod effects;
pub mod encode;
mod encodings;
mod errors;
mod eviction;
mod expiry;
mod field_expiry;
mod glob;
mod idle;
mod node;
mod notifications;
mod numbers;
mod pause;
mod persistence;
mod profile;
mod reclaimable;
mod release;
mod reply;
pub mod script;
pub mod server;
mod settings;
mod size;
mod store;
mod time;
mod tracking;

pub use bytes::Bytes;
pub use clients::ClientId;
pub use counters::{Counters, ExpiryInfo, InfoField};
pub use effects::{Db, Effects, Event, Propagated};
pub use glob::glob_matches;
pub use node::{EntryView, Node, Role, Witness};
pub use pause::Pause;
pub use persistence::{Aof, AofRequest, Image, Source};
pub use profile::{Behaviour, ParseProfileError, Profile};
pub use release::{Family, ParseReleaseError, Release};
pub use reply::{Protocol, Reply};
pub use settings::Unmodelled;
pub use size::{Excess, ITEM_SIZE, MAX_DATA, MAX_REPLY};
pub use store::{Field, Hash, List, PREFETCHED, Set, SortedSet, Stream, StreamId, Value};
pub use time::{Span, UnixMs};

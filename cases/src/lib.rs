//! The built-in suite of ttlsim, embedded so that an installed binary needs no checkout.

/// Every scenario and snapshot: its path in the repository, and its content.
pub static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

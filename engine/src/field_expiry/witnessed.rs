//! What a real server did to the due fields of each hash, for the node to follow.

use std::collections::{BTreeMap, BTreeSet};

use crate::Bytes;
use crate::context::Context;

/// By key, for the hashes of one database that raised `hexpired`.
pub type Hashes = BTreeMap<Bytes, Witnessed>;

#[derive(Default)]
pub struct Witnessed {
    /// How many times the hash raised `hexpired`.
    pub batches: usize,
    /// The fields of each `HDEL`, and of them all. Both are empty if the stream is not recorded.
    pub lists: Vec<Vec<Bytes>>,
    pub fields: BTreeSet<Bytes>,
}

/// `None` if no server is being followed.
pub fn hashes(cx: &Context) -> Option<Hashes> {
    let (witness, mut hashes) = (cx.node.witness.as_ref()?, Hashes::new());
    for event in witness.events.iter().filter(|it| it.db == cx.db && it.name.is("hexpired")) {
        hashes.entry(event.key.clone()).or_default().batches += 1;
    }
    for command in witness.propagated.iter().filter(|command| command.db == cx.db) {
        if let [name, key, fields @ ..] = &command.args[..]
            && let Some(hash) = hashes.get_mut(key).filter(|_| name.is("HDEL"))
        {
            hash.lists.push(fields.to_vec());
            hash.fields.extend(fields.iter().cloned());
        }
    }
    Some(hashes)
}

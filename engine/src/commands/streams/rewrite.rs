//! A stream as the commands that a rewritten AOF holds.

use crate::store::Stream;
use crate::{Behaviour, Bytes, Profile};

/// The commands that store the stream again under a key.
pub fn rewrite(key: &Bytes, stream: &Stream, profile: Profile) -> Vec<Vec<Bytes>> {
    let line = |head: &str, rest: &[Bytes]| {
        Vec::from_iter(
            head.split(' ').map(Bytes::from).chain([key].into_iter().chain(rest).cloned()),
        )
    };
    let counts = |words: Vec<Bytes>| match profile.has(Behaviour::StreamsCountEntries) {
        true => words,
        false => Vec::new(),
    };
    let mut commands: Vec<_> =
        stream.iter().map(|(id, words)| line("XADD", &[&[id.into()], words].concat())).collect();
    if stream.is_empty() {
        commands.push(line("XADD", &["MAXLEN", "0", "0-1", "x", "y"].map(Bytes::from)));
    }
    let (added, deleted) = (stream.added.into(), stream.max_deleted.into());
    let options = counts(vec!["ENTRIESADDED".into(), added, "MAXDELETEDID".into(), deleted]);
    commands.push([line("XSETID", &[stream.last_id.into()]), options].concat());
    for (name, group) in &stream.groups {
        let options = counts(vec!["ENTRIESREAD".into(), group.read.unwrap_or(-1).into()]);
        commands
            .push([line("XGROUP CREATE", &[name.clone(), group.last_id.into()]), options].concat());
        for (owner, consumer) in &group.consumers {
            if consumer.pending.is_empty() {
                commands.push(line("XGROUP CREATECONSUMER", &[name.clone(), owner.clone()]));
            }
            commands.extend(consumer.pending.iter().map(|id| {
                let pending = &group.pending[id];
                let target = [name.clone(), owner.clone(), "0".into(), (*id).into()];
                let time = ["TIME".into(), pending.delivered.0.into(), "JUSTID".into()];
                let count = ["RETRYCOUNT".into(), pending.deliveries.into(), "FORCE".into()];
                line("XCLAIM", &[&target[..], &time, &count].concat())
            }));
        }
    }
    commands
}

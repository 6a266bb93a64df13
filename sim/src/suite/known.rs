//! A file of known differences: the scenarios that a server is accepted to fail or to skip.
//!
//! ```yaml
//! version: 1
//! fails:
//!   strings/setex: SETEX counts from the start of the second
//! skips:
//!   replicas/*: no replication yet
//! uncompared:
//!   events: no keyspace notifications
//! ```

use std::collections::HashMap;
use std::fmt;

use ttlsim_engine::glob_matches;

use crate::run::target::Aspect;
use crate::scenario::read::tree::{Fault, Node, Source, Value, brief, listed};
use crate::scenario::read::{ReadError, yaml};
use crate::scenario::{Line, write};

const VERSION: u32 = 1;

/// The keys of `uncompared`.
const UNCOMPARED: &[&str] = &[Aspect::Events.name(), Aspect::Propagated.name()];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Known {
    /// Scenarios that fail, and must go on failing to stay listed.
    pub fails: Entries,
    /// Scenarios that the target's limits leave skipped.
    pub skips: Entries,
    /// What cannot be observed on the target: `events`, `propagated commands`.
    pub uncompared: Entries,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entries {
    all: Vec<Entry>,
    by_pattern: HashMap<String, usize>,
    /// The places of those with a `*`.
    wild: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// A scenario's id, in which `*` stands for any text.
    pub pattern: String,
    pub reason: String,
    pub line: Line,
}

impl Entry {
    pub fn matches(&self, id: &str) -> bool {
        let literal = |part: &str| part.bytes().flat_map(|byte| [b'\\', byte]).collect::<Vec<_>>();
        glob_matches(
            &Vec::from_iter(self.pattern.split('*').map(literal)).join(&b'*'),
            id.as_bytes(),
        )
    }
}

impl Entries {
    pub fn push(&mut self, entry: Entry) {
        self.wild.extend(entry.pattern.contains('*').then_some(self.all.len()));
        self.by_pattern.insert(entry.pattern.clone(), self.all.len());
        self.all.push(entry);
    }

    /// The entry with exactly this id, or else the first whose pattern matches it.
    pub fn find(&self, id: &str) -> Option<&Entry> {
        let exact = self.by_pattern.get(id).map(|&at| &self.all[at]);
        exact.or_else(|| self.wild.iter().map(|&at| &self.all[at]).find(|one| one.matches(id)))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Entry> {
        self.all.iter()
    }
}

impl Known {
    pub fn read(file: &[u8]) -> Result<Self, ReadError> {
        crate::scenario::read::with_text(file, |source| match &yaml::documents(source)?[..] {
            [document] => known(document, source),
            [_, second, ..] => Err(second.fault("a file of known differences has one document")),
            [] => Err(Fault::new(0, "the file is empty")),
        })
    }
}

fn known(document: &Node, source: &Source) -> Result<Known, Fault> {
    const WANTED: &str = "known differences (a map with `version` and `fails`)";
    match document.map(WANTED)?.get("version") {
        Some(version) if version.parse::<u32>("a version")? != VERSION => {
            return Err(version.fault("this version of the format needs a newer ttlsim"));
        }
        _ => {}
    }
    let fields = document.fields(WANTED, &["version", "fails", "skips", "uncompared"])?;
    let section = |name, keys| {
        fields.get(name).map_or(Ok(Entries::default()), |map| entries(map, keys, source))
    };
    Ok(Known {
        fails: section("fails", None)?,
        skips: section("skips", None)?,
        uncompared: section("uncompared", Some(UNCOMPARED))?,
    })
}

/// If there are `keys`, each entry must match one of them.
fn entries(map: &Node, keys: Option<&[&str]>, source: &Source) -> Result<Entries, Fault> {
    let mut entries = Entries::default();
    // This is what is left when the last entry has been deleted.
    if matches!(&map.value, Value::Scalar(scalar) if scalar.text.is_empty()) {
        return Ok(entries);
    }
    for (pattern, key, value) in map.map("a map from scenarios to reasons")?.iter() {
        let reason = value.spelling("a reason").unwrap_or_default().replace(char::is_control, " ");
        if reason.trim().is_empty() {
            return Err(key.fault("every entry needs a reason, as in `strings/setex: why`"));
        }
        let (pattern, reason) = (pattern.to_owned(), reason.trim().to_owned());
        let entry = Entry { pattern, reason, line: source.line_of(key.place) };
        if let Some(keys) = keys.filter(|keys| !keys.iter().any(|key| entry.matches(key))) {
            let (name, keys) = (brief(&entry.pattern), listed(keys.iter().copied()));
            return Err(key.fault(format!("unknown key `{name}`; the keys here are {keys}")));
        }
        entries.push(entry);
    }
    Ok(entries)
}

/// As a file.
impl fmt::Display for Known {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "version: {VERSION}")?;
        let Self { fails, skips, uncompared } = self;
        for (name, entries) in [("fails", fails), ("skips", skips), ("uncompared", uncompared)] {
            writeln!(f, "{name}:")?;
            for Entry { pattern, reason, .. } in entries.iter() {
                writeln!(f, "  {}: {}", write::scalar(pattern), write::scalar(reason))?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_written_reads_back() {
        let mut known = Known::default();
        for (line, pattern, reason) in [(3, "a/[b]: #c", "`x`: \"y\" #z"), (4, "*", "null")] {
            known.fails.push(Entry { pattern: pattern.into(), reason: reason.into(), line });
        }
        assert_eq!(Known::read(known.to_string().as_bytes()), Ok(known));
    }

    #[test]
    fn only_a_star_is_special_and_an_exact_entry_comes_first() {
        let known = Known::read(b"fails:\n  a/*: wide\n  a/b: exact\n  c[1]?*: odd").unwrap();
        let reason = |id| known.fails.find(id).map(|entry| entry.reason.as_str());
        let found = ["a/b", "a/c/d", "c[1]?x", "c1x", "b/a/"].map(reason);
        assert_eq!(found, [Some("exact"), Some("wide"), Some("odd"), None, None]);
    }

    #[test]
    fn mistakes_have_their_place() {
        for (file, error) in [
            ("fails:\n  a/b:\n", "2:3: every entry needs a reason, as in `strings/setex: why`"),
            ("fails:\n  a: x\n  a: y\n", "3:3: duplicate key `a`"),
            ("fails: [a]", "1:9: expected a map from scenarios to reasons, found a list"),
            ("fail:\n  a: x\n", "1:1: unknown key `fail`; did you mean `fails`?"),
            (
                "uncompared:\n  event: x\n",
                "2:3: unknown key `event`; the keys here are `events`, `propagated commands`",
            ),
            ("version: 2\nnew: 1", "1:10: this version of the format needs a newer ttlsim"),
        ] {
            assert_eq!(Known::read(file.as_bytes()).unwrap_err().to_string(), error);
        }
    }
}

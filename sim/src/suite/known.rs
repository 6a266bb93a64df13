//! A file of known differences: the causes, lacks and skips that are accepted of one server.
//!
//! ```yaml
//! version: 2
//! profile:
//!   like: redis-7.4.0
//!   without: [expire-options]
//! causes:
//!   expiry/SETEX/key-deadline-early:
//!     reason: SETEX counts from the start of the second
//!     scenario: cases/strings/setex
//!   form/error-wording: our errors are our own
//! lacks:
//!   HEXPIRE: not yet
//! skips:
//!   cases/replicas/*: no replication yet
//! uncompared:
//!   events: no keyspace notifications
//! ```
//!
//! Version 1 has `fails`, a map from scenarios to reasons, in place of the first three.

use std::collections::HashMap;
use std::fmt;

use ttlsim_engine::{Behaviour, Profile, glob_matches};

use crate::run::target::Aspect;
use crate::scenario::read::tree::{Fault, Node, Source, Value, brief, listed};
use crate::scenario::read::{ReadError, suggestion, yaml};
use crate::scenario::{Line, write};

const VERSION: u32 = 2;

/// The keys of `uncompared`.
const UNCOMPARED: &[&str] = &[Aspect::Events.name(), Aspect::Propagated.name()];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Known {
    /// It is 0 where there is no file.
    version: u32,
    /// The comments that belong to no entry.
    comments: Vec<String>,
    /// The fitted profile that the server is held to.
    pub profile: Option<Profile>,
    /// Causes, by their ids.
    pub causes: Entries,
    /// Scenarios that may fail in any way, and must go on failing to stay listed.
    pub fails: Entries,
    /// Commands and options that the server lacks.
    pub lacks: Entries,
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

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    /// An id or a name, in which `*` stands for any text.
    pub pattern: String,
    pub reason: String,
    /// For a cause, a scenario that shows it, and must go on doing so for it to stay listed.
    pub scenario: Option<String>,
    /// The comments above it and at the end of its line, each with its `#`.
    pub comments: Vec<String>,
    pub line: Line,
}

impl Entry {
    pub fn new(pattern: &str, reason: &str) -> Self {
        Self { pattern: pattern.to_owned(), reason: reason.to_owned(), ..Self::default() }
    }

    /// Takes on the reason and the comments of an entry that this one replaces.
    pub fn inherit(&mut self, old: &Entry) {
        if !self.reason.contains(&old.reason) {
            self.reason += if self.reason.is_empty() { "" } else { "; " };
            self.reason += &old.reason;
        }
        let new = old.comments.iter().filter(|comment| !self.comments.contains(comment));
        self.comments.extend(Vec::from_iter(new.cloned()));
    }

    pub fn matches(&self, id: &str) -> bool {
        let literal = |part: &str| part.bytes().flat_map(|byte| [b'\\', byte]).collect::<Vec<_>>();
        glob_matches(
            &Vec::from_iter(self.pattern.split('*').map(literal)).join(&b'*'),
            id.as_bytes(),
        )
    }
}

impl Entries {
    /// Adds the entry, unless another already accepts what it does.
    pub fn add(&mut self, entry: Entry) {
        if self.find(&entry.pattern).is_none() {
            self.push(entry);
        }
    }

    pub fn retain(&mut self, is_kept: impl FnMut(&Entry) -> bool) {
        std::mem::take(self).all.into_iter().filter(is_kept).for_each(|entry| self.push(entry));
    }

    fn push(&mut self, entry: Entry) {
        self.wild.extend(entry.pattern.contains('*').then_some(self.all.len()));
        self.by_pattern.insert(entry.pattern.clone(), self.all.len());
        self.all.push(entry);
    }

    /// The entry with exactly this id, or else the first whose pattern matches it.
    pub fn find(&self, id: &str) -> Option<&Entry> {
        let exact = self.by_pattern.get(id).map(|&at| &self.all[at]);
        exact.or_else(|| self.wild.iter().map(|&at| &self.all[at]).find(|one| one.matches(id)))
    }

    /// The entry that is spelled exactly so. Its pattern must stay as it is.
    pub fn get_mut(&mut self, pattern: &str) -> Option<&mut Entry> {
        self.by_pattern.get(pattern).map(|&at| &mut self.all[at])
    }

    pub fn iter(&self) -> impl Iterator<Item = &Entry> {
        self.all.iter()
    }
}

impl Known {
    /// Whether a skip that the file does not list fails a run.
    pub fn pins_skips(&self) -> bool {
        self.version >= 2
    }

    /// Whether this is a file of an earlier version.
    pub fn is_outdated(&self) -> bool {
        (1..VERSION).contains(&self.version)
    }

    fn sections(&self) -> [(&'static str, &Entries); 5] {
        [
            ("causes", &self.causes),
            ("fails", &self.fails),
            ("lacks", &self.lacks),
            ("skips", &self.skips),
            ("uncompared", &self.uncompared),
        ]
    }

    /// The entries that `other` does not have, each with the name of its section.
    pub fn beyond<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a str, &'a Entry)> {
        self.sections().into_iter().zip(other.sections()).flat_map(|((name, own), (_, other))| {
            let only_own = own.iter().filter(|one| !other.by_pattern.contains_key(&one.pattern));
            only_own.map(move |entry| (name, entry))
        })
    }

    /// The same entries in a file of the current version.
    pub fn upgraded(self) -> Self {
        Self { version: VERSION, ..self }
    }

    pub fn read(file: &[u8]) -> Result<Self, ReadError> {
        crate::scenario::read::with_text(file, |source| match &yaml::documents(source)?[..] {
            [document] => known(document, source).map(|known| with_comments(known, source.text)),
            [_, second, ..] => Err(second.fault("a file of known differences has one document")),
            [] => Err(Fault::new(0, "the file is empty")),
        })
    }
}

fn known(document: &Node, source: &Source) -> Result<Known, Fault> {
    const WANTED: &str = "known differences (a map with `version` and `causes`)";
    const KEYS: &[&str] =
        &["version", "fails", "skips", "uncompared", "profile", "causes", "lacks"];
    let map = document.map(WANTED)?;
    let version = match map.get("version") {
        Some(node) => match node.parse::<u32>("a version")? {
            version @ 1..=VERSION => version,
            _ => return Err(node.fault("this version of the format needs a newer ttlsim")),
        },
        None if KEYS[4..].iter().any(|key| map.get(key).is_some()) => VERSION,
        None => 1,
    };
    let fields = document.fields(WANTED, if version == 1 { &KEYS[..4] } else { KEYS })?;
    let section = |name, keys| {
        fields.get(name).map_or(Ok(Entries::default()), |map| entries(map, name, keys, source))
    };
    Ok(Known {
        version,
        comments: Vec::new(),
        profile: fields.get("profile").map(profile).transpose()?,
        causes: section("causes", None)?,
        fails: section("fails", None)?,
        lacks: section("lacks", None)?,
        skips: section("skips", None)?,
        uncompared: section("uncompared", Some(UNCOMPARED))?,
    })
}

fn profile(node: &Node) -> Result<Profile, Fault> {
    let fields = node.fields("a profile (a map with `like`)", &["like", "with", "without"])?;
    let like =
        fields.get("like").ok_or_else(|| node.fault("the profile has no `like`, a release"))?;
    let base = like.spelling("a release")?.parse::<Profile>();
    let mut profile = base.map_err(|why| like.fault(why.to_string()))?.fitted();
    for (key, is_present) in [("with", true), ("without", false)] {
        for item in
            fields.get(key).filter(|list| !list.is_null()).map_or(&[][..], Node::one_or_more)
        {
            let name = item.spelling("a behaviour")?;
            let Some(&behaviour) = Behaviour::ALL.iter().find(|one| one.name() == name) else {
                let hint = suggestion(name, Behaviour::ALL.iter().map(|one| one.name()));
                return Err(item.fault(format!("unknown behaviour `{}`{hint}", brief(name))));
            };
            profile = profile.with(behaviour, is_present);
        }
    }
    Ok(profile)
}

/// Gives each comment to the entry on its line or, if it has a line to itself, to the next entry.
fn with_comments(mut known: Known, text: &str) -> Known {
    let Known { causes, fails, lacks, skips, uncompared, .. } = &mut known;
    let all = [causes, fails, lacks, skips, uncompared].into_iter().flat_map(|it| &mut it.all);
    let mut by_line: HashMap<Line, &mut Entry> = all.map(|entry| (entry.line, entry)).collect();
    let (mut pending, mut loose, mut last) = (Vec::new(), Vec::new(), None);
    for (number, line) in (1..).zip(text.lines()) {
        if line.trim_start().starts_with('#') {
            pending.push(line.trim().to_owned());
            continue;
        } else if by_line.contains_key(&number) {
            last = Some(number);
        } else if line.starts_with(|c: char| !c.is_whitespace()) {
            last = None;
        }
        let entry = last.and_then(|number| by_line.get_mut(&number));
        let is_text = |rest: &str| {
            let rest = rest.trim_end_matches(['"', '\'', ' ']);
            entry.as_ref().is_some_and(|it| {
                it.reason.contains(rest)
                    || it.pattern.contains(rest.split(['"', '\'']).next().unwrap_or(rest))
            })
        };
        let trailing =
            line.match_indices(" #").map(|(at, _)| &line[at + 1..]).find(|rest| !is_text(rest));
        pending.extend(trailing.map(|comment| comment.trim().to_owned()));
        if !line.trim().is_empty() {
            entry.map_or(&mut loose, |entry| &mut entry.comments).append(&mut pending);
        }
    }
    Known { comments: [loose, pending].concat(), ..known }
}

/// If there are `keys`, each entry must match one of them.
fn entries(
    map: &Node,
    section: &str,
    keys: Option<&[&str]>,
    source: &Source,
) -> Result<Entries, Fault> {
    let mut entries = Entries::default();
    // This is what is left when the last entry has been deleted.
    if matches!(&map.value, Value::Scalar(scalar) if scalar.text.is_empty()) {
        return Ok(entries);
    }
    let wanted = match section {
        "causes" => "a map from causes to reasons",
        "lacks" => "a map from commands to reasons",
        _ => "a map from scenarios to reasons",
    };
    for (pattern, key, value) in map.map(wanted)?.iter() {
        let (mut reason, mut scenario) = (Some(value), None);
        if section == "causes" && value.map("a map").is_ok() {
            let fields = value.fields("a cause", &["reason", "scenario"])?;
            reason = fields.get("reason");
            scenario =
                fields.get("scenario").map(|id| id.spelling("a scenario's id")).transpose()?;
        }
        let reason = reason.and_then(|reason| reason.spelling("a reason").ok()).unwrap_or_default();
        let reason = reason.replace(char::is_control, " ");
        if reason.trim().is_empty() {
            return Err(key.fault("every entry needs a reason, as in `strings/setex: why`"));
        }
        // A written entry has its scenario, and the id of a scenario's own cause may hold any text.
        if section == "causes" && pattern.contains('*') && scenario.is_none() {
            return Err(key.fault("an entry accepts one cause; --fail-on accepts whole classes"));
        }
        let (scenario, line) = (scenario.map(str::to_owned), source.line_of(key.place));
        let entry = Entry { scenario, line, ..Entry::new(pattern, reason.trim()) };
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
        self.comments.iter().try_for_each(|comment| writeln!(f, "{comment}"))?;
        writeln!(f, "version: {VERSION}")?;
        if let Some(profile) = self.profile {
            let base = Profile::nearest(profile.release());
            writeln!(f, "profile:\n  like: {base}")?;
            for (key, has) in [("with", true), ("without", false)] {
                let departs =
                    |one: &&Behaviour| profile.has(**one) == has && base.has(**one) != has;
                for (place, one) in Behaviour::ALL.iter().filter(departs).enumerate() {
                    let heading = if place == 0 { format!("  {key}:\n") } else { String::new() };
                    writeln!(f, "{heading}    - {}", one.name())?;
                }
            }
        }
        for (name, entries) in self.sections().into_iter().filter(|(_, it)| !it.all.is_empty()) {
            writeln!(f, "{name}:")?;
            for Entry { pattern, reason, scenario, comments, .. } in entries.iter() {
                comments.iter().try_for_each(|comment| writeln!(f, "  {comment}"))?;
                let (pattern, reason) = (write::scalar(pattern), write::scalar(reason));
                match scenario.as_deref().map(write::scalar) {
                    Some(id) => {
                        writeln!(f, "  {pattern}:\n    reason: {reason}\n    scenario: {id}")?
                    }
                    None => writeln!(f, "  {pattern}: {reason}")?,
                }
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
        let mut known = Known::default().upgraded();
        for (line, pattern, reason) in [(3, "a/[b]: #c", "`x`: \"y\" #z"), (4, "*", "null")] {
            known.skips.push(Entry { line, ..Entry::new(pattern, reason) });
        }
        assert_eq!(Known::read(known.to_string().as_bytes()), Ok(known));
    }

    #[test]
    fn a_file_is_written_again_with_its_profile_reasons_and_comments() {
        let file = "# ours\nversion: 2\nprofile:\n  like: redis-7.4.0\n  without:\n    - expire-options\n\
            causes:\n  # see the tracker\n  a/b:\n    reason: why\n    scenario: c/d\nlacks:\n  DUMP: later";
        let known = Known::read(format!("{file}  # next: June\n").as_bytes()).unwrap();
        assert_eq!(known.to_string(), file.replace("  DUMP", "  # next: June\n  DUMP") + "\n");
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
            (
                "causes:\n  form/*: x\n",
                "2:3: an entry accepts one cause; --fail-on accepts whole classes",
            ),
            ("version: 3\nnew: 1", "1:10: this version of the format needs a newer ttlsim"),
        ] {
            assert_eq!(Known::read(file.as_bytes()).unwrap_err().to_string(), error);
        }
    }
}

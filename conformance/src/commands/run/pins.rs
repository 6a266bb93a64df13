//! What a run finds, set against the file of known differences: what is new, what is gone, and the
//! file that would accept it all.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use ttlsim_engine::Profile;
use ttlsim_sim::judge::Skip;
use ttlsim_sim::judge::lacks::Lacks;
use ttlsim_sim::run::target::Limit;
use ttlsim_sim::scenario::{Line, Scenario};
use ttlsim_sim::suite::known::{Entries, Entry, Known};

use super::result::{CaseResult, Completeness};
use crate::causes::Causes;
use crate::known::File;
use crate::output::terminal::count;

const REFUSED: &str = "the server refuses it";

/// How much of what a file pins the run could have seen.
pub struct Scope<'a> {
    /// On real time, what is decided varies, so the absence of something says nothing.
    pub is_held: bool,
    /// The scenarios that the run was given. There are none for the built-in suite.
    pub paths: &'a [PathBuf],
    /// The ids of those that `--filter`, `--exclude` or `--shard` left out.
    pub left_out: Vec<String>,
}

/// A way in which the server is no longer as the file pins it, other than a new cause.
pub struct Breach {
    pub line: Option<Line>,
    /// A sentence that does not name the file.
    pub text: String,
}

/// What the run has seen that a file can pin.
pub struct Findings<'a> {
    old: &'a Known,
    scope: Scope<'a>,
    /// The entries that the run calls for, with what was seen as their reasons.
    seen: Known,
    /// By id, the causes of each case that was decided.
    decided: HashMap<String, Vec<String>>,
    /// The ids of the cases that ran, and whether another run would decide each in the same way.
    ran: HashMap<String, bool>,
    passed: Vec<&'a Scenario>,
    /// The patterns under `skips` that a case still needs.
    needed: HashSet<&'a str>,
    /// By the pattern of each entry in `seen`, the old entries for the cases that it accounts for.
    inherited: HashMap<String, Vec<Entry>>,
    /// How many cases were left out in a way that the file does not list.
    unlisted: usize,
}

impl Breach {
    pub fn placed_in(&self, file: &Path) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{line}: {}", file.display(), self.text)
    }
}

impl<'a> Findings<'a> {
    pub fn new(old: &'a Known, scope: Scope<'a>) -> Self {
        let (seen, decided, ran, passed, needed, inherited) = Default::default();
        Self { old, scope, seen, decided, ran, passed, needed, inherited, unlisted: 0 }
    }

    pub fn add(&mut self, result: &CaseResult<'a>) {
        let (id, verdict, seen) = (result.case.id(), &result.verdict, &mut self.seen);
        let (fails, skips) = (self.old.fails.find(&id), self.old.skips.find(&id));
        let mut inherit = |pattern: &str, old: Option<&Entry>| {
            let Some(mut old) = old.cloned() else { return };
            // A reason that ttlsim wrote gives way to the one that it writes now.
            if old.reason == result.headline() {
                old.reason.clear();
            }
            self.inherited.entry(pattern.to_owned()).or_default().push(old);
        };
        for cause in result.causes.iter().chain(&result.unconfirmed) {
            let scenario = Some(id.clone());
            seen.causes.add(Entry { scenario, ..Entry::new(&cause.id, &cause.summary) });
            inherit(&cause.id, fails);
        }
        let limit = match &verdict.skipped {
            Some(Skip::Limit(limit)) => Some(limit),
            _ => None,
        };
        let is_by_chance = matches!(limit, Some(Limit::Inconclusive(_) | Limit::Intermittent));
        let mut blind = Vec::from_iter(&verdict.uncompared);
        match limit {
            Some(Limit::Lacks(name)) => {
                seen.lacks.add(Entry::new(name, REFUSED));
                inherit(name, skips.or(fails));
            }
            Some(Limit::Unobserved(spot)) => blind.push(spot),
            Some(limit) if !is_by_chance && skips.is_none() => {
                seen.skips.add(Entry::new(&id, &limit.to_string()));
                inherit(&id, fails);
            }
            _ => {}
        }
        if !blind.is_empty() || limit.is_some_and(|limit| !matches!(limit, Limit::Lacks(_))) {
            self.needed.extend(skips.map(|entry| entry.pattern.as_str()));
        }
        for spot in blind.into_iter().filter(|_| skips.is_none()) {
            seen.uncompared.add(Entry::new(spot.aspect.name(), &spot.why));
        }
        self.unlisted += usize::from(result.completeness == Completeness::Unlisted);
        self.passed.extend(verdict.passed().then_some(&result.case.scenario));
        if verdict.skipped.is_none() {
            let causes = result.causes.iter().map(|cause| cause.id.clone());
            self.decided.insert(id.clone(), causes.collect());
        }
        self.ran.insert(id, !is_by_chance);
    }

    pub fn add_lacks(&mut self, names: impl IntoIterator<Item = String>) {
        for name in names {
            self.seen.lacks.add(Entry::new(&name, REFUSED));
        }
    }

    /// Whether what the run did not see is really not there.
    fn is_conclusive(&self) -> bool {
        self.scope.is_held && self.scope.left_out.is_empty()
    }

    /// Whether the entry's own scenario was decided, and did not show its cause.
    fn has_left(&self, cause: &Entry) -> bool {
        let shown = cause.scenario.as_ref().and_then(|id| self.decided.get(id));
        shown.is_some_and(|causes| !causes.contains(&cause.pattern))
    }

    fn is_gone(&self, cause: &Entry) -> bool {
        self.has_left(cause) && self.seen.causes.find(&cause.pattern).is_none()
    }

    /// Whether the server turns out to have what is listed as lacking.
    fn is_gained(&self, lack: &Entry) -> bool {
        let feature = Lacks::declared(std::slice::from_ref(&lack.pattern));
        self.is_conclusive()
            && self.scope.paths.is_empty()
            && self.seen.lacks.find(&lack.pattern).is_none()
            && self.passed.iter().any(|scenario| feature.first_declared(scenario).is_some())
    }

    /// Whether the run has settled every scenario that an entry is for.
    fn has_settled(&self, entry: &Entry) -> bool {
        let Some((start, _)) = entry.pattern.split_once('*') else {
            return self.ran.get(&entry.pattern) == Some(&true);
        };
        let is_under = |root: &PathBuf| {
            start.is_empty() || Path::new(start).starts_with(root.strip_prefix(".").unwrap_or(root))
        };
        let ran = Vec::from_iter(self.ran.iter().filter(|(id, _)| entry.matches(id)));
        !ran.is_empty()
            && ran.iter().all(|(_, is_settled)| **is_settled)
            && !self.scope.left_out.iter().any(|id| entry.matches(id))
            && (self.scope.paths.is_empty() || self.scope.paths.iter().any(is_under))
    }

    pub fn breaches(&self) -> Vec<Breach> {
        let fixed = self.old.causes.iter().filter(|it| self.is_conclusive() && self.is_gone(it));
        let mut all = Vec::from_iter(fixed.map(|Entry { pattern, line, .. }| Breach {
            line: Some(*line),
            text: format!("`{pattern}` no longer shows: remove it, or pass --update-known"),
        }));
        let lost = self.seen.lacks.iter().map(|entry| entry.pattern.as_str());
        let lost = BTreeSet::from_iter(lost.filter(|name| self.old.lacks.find(name).is_none()));
        let mut unlisted = |what: String| {
            let text =
                format!("{what}, which is not listed; if that is meant, pass --update-known");
            all.push(Breach { line: None, text });
        };
        if self.old.pins_skips() && !lost.is_empty() {
            unlisted(format!("the server lacks {}", Vec::from_iter(lost).join(", ")));
        }
        if self.unlisted > 0 {
            unlisted(format!("something was left out of {}", count(self.unlisted, "scenario")));
        }
        all
    }

    /// Notes on the entries that may no longer be needed, where that does not fail the run.
    pub fn notes(&self, file: &File) -> Vec<String> {
        let gone = self.old.causes.iter().filter(|it| !self.is_conclusive() && self.is_gone(it));
        let gone = gone.map(|entry| (entry, "did not show in this run; remove it if it is fixed"));
        let gained = self.old.lacks.iter().filter(|entry| self.is_gained(entry));
        let gained = gained.map(|entry| (entry, "works now; --update-known removes it"));
        let note = |(Entry { pattern, line, .. }, what): (&Entry, _)| {
            format!("{}:{line}: `{pattern}` {what}", file.path.display())
        };
        gone.chain(gained).map(note).collect()
    }

    /// The old file, less what the run has shown to be gone, with all that is new.
    pub fn pinned(&self, profile: Option<Profile>, causes: &Causes) -> Known {
        let (mut known, seen) = (self.old.clone().upgraded(), &self.seen);
        known.profile = profile.or(known.profile);
        known.fails.retain(|entry| !self.has_settled(entry));
        known.causes.retain(|entry| !(self.is_conclusive() && self.is_gone(entry)));
        known.lacks.retain(|entry| !self.is_gained(entry));
        known.skips.retain(|entry| {
            !self.scope.is_held || !self.has_settled(entry) || self.needed.contains(&*entry.pattern)
        });
        if self.is_conclusive() && self.scope.paths.is_empty() && self.needed.is_empty() {
            known
                .uncompared
                .retain(|old| seen.uncompared.iter().any(|it| old.matches(&it.pattern)));
        }
        let by_gravity =
            causes.sorted().into_iter().filter_map(|it| seen.causes.find(&it.cause.id));
        let unconfirmed = seen.causes.iter().filter(|entry| !causes.has(&entry.pattern));
        for new in by_gravity.chain(unconfirmed) {
            self.merge(new, &mut known.causes);
            if let Some(entry) = known.causes.get_mut(&new.pattern)
                && (entry.scenario.is_none() || self.has_left(entry))
            {
                entry.scenario = new.scenario.clone();
            }
        }
        let mut lacks = Vec::from_iter(seen.lacks.iter());
        lacks.sort_by_key(|entry| &entry.pattern);
        lacks.into_iter().for_each(|new| self.merge(new, &mut known.lacks));
        seen.skips.iter().for_each(|new| self.merge(new, &mut known.skips));
        seen.uncompared.iter().for_each(|new| self.merge(new, &mut known.uncompared));
        known
    }

    /// Adds an entry if it is needed, with the reasons and comments of the entries that it replaces.
    fn merge(&self, new: &Entry, section: &mut Entries) {
        section.add(new.clone());
        let Some(entry) = section.get_mut(&new.pattern) else { return };
        for old in self.inherited.get(&new.pattern).into_iter().flatten() {
            if entry.reason == new.reason && !old.reason.is_empty() {
                entry.reason.clear();
            }
            entry.inherit(old);
        }
    }
}

//! What a run finds, set against the file of known differences: what is new, what is gone, and the
//! file that would accept it all.

use std::collections::{BTreeSet, HashMap};

use ttlsim_engine::Profile;
use ttlsim_sim::judge::Skip;
use ttlsim_sim::run::target::Limit;
use ttlsim_sim::suite::known::{Entry, Known};

use super::result::CaseResult;
use crate::causes::Causes;
use crate::known::File;

const REFUSED: &str = "the server refuses it";

/// What the run has seen that a file can pin.
#[derive(Default)]
pub struct Findings {
    /// The entries that the run calls for, with what was seen as their reasons.
    seen: Known,
    /// By id, whether each case that ran was decided.
    decided: HashMap<String, bool>,
    /// For each cause, the reasons that a file of version 1 gave for its cases.
    inherited: HashMap<String, Vec<Entry>>,
}

/// How much of what a file pins the run could have seen.
#[derive(Clone, Copy)]
pub struct Scope {
    /// On real time, what is decided varies, so the absence of something says nothing.
    pub is_held: bool,
    pub is_whole_suite: bool,
}

impl Findings {
    pub fn add(&mut self, result: &CaseResult, old: &Known) {
        let (id, verdict, seen) = (result.case.id(), &result.verdict, &mut self.seen);
        for cause in &result.causes {
            let scenario = Some(id.clone());
            seen.causes.add(Entry { scenario, ..Entry::new(&cause.id, &cause.summary) });
            let inherited = old.fails.find(&id).filter(|entry| entry.reason != result.headline());
            self.inherited.entry(cause.id.clone()).or_default().extend(inherited.cloned());
        }
        match &verdict.skipped {
            Some(Skip::Limit(Limit::Inconclusive(_) | Limit::Intermittent)) => {}
            Some(Skip::Limit(limit @ Limit::Lacks(name))) => {
                let own = old.skips.find(&id).filter(|entry| entry.reason != limit.to_string());
                let own = own.cloned().unwrap_or(Entry::new(name, REFUSED));
                seen.lacks.add(Entry { pattern: name.clone(), ..own })
            }
            Some(Skip::Limit(Limit::Unobserved(spot))) => {
                seen.uncompared.add(Entry::new(spot.aspect.name(), &spot.why))
            }
            Some(Skip::Limit(limit)) => {
                let reason =
                    old.skips.find(&id).map_or(limit.to_string(), |old| old.reason.clone());
                seen.skips.add(Entry::new(&id, &reason))
            }
            _ => {}
        }
        for spot in &verdict.uncompared {
            self.seen.uncompared.add(Entry::new(spot.aspect.name(), &spot.why));
        }
        self.decided.insert(id, verdict.skipped.is_none());
    }

    pub fn add_lacks(&mut self, names: impl IntoIterator<Item = String>) {
        for name in names {
            self.seen.lacks.add(Entry::new(&name, REFUSED));
        }
    }

    fn is_fixed(&self, entry: &Entry, causes: &Causes, scope: Scope) -> bool {
        let is_decided = |id| self.decided.get(id) == Some(&true);
        scope.is_held
            && !causes.has(&entry.pattern)
            && entry.scenario.as_ref().is_some_and(is_decided)
    }

    /// Each way in which the server is no longer as the file pins it, other than a new cause.
    pub fn breaches(&self, file: &File, causes: &Causes, scope: Scope) -> Vec<String> {
        let (known, path) = (&file.known, file.path.display());
        let fixed = known.causes.iter().filter(|entry| self.is_fixed(entry, causes, scope));
        let mut all = Vec::from_iter(fixed.map(|Entry { pattern, line, .. }| {
            format!("{path}:{line}: `{pattern}` no longer shows: remove it, or pass --update-known")
        }));
        let lost = self.seen.lacks.iter().map(|entry| entry.pattern.as_str());
        let lost = BTreeSet::from_iter(lost.filter(|name| known.lacks.find(name).is_none()));
        if known.pins_skips() && !lost.is_empty() {
            let names = Vec::from_iter(lost).join(", ");
            all.push(format!("the server lacks {names}, which {path} does not list"));
        }
        all
    }

    /// The old file, less what the run has shown to be gone, with all that is new.
    pub fn pinned(
        &self,
        old: &Known,
        profile: Option<Profile>,
        causes: &Causes,
        scope: Scope,
    ) -> Known {
        let (mut known, seen) = (old.clone().upgraded(), &self.seen);
        let has_run = |entry: &Entry| match entry.pattern.contains('*') {
            true => self.decided.keys().any(|id| entry.matches(id)),
            false => self.decided.contains_key(&entry.pattern),
        };
        let is_complete = scope.is_held && scope.is_whole_suite;
        known.profile = profile.or(old.profile);
        known.fails.retain(|entry| !has_run(entry));
        known.causes.retain(|entry| !self.is_fixed(entry, causes, scope));
        known.skips.retain(|entry| {
            !scope.is_held
                || !has_run(entry)
                || seen.skips.iter().any(|one| entry.matches(&one.pattern))
        });
        for (old, new) in
            [(&mut known.lacks, &seen.lacks), (&mut known.uncompared, &seen.uncompared)]
        {
            old.retain(|entry| !is_complete || new.iter().any(|one| entry.matches(&one.pattern)));
        }
        let mut new_causes = Vec::from_iter(seen.causes.iter().cloned());
        new_causes.sort_by_key(|entry| {
            causes.sorted().iter().position(|one| one.cause.id == entry.pattern)
        });
        for mut entry in new_causes {
            let inherited = &self.inherited[&entry.pattern];
            let reasons = BTreeSet::from_iter(inherited.iter().map(|old| old.reason.as_str()));
            if !reasons.is_empty() {
                entry.reason = Vec::from_iter(reasons).join("; ");
                let comments = BTreeSet::from_iter(inherited.iter().map(|old| &old.comments));
                entry.comments = comments.into_iter().flatten().cloned().collect();
            }
            known.causes.add(entry);
        }
        seen.lacks.iter().for_each(|entry| known.lacks.add(entry.clone()));
        seen.skips.iter().for_each(|entry| known.skips.add(entry.clone()));
        seen.uncompared.iter().for_each(|entry| known.uncompared.add(entry.clone()));
        known
    }
}

//! What a server that is no release can lack without refusing anything: a field of `INFO`, counts of
//! keys that are up to date, and eviction.

use ttlsim_engine::{Bytes, Db, ExpiryInfo, InfoField, Node, Profile, Reply};

use super::{Feature, Lacks, Run};
use crate::scenario::expect::Expect;
use crate::scenario::{Scenario, Step};

impl Lacks {
    /// `own` is the engine's reply to the step.
    pub(super) fn of_inspection(
        &self,
        scenario: &Scenario,
        at: usize,
        [reply, own]: [Option<&Reply>; 2],
        run: Run,
    ) -> Option<String> {
        let step = &scenario.steps[at];
        let mut is_limited =
            at == 0 && scenario.setup.config.iter().any(|(name, value)| limits(name, value));
        let mut feature = None;
        match (step.action.call().map(|call| &call.args[..]), reply) {
            (Some([config, set, name, value]), _) if config.is("CONFIG") && set.is("SET") => {
                is_limited |= limits(&name.to_string(), &value.to_string());
            }
            (Some(args), Some(Reply::Bulk(text) | Reply::Status(text)))
                if args[0].is("INFO") && !text.is("QUEUED") && ExpiryInfo::covers(args) =>
            {
                let own = if let Some(Reply::Bulk(own)) = own { &own[..] } else { &[] };
                let [real, own] = [&text[..], own].map(ExpiryInfo::parse);
                if let Some(name) = missing_field(step, &real, &own) {
                    return Some(format!("{name} in INFO"));
                }
                feature = real.keyspace.or(own.keyspace).map(|_| Feature::KeyCounts);
            }
            _ => {}
        }
        let mut features = is_limited.then_some(Feature::Eviction).into_iter().chain(feature);
        features.find(|one| self.lacks(one, &Reply::Nil, run)).map(|one| one.name())
    }
}

fn limits(name: &str, value: &str) -> bool {
    let mut node = Node::new(Profile::default(), 0);
    node.configure(name, value).is_ok() && node.has_memory_limit()
}

/// A field that the server does not have, and that the step checks or that has something to tell.
/// A missing line for a whole database is a difference.
fn missing_field(step: &Step, real: &ExpiryInfo, own: &ExpiryInfo) -> Option<&'static str> {
    let checked = match step.checks.as_ref().and_then(|checks| checks.reply.as_ref()) {
        Some(Expect::Field(name, _)) => name.split(|&byte| byte == b'.').next_back(),
        _ => None,
    };
    let is_missing = |&&InfoField { db, name, ref value }: &&InfoField| {
        let is_checked = checked == Some(name.as_bytes());
        let matters = !value.is("0") || name == "expired_keys" || is_checked;
        // A server that keeps no average gives 0 or -1 for it.
        let is_blank = |seen: &Bytes| {
            name == "avg_ttl" && is_checked && seen != value && (seen.is("0") || seen.is("-1"))
        };
        matters
            && real.get(db, name).is_none_or(is_blank)
            && (db.is_none() || real.get(db, "keys").is_some())
    };
    own.fields().find(is_missing).map(|field| field.name)
}

/// Whether a reply to `INFO keyspace` counts one key.
pub fn counts_one_key(reply: &Reply) -> bool {
    matches!(reply, Reply::Bulk(text)
        if ExpiryInfo::parse(text).get(Some(Db(0)), "keys").is_some_and(|count| count.is("1")))
}

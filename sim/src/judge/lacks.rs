//! Finding what a server lacks, however it words the refusal.
//!
//! Nothing is probed until a step gets an error, or an `OK`, that the engine does not give. The
//! command's simplest valid call is then tried on the server, and after it the simplest call with each
//! of the step's options. If one of those is refused too, the server lacks it, and the scenario stops
//! there. A refusal of anything more particular is a difference like any other.

mod inspection;

use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock};

use ttlsim_engine::commands::{self, Arg, Command, Flags, string_payload};
use ttlsim_engine::script::sha1_hex;
use ttlsim_engine::{Behaviour, Bytes, Profile, Reply};

use crate::model;
use crate::run::runner;
use crate::run::target::{Limit, Target, TargetError};
use crate::run::transcript::Transcript;
use crate::scenario::action::{Action, Call, NodeId};
use crate::scenario::transaction::{self, Sent};
use crate::scenario::wrapper::unwrapped;
use crate::scenario::{Persistence, Scenario, Setup, Step, read};

/// How servers say that they have no such command. The last is the served engine's wording.
const WORDINGS: [&str; 6] = [
    "unknown command",
    "unknown subcommand",
    "unknown or unsupported command",
    "command is not available",
    "unsupported operation",
    "the engine does not model",
];

const NONSENSE: &str = "NOSUCHCOMMAND";
pub const SECOND_DATABASE: &str = "a second database";

/// The ways to store something under the key `a`, for a command that needs it there, and to load the
/// script or function that a command calls.
const SET_UPS: [&str; 11] = [
    "SET a 1",
    "HSET a f 1",
    "RPUSH a 1",
    "SADD a 1",
    "ZADD a 1 1",
    "XADD a 1 f 1",
    "XGROUP CREATE a g 0 MKSTREAM",
    "PING",
    r#"SCRIPT LOAD "return 1""#,
    r##"FUNCTION LOAD REPLACE "#!lua name=f\nredis.register_function('f', function() return 1 end)""##,
    r##"FUNCTION LOAD REPLACE "#!lua name=f\nredis.register_function{function_name='f', callback=function() return 1 end, flags={'no-writes'}}""##,
];

/// Runs a scenario on the server.
pub type Run<'r> = &'r mut dyn FnMut(&Scenario) -> Transcript;

/// What one server has been found to lack. The workers of a run share it.
#[derive(Debug, Default)]
pub struct Lacks {
    declared: Vec<String>,
    /// The features that are no longer sent, because probing had found them lacking by some point.
    withheld: OnceLock<Vec<String>>,
    /// By name, such as `DUMP` or `SET IFEQ`, whether each feature that was probed is lacking.
    known: Mutex<BTreeMap<String, bool>>,
    /// The reply to a command that no server has, if that could be sent.
    to_nonsense: OnceLock<Option<Reply>>,
}

/// Whether an error is worded as that for a command which the server does not have.
pub fn is_unknown_command(error: &[u8]) -> bool {
    let error = String::from_utf8_lossy(error).to_lowercase();
    WORDINGS.iter().any(|wording| error.trim_start_matches("err ").starts_with(wording))
}

/// An error about the stored data shows that the server has understood the call.
fn is_refusal(reply: &Reply) -> bool {
    let is_about_data = |error: &[u8]| {
        error.split(|&byte| byte == b' ').any(|word| word == b"WRONGTYPE" || word == b"BUSYKEY")
    };
    matches!(reply, Reply::Error(error) if !is_about_data(error))
}

impl Lacks {
    /// With features that the user says are lacking. They are never sent.
    pub fn declared(names: &[String]) -> Self {
        Self { declared: names.iter().map(|name| name.to_uppercase()).collect(), ..Self::default() }
    }

    fn known(&self, name: &str) -> Option<bool> {
        self.known.lock().expect("no probe runs under the lock").get(name).copied()
    }

    /// The features that probing has found lacking so far.
    pub fn found(&self) -> Vec<String> {
        let known = self.known.lock().expect("no probe runs under the lock");
        known.iter().filter(|(_, lacks)| **lacks).map(|(name, _)| name.clone()).collect()
    }

    /// Probes every feature that is due under the profile, without waiting for a step to need it.
    /// Commands that change the server rather than its data are left until then.
    pub fn probe_all(&self, profile: Profile, run: Run) {
        let is_wanted = |feature: &Feature| {
            let names = [feature.name(), feature.command().map_or("", |it| it.name).to_owned()];
            !names.iter().any(|name| self.declared.contains(name))
                && !feature.command().is_some_and(|command| command.is(Flags::ADMIN))
                && (profile.is_fitted() || !feature.is_missing_from(profile))
        };
        let features =
            Vec::from_iter(all_features().chain([Feature::SecondDatabase]).filter(is_wanted));
        // Starting a run is dear, so one run clears all the features that get the engine's own reply.
        let (mut all, mut replies) = (scenario_of([]), Vec::new());
        let leaves_state = Flags::TRANSACTION | Flags::DATABASES | Flags::SCRIPT;
        for feature in
            features.iter().filter(|one| one.command().is_some_and(|it| !it.is(leaves_state)))
        {
            let Some((probe, own)) = feature.probe() else { continue };
            all.steps.extend(probe.steps);
            replies.push((feature.name(), all.steps.len() - 1, own));
            all.steps.extend(scenario_of([["DEL", "a", "b", "c"].map(Bytes::from).to_vec()]).steps);
        }
        let real = run(&all).entries;
        replies.retain(|(_, at, own)| {
            real.get(*at).is_some_and(|it| it.seen.reply.as_ref() == Some(own))
        });
        for feature in features.iter().filter(|one| replies.iter().all(|it| it.0 != one.name())) {
            if feature.command().is_none_or(|command| self.known(command.name) != Some(true)) {
                self.lacks(feature, &Reply::Nil, run);
            }
        }
    }

    /// Treats what has been found lacking so far as declared. The caller has no scenario under way, so
    /// that no verdict depends on which of two came first.
    pub fn withhold_found(&self) {
        self.withheld.get_or_init(|| self.found().iter().map(|it| it.to_uppercase()).collect());
    }

    /// The first step that needs a feature which the user has declared lacking.
    pub fn first_declared(&self, scenario: &Scenario) -> Option<(usize, Limit)> {
        let lacking =
            Vec::from_iter(self.declared.iter().chain(self.withheld.get().into_iter().flatten()));
        let steps = scenario.steps.iter().enumerate().filter(|_| !lacking.is_empty());
        steps.into_iter().find_map(|(at, step)| {
            let mut names = features(step.action.call()?).into_iter().map(|feature| feature.name());
            Some((at, Limit::Lacks(names.find(|name| lacking.contains(&&name.to_uppercase()))?)))
        })
    }

    /// Runs a scenario up to its [first declared](Self::first_declared) lack.
    pub fn run_declared(&self, scenario: &Scenario, server: &mut dyn Target) -> Transcript {
        let Some((steps, limit)) = self.first_declared(scenario) else {
            return runner::run(scenario, server);
        };
        let steps = model::steps_before_waits(scenario, server.profile(NodeId::PRIMARY), steps);
        let Transcript { mut entries, halt } = runner::run(&scenario.up_to(steps), server);
        // The last step also has the pushes that the rest of the scenario would have received.
        entries.pop_if(|last| halt.is_none() && !last.seen.pushes.is_empty());
        Transcript { entries, halt: halt.or(Some(limit.into())) }
    }

    /// Ends the transcript at the first step that needs what the server lacks. `expected` is the
    /// engine's under `profile`, and may be shorter. A crash or a hang is left as it is.
    pub fn cut(
        &self,
        scenario: &Scenario,
        profile: Profile,
        expected: &Transcript,
        real: &mut Transcript,
        run: Run,
    ) {
        if !matches!(real.halt, None | Some(TargetError::Unsupported(_))) {
            return;
        }
        let steps = transaction::answered(&scenario.steps).zip(&real.entries).enumerate();
        for (at, (sent, entry)) in steps {
            let own = expected.entries.get(at).and_then(|entry| entry.seen.reply.as_ref());
            let replies = [entry.seen.reply.as_ref(), own];
            if profile.is_fitted()
                && let Some(name) = self.of_inspection(scenario, at, replies, run)
            {
                real.entries.truncate(model::steps_before_waits(scenario, profile, at));
                real.halt = Some(Limit::Lacks(name).into());
                return;
            }
            let Some(reply) = &entry.seen.reply else { continue };
            let own_command =
                scenario.steps[at].action.call().and_then(|it| scenario.own_command(it));
            let is_suspect = matches!(reply, Reply::Error(_)) || *reply == Reply::ok();
            let mut lack = match own_command {
                Some(name) => {
                    (is_suspect && self.is_like_nonsense(reply, run)).then(|| name.clone())
                }
                None => self.of_step(profile, &scenario.steps[at], reply, own, run),
            };
            if let (None, Sent::Exec(queued), Reply::Array(replies)) = (&lack, sent, reply) {
                let own = |place| match own {
                    Some(Reply::Array(own)) => own.get(place),
                    _ => None,
                };
                let mut pairs = queued.iter().zip(replies).enumerate();
                lack = pairs.find_map(|(place, (step, reply))| {
                    self.of_step(profile, step, reply, own(place), run)
                });
            }
            if let Some(name) = lack {
                real.entries.truncate(model::steps_before_waits(scenario, profile, at));
                real.halt = Some(Limit::Lacks(name).into());
                return;
            }
        }
    }

    fn of_step(
        &self,
        profile: Profile,
        step: &Step,
        reply: &Reply,
        own: Option<&Reply>,
        run: Run,
    ) -> Option<String> {
        let call = step.action.call()?;
        let is_suspect =
            own != Some(reply) && (matches!(reply, Reply::Error(_)) || *reply == Reply::ok());
        let mut features =
            if is_suspect || may_name_a_database(call) { features(call) } else { Vec::new() };
        // A server can say `OK` to `SELECT` and have one database all the same.
        features.retain(|feature| is_suspect || matches!(feature, Feature::SecondDatabase));
        // It is no lack to refuse what the server's own release refuses.
        let is_due = |feature: &Feature| profile.is_fitted() || !feature.is_missing_from(profile);
        let lacking =
            features.into_iter().find(|one| self.lacks(one, reply, run) && is_due(one))?;
        Some(lacking.name())
    }

    /// `reply` is what the step that needs the feature got.
    fn lacks(&self, feature: &Feature, reply: &Reply, run: Run) -> bool {
        let name = feature.name();
        if let Some(lacks) = self.known(&name) {
            return lacks;
        }
        let probed = feature.probe().and_then(|(probe, own)| {
            let real = run(&probe);
            let last = real.entries.get(probe.steps.len() - 1)?.seen.reply.clone()?;
            Some(match feature {
                Feature::SecondDatabase | Feature::Eviction => last != own,
                Feature::KeyCounts => !inspection::counts_one_key(&last),
                _ => {
                    is_refusal(&last)
                        || (last == Reply::ok() && last != own && self.says_ok_to_anything(run))
                }
            })
        });
        match (probed, feature) {
            (Some(lacks), _) => {
                self.known.lock().expect("no probe runs under the lock").insert(name, lacks);
                lacks
            }
            (None, Feature::Setting([name, _])) => is_refusal(reply) && !has_setting(name, run),
            (None, Feature::Command(_)) => self.is_like_nonsense(reply, run),
            (None, _) => false,
        }
    }

    fn to_nonsense(&self, run: Run) -> Option<&Reply> {
        let ask = || run(&scenario_of([vec![NONSENSE.into()]])).entries.pop()?.seen.reply;
        self.to_nonsense.get_or_init(ask).as_ref()
    }

    fn says_ok_to_anything(&self, run: Run) -> bool {
        self.to_nonsense(run) == Some(&Reply::ok())
    }

    /// For a command that cannot be probed: whether the reply is that for one that does not exist.
    fn is_like_nonsense(&self, reply: &Reply, run: Run) -> bool {
        let Reply::Error(error) = reply else { return self.says_ok_to_anything(run) };
        is_unknown_command(error) || {
            let Some(Reply::Error(sample)) = self.to_nonsense(run) else { return false };
            let [sample, error] =
                [sample, error].map(|text| String::from_utf8_lossy(text).to_uppercase());
            // An error that does not name the command may be the server's answer to any mistake.
            sample
                .split_once(NONSENSE)
                .is_some_and(|(start, _)| start.len() > "ERR '".len() && error.starts_with(start))
        }
    }
}

/// For a setting that the engine does not model.
fn has_setting(name: &Bytes, run: Run) -> bool {
    let mut asked = run(&scenario_of([vec!["CONFIG".into(), "GET".into(), name.clone()]]));
    asked.entries.pop().and_then(|entry| entry.seen.reply) != Some(Reply::Array(Vec::new()))
}

enum Feature {
    Command(&'static Command),
    Option(&'static Command, &'static str),
    SecondDatabase,
    /// The count that a pop may be given.
    Count(&'static Command),
    /// A setting that `CONFIG SET` changes, and a value for it.
    Setting([Bytes; 2]),
    KeyCounts,
    Eviction,
}

fn may_name_a_database(call: &Call) -> bool {
    let name = &unwrapped(&call.args)[0];
    commands::is(name, Flags::DATABASES) || name.is("COPY")
}

/// What a call needs of a server, the most basic first.
fn features(call: &Call) -> Vec<Feature> {
    let Some(command) = commands::find_real(&call.args[0]) else { return Vec::new() };
    let inner = unwrapped(&call.args);
    if inner.len() < call.args.len() {
        let inner = features(&Call { args: inner.to_vec(), ..call.clone() });
        return [Feature::Command(command)].into_iter().chain(inner).collect();
    }
    let roles = command.roles(&call.args);
    let options = roles.iter().filter_map(|role| match role {
        Some(Arg::Token(token)) => Some(Feature::Option(command, token)),
        Some(Arg::Count) if command.name.ends_with("POP") => Some(Feature::Count(command)),
        _ => None,
    });
    let database = needs_second_database(&call.args).then_some(Feature::SecondDatabase);
    if let [config, set, name, value] = &call.args[..]
        && config.is("CONFIG")
        && set.is("SET")
    {
        return vec![Feature::Command(command), Feature::Setting([name.clone(), value.clone()])];
    }
    // A server may have any one subcommand of these without the others.
    let whole =
        !(["CLIENT", "OBJECT"].contains(&command.name) && matches!(roles.get(1), Some(Some(_))));
    let whole = whole.then_some(Feature::Command(command));
    database.into_iter().chain(whole).chain(options).collect()
}

/// Every modelled command, each followed by its options.
fn all_features() -> impl Iterator<Item = Feature> {
    fn tokens(syntax: &'static [Arg]) -> Vec<&'static str> {
        let inner = |arg: &Arg| match *arg {
            Arg::Token(token) => vec![token],
            Arg::Seq(all)
            | Arg::Optional(all)
            | Arg::OneOf(all)
            | Arg::Options(all)
            | Arg::Repeat(all)
            | Arg::Columns(all)
            | Arg::Counted(all) => tokens(all),
            _ => Vec::new(),
        };
        syntax.iter().flat_map(inner).collect()
    }
    commands::all().iter().flat_map(|command| {
        let options =
            tokens(command.syntax).into_iter().map(move |token| Feature::Option(command, token));
        [Feature::Command(command)].into_iter().chain(options)
    })
}

/// Whether a call names a database other than the first.
pub fn needs_second_database(call: &[Bytes]) -> bool {
    let roles =
        commands::find_real(&call[0]).map(|command| command.roles(call)).unwrap_or_default();
    roles.iter().zip(call).any(|(role, word)| *role == Some(Arg::Db) && !word.is("0"))
}

/// The first feature that a call needs and a profile does not have, as in `EXPIRE NX`.
pub fn missing_from(profile: Profile, call: &Call) -> Option<String> {
    features(call).into_iter().find(|one| one.is_missing_from(profile)).map(|one| one.name())
}

fn scenario_of(calls: impl IntoIterator<Item = Vec<Bytes>>) -> Scenario {
    let step = |args| {
        Action::Call(Call {
            node: Default::default(),
            client: Default::default(),
            args,
            takes: None,
        })
        .into()
    };
    Scenario {
        errors_allowed: true,
        steps: calls.into_iter().map(step).collect(),
        ..Scenario::default()
    }
}

impl Feature {
    fn is_missing_from(&self, profile: Profile) -> bool {
        self.probe().is_some_and(|(probe, _)| {
            let Transcript { mut entries, halt } =
                model::predict(&probe, &profile.into()).transcript;
            // The engine may leave the wording of a release's refusal unmodelled.
            halt.is_some()
                || matches!(entries.pop().and_then(|it| it.seen.reply), Some(Reply::Error(_)))
        })
    }

    fn command(&self) -> Option<&'static Command> {
        match *self {
            Self::Command(command) | Self::Option(command, _) => Some(command),
            _ => None,
        }
    }

    fn name(&self) -> String {
        match self {
            Self::Command(command) => command.name.to_owned(),
            Self::Option(command, option) => format!("{} {option}", command.name),
            Self::SecondDatabase => SECOND_DATABASE.to_owned(),
            Self::KeyCounts => "an INFO keyspace that is up to date".to_owned(),
            Self::Eviction => "eviction".to_owned(),
            Self::Count(command) => format!("{} with a count", command.name),
            Self::Setting([name, _]) => format!("the setting {}", name.to_string().to_lowercase()),
        }
    }

    /// A scenario whose last step is a valid use of the feature, and the engine's reply to that.
    fn probe(&self) -> Option<(Scenario, Reply)> {
        let words = |line: &str| read::words(line).expect("the line is valid");
        let (command, option) = match *self {
            Self::SecondDatabase => {
                return Some((
                    scenario_of(["SET a 1", "SELECT 1", "EXISTS a"].map(words)),
                    Reply::Int(0),
                ));
            }
            Self::KeyCounts => {
                let steps = ["SET a 1", "INFO keyspace"].map(words);
                return with_valid_reply(scenario_of(steps), Profile::default());
            }
            Self::Eviction => {
                let steps = [
                    "SET a 1",
                    "CONFIG SET maxmemory-policy allkeys-random",
                    "CONFIG SET maxmemory 1",
                    "EXISTS a",
                ];
                return with_valid_reply(scenario_of(steps.map(words)), Profile::default());
            }
            Self::Count(command) => {
                let steps = [words("RPUSH a 1"), words(&format!("{} a 1", command.name))];
                return with_valid_reply(scenario_of(steps), Profile::default());
            }
            Self::Setting(ref setting) => {
                return with_valid_reply(
                    scenario_of([[&words("CONFIG SET")[..], setting].concat()]),
                    Profile::default(),
                );
            }
            Self::Command(command) if command.name == "CONFIG" => {
                return with_valid_reply(scenario_of([words("CONFIG GET hz")]), Profile::default());
            }
            Self::Command(command) => (command, None),
            Self::Option(command, option) => (command, Some(option)),
        };
        let mut keys = ["a", "b", "c"].into_iter().cycle();
        let soon = Setup::default().clock.0 / 1000 + 100;
        // Each word is an ordinary one, since a server that refuses an odd one does not lack the command.
        let mut call = command.simplest(option, |role| match role {
            Arg::Key => keys.next().unwrap_or_default().into(),
            Arg::Field => "f".into(),
            Arg::Seconds => 100.into(),
            Arg::Millis => 100_000.into(),
            Arg::UnixSeconds => soon.into(),
            Arg::UnixMillis => (soon * 1000).into(),
            Arg::LexBound => "[a".into(),
            Arg::Group => "g".into(),
            Arg::Consumer => "c".into(),
            Arg::Index if command.name == "LPOS" => 1.into(),
            Arg::Index | Arg::Cursor | Arg::Offset | Arg::Timeout | Arg::TimeoutMillis => 0.into(),
            Arg::Db if command.name == "SELECT" => 0.into(),
            Arg::Payload => string_payload(b"1", 9),
            Arg::Digest => "0123456789abcdef".into(),
            Arg::Source => "return 1".into(),
            Arg::Sha => sha1_hex(b"return 1")[..].into(),
            Arg::Library => "#!lua name=g\nredis.register_function('g', function() end)".into(),
            Arg::Function => "f".into(),
            _ => 1.into(),
        });
        // These compare the first source with the others.
        if command.name == "BITOP" && matches!(option, Some("DIFF" | "DIFF1" | "ANDOR")) {
            call.push("c".into());
        }
        // No one release has every option.
        let profiles = [
            Profile::default(),
            Profile::default()
                .with(Behaviour::HsetexKeyConditions, true)
                .with(Behaviour::FieldsComeLast, true),
        ];
        let tries =
            profiles.iter().flat_map(|profile| SET_UPS.map(|set_up| (profile.fitted(), set_up)));
        tries.into_iter().find_map(|(profile, set_up)| {
            let mut probe = scenario_of([words(set_up), call.clone()]);
            if option == Some("LOADAOF") {
                probe.setup.persistence = Persistence::Aof;
            }
            with_valid_reply(probe, profile)
        })
    }
}

/// The probe with the engine's reply to its last step, unless that is an error.
fn with_valid_reply(probe: Scenario, profile: Profile) -> Option<(Scenario, Reply)> {
    let run = model::predict(&probe, &profile.into()).transcript;
    let reply = run.entries.get(probe.steps.len() - 1)?.seen.reply.clone()?;
    (!matches!(reply, Reply::Error(_))).then_some((probe, reply))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pop_that_takes_no_count_is_a_lack() {
        let mut server =
            model::simulated::Simulated::new(Profile::default()).hooked(|engine, action| {
                let mut seen = engine.act(action)?;
                if action.call().is_some_and(|call| call.args[0].is("LPOP") && call.args.len() > 2)
                {
                    seen.reply = Some(Reply::error("ERR too many arguments"));
                }
                Ok(seen)
            });
        let scenario = read::scenarios(b"steps: [RPUSH k a b, LPOP k 2]").unwrap().remove(0);
        let case = crate::suite::Case { scenario, ..Default::default() };
        let verdict = crate::judge::Judge::default().on_server(&case, &mut server);
        assert_eq!(verdict.skipped.unwrap().to_string(), "the server lacks LPOP with a count");
    }

    #[test]
    fn only_these_modelled_features_cannot_be_probed() {
        let unprobed: Vec<_> =
            all_features().filter(|one| one.probe().is_none()).map(|one| one.name()).collect();
        assert_eq!(
            unprobed,
            [
                "INCREX ENX",
                "MIGRATE",
                "MIGRATE COPY",
                "MIGRATE REPLACE",
                "MIGRATE KEYS",
                "XREAD BLOCK",
                "EXEC",
                "DISCARD"
            ]
        );
    }
}

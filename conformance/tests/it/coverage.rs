//! The command table has every command of the real servers, and the suite has every write command.
//!
//! The list comes from the servers themselves, so a release with a new command fails here until a
//! case says what that command does to a timeout.
#![cfg(target_os = "linux")]

use std::collections::BTreeSet;

use ttlsim_engine::{Bytes, Reply, commands};
use ttlsim_sim::run::runner;
use ttlsim_sim::run::target::Target;
use ttlsim_sim::scenario::action::{Action, Call, NodeId};
use ttlsim_sim::scenario::expect::{Expect, items, scalar_text};
use ttlsim_sim::scenario::{Scenario, Step};
use ttlsim_sim::suite;

use crate::servers::deployment;
use crate::support::RELEASES;

/// The commands that have no case, and why.
const EXCEPTIONS: &[(&str, &str)] = &[
    ("pfdebug", "it is internal to the server's own tests"),
    ("restore-asking", "it is RESTORE as cluster nodes send it to each other"),
];

#[test]
fn the_command_table_gives_each_release_the_commands_that_it_lists() {
    let differences = RELEASES.iter().flat_map(|release| {
        let table =
            reply_after(&mut deployment(release), &Scenario::default(), &["COMMAND".into()]);
        let name = |row| lower_case(&scalar_text(items(row).unwrap()[0]).unwrap());
        let listed: BTreeSet<_> = items(&table).unwrap().into_iter().map(name).collect();
        let rows = commands::real().iter().filter(|row| row.exists_in(release.parse().unwrap()));
        let ours = rows.map(|row| row.name.to_lowercase()).collect();
        (&listed ^ &ours).into_iter().map(move |name| format!("{release}: {name}"))
    });
    // Redis 6.2 lists two words that only make it drop an HTTP client, and has QUIT without listing it.
    let expected = ["host:", "post", "quit"].map(|name| format!("redis-6.2.6: {name}"));
    assert_eq!(Vec::from_iter(differences), expected, "in the table or listed, but not both");
}

#[test]
fn every_write_command_of_redis_has_a_case() {
    assert_covered("redis-8.8.0");
}

#[test]
fn every_write_command_of_valkey_has_a_case() {
    assert_covered("valkey-9.1.0");
}

fn assert_covered(release: &str) {
    let mut server = deployment(release);
    let release = server.release(NodeId::PRIMARY);
    let writes = keyed_writes(&reply_after(&mut server, &Scenario::default(), &["COMMAND".into()]));

    let mut uncovered = writes.clone();
    for case in suite::load_built_in(ttlsim_cases::FILES).unwrap() {
        let scenario = case.scenario;
        if !scenario.requires.admits(release) {
            continue;
        }
        if scenario.setup.replicas > 0 && scenario.calls().all(|call| call.peer().is_none()) {
            continue;
        }
        for (write, key) in checked_writes(&scenario.steps, &writes) {
            let name = name_among(args(&scenario.steps[write]), &uncovered);
            if let Some(name) = name.filter(|_| is_volatile(&mut server, &scenario, write, key)) {
                uncovered.remove(&name);
            }
        }
    }
    let excepted = EXCEPTIONS.iter().map(|(name, _reason)| name.to_string()).collect();
    assert_eq!(uncovered, excepted, "the commands without a case are not the listed exceptions");
}

/// The write commands and subcommands that take a key, in a reply to `COMMAND`.
fn keyed_writes(table: &Reply) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for row in items(table).unwrap() {
        let [name, _, flags, _, _, _, _, _, key_specs, subcommands] = items(row).unwrap()[..]
        else {
            panic!("not a row of COMMAND: {row}");
        };
        let writes = items(flags).unwrap().contains(&&Reply::Status("write".into()));
        if writes && !items(key_specs).unwrap().is_empty() {
            names.insert(lower_case(&scalar_text(name).unwrap()));
        }
        names.extend(keyed_writes(subcommands));
    }
    names
}

/// Each step whose effect on a key is checked: it is the last write to name that key before a step
/// that expects the key's exact deadline.
fn checked_writes<'s>(steps: &'s [Step], writes: &BTreeSet<String>) -> Vec<(usize, &'s Bytes)> {
    let last_write = |(check, step): (usize, &'s Step)| {
        let [command, key] = args(step) else { return None };
        let expected = step.checks.as_ref()?.reply.as_ref()?;
        let is_exact = matches!(expected, Expect::Scalar(_) | Expect::Int(_));
        let names_key = |step| args(step).contains(key) && name_among(args(step), writes).is_some();
        let write = steps[..check].iter().rposition(names_key)?;
        let fails = steps[write].checks.as_ref().is_some_and(|checks| checks.expects_error());
        (is_exact && !fails && (command.is("PTTL") || command.is("PEXPIRETIME")))
            .then_some((write, key))
    };
    steps.iter().enumerate().filter_map(last_write).collect()
}

/// Whether the key is alive and has a timeout just before that step.
fn is_volatile(server: &mut dyn Target, scenario: &Scenario, step: usize, key: &Bytes) -> bool {
    let before = Scenario { steps: scenario.steps[..step].to_vec(), ..scenario.clone() };
    matches!(reply_after(server, &before, &["PTTL".into(), key.clone()]), Reply::Int(1..))
}

fn reply_after(server: &mut dyn Target, scenario: &Scenario, args: &[Bytes]) -> Reply {
    let call = Call {
        node: NodeId::PRIMARY,
        client: Default::default(),
        args: args.to_vec(),
        takes: None,
    };
    let mut scenario = scenario.clone();
    scenario.steps.push(Action::Call(call).into());
    let mut transcript = runner::run(&scenario, server);
    assert_eq!(transcript.halt, None, "in `{}`", scenario.name);
    transcript.entries.pop().unwrap().seen.reply.unwrap()
}

/// The name that `COMMAND` has for this call, `del` or `xgroup|create`, if it is one of these.
fn name_among(args: &[Bytes], names: &BTreeSet<String>) -> Option<String> {
    let words: Vec<_> = args.iter().take(2).map(lower_case).collect();
    [words.first()?.clone(), words.join("|")].into_iter().find(|name| names.contains(name))
}

fn args(step: &Step) -> &[Bytes] {
    step.action.call().map_or(&[], |call| &call.args)
}

fn lower_case(word: &Bytes) -> String {
    String::from_utf8_lossy(word).to_lowercase()
}

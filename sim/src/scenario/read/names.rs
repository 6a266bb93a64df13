//! Misspelt names of commands, subcommands and settings.
//!
//! The engine skips a scenario with a subcommand or setting that it does not model, so a typo in
//! one would go unseen. Other servers and modules have names of their own, however. So a name is
//! refused only if no release has it, a real name is a slip away, and `extensions` does not list it.

use std::collections::BTreeSet;

use ttlsim_engine::{Bytes, commands};

use super::real::{OTHER_SETTINGS, SUBCOMMANDS, SWITCHES};
use super::tree::brief;
use crate::scenario::Scenario;
use crate::scenario::checks::Checks;
use crate::scenario::expect::Expect;

pub struct Typo {
    /// What `extensions` must list for the spelling to be accepted, in lower case.
    name: String,
    cause: String,
}

/// The names that a scenario's `extensions` lists, in lower case.
#[derive(Default)]
pub struct Extensions(pub BTreeSet<String>);

impl Extensions {
    pub fn lists(&self, name: &Bytes) -> bool {
        self.0.iter().any(|listed| name.is(listed))
    }

    /// The message for the first typo whose name is not listed.
    pub fn refuse(&self, typos: impl IntoIterator<Item = Typo>) -> Result<(), String> {
        let Some(Typo { name, cause }) = typos.into_iter().find(|one| !self.0.contains(&one.name))
        else {
            return Ok(());
        };
        Err(format!("{cause} If it is meant as written, add `extensions: [{}]`", brief(&name)))
    }
}

/// What `extensions` must list for a file with this scenario to be read.
pub fn extensions(scenario: &Scenario) -> Vec<String> {
    let config = scenario.setup.config.iter();
    let config = config.filter_map(|(name, value)| in_setting(name.as_bytes(), value.as_bytes()));
    let calls = scenario.steps.iter().filter_map(|step| Some((step.action.call()?, step)));
    let calls = calls.flat_map(|(call, step)| in_call(&call.args, step.checks.as_deref()));
    let own = scenario.own_commands.iter().map(|name| name.to_lowercase());
    Vec::from_iter(config.chain(calls).map(|typo| typo.name).chain(own).collect::<BTreeSet<_>>())
}

/// What it must list for a step with this command, and no check.
pub fn extensions_for(args: &[Bytes]) -> Vec<String> {
    match is_command(&args[0]) {
        true => in_call(args, None).into_iter().map(|typo| typo.name).collect(),
        false => vec![String::from_utf8_lossy(&args[0]).to_lowercase()],
    }
}

pub fn is_command(name: &Bytes) -> bool {
    commands::find_real(name).is_some()
}

/// A step that expects a particular error may misspell on purpose. A bare `ERR` is not enough for
/// that, because a typo would meet it in place of the error that was meant.
pub fn in_call(args: &[Bytes], checks: Option<&Checks>) -> Vec<Typo> {
    let deliberate = match checks.and_then(|checks| checks.reply.as_ref()) {
        Some(Expect::Error(start)) => !b"ERR ".starts_with(start),
        other => other.is_some_and(Expect::is_error),
    };
    match args {
        _ if deliberate => Vec::new(),
        [name, ..] if !is_command(name) => Vec::from_iter(misspelt(
            "a command",
            name,
            commands::real().iter().map(|command| command.name),
        )),
        [name, verb, pairs @ ..] if name.is("CONFIG") && verb.is("SET") => {
            pairs.chunks_exact(2).filter_map(|pair| in_setting(&pair[0], &pair[1])).collect()
        }
        [name, verb, patterns @ ..] if name.is("CONFIG") && verb.is("GET") => {
            let names = patterns.iter().filter(|name| !name.iter().any(|b| b"*?[".contains(b)));
            names.filter_map(|name| in_setting_name(name)).collect()
        }
        [name, word, ..] => {
            let container = SUBCOMMANDS.iter().find(|(container, _)| name.is(container));
            Vec::from_iter(container.and_then(|(container, real)| {
                misspelt(&format!("a subcommand of {container} named"), word, real.split(' '))
            }))
        }
        _ => Vec::new(),
    }
}

/// A typo in a setting's name, or another word for the `yes` or `no` of a switch.
pub fn in_setting(name: &[u8], value: &[u8]) -> Option<Typo> {
    let Some(switch) = SWITCHES.split(' ').find(|real| name.eq_ignore_ascii_case(real.as_bytes()))
    else {
        return in_setting_name(name);
    };
    let value = String::from_utf8_lossy(value).to_lowercase();
    let meant = match &*value {
        "true" | "on" | "1" | "y" => "yes",
        "false" | "off" | "0" => "no",
        _ => slip(&value, ["yes", "no"].into_iter())?,
    };
    let cause =
        format!("no release takes `{}` for `{switch}`; did you mean `{meant}`?", brief(&value));
    Some(Typo { name: switch.to_owned(), cause })
}

fn in_setting_name(name: &[u8]) -> Option<Typo> {
    misspelt("a setting", name, SWITCHES.split(' ').chain(OTHER_SETTINGS.split(' ')))
}

fn misspelt<'r>(
    what: &str,
    word: &[u8],
    real: impl Iterator<Item = &'r str> + Clone,
) -> Option<Typo> {
    let word = String::from_utf8_lossy(word);
    let meant = slip(&word, real)?;
    let cause = format!("no release has {what} `{}`; did you mean `{meant}`?", brief(&word));
    Some(Typo { name: word.to_lowercase(), cause })
}

/// The real name that the word misses by one edit, or by two if it is long, or by `_` for `-`.
fn slip<'r>(word: &str, real: impl Iterator<Item = &'r str> + Clone) -> Option<&'r str> {
    if real.clone().any(|real| real.eq_ignore_ascii_case(word)) {
        return None;
    }
    let edits = if word.len() < 8 { 1 } else { 2 };
    let fold = |name: &str| name.to_ascii_lowercase().replace('_', "-");
    real.filter(|real| real.len().abs_diff(word.len()) <= edits)
        .map(|real| (strsim::osa_distance(&fold(word), &fold(real)), real))
        .filter(|&(distance, _)| distance <= edits)
        .min()
        .map(|(_, real)| real)
}

//! What may be sent to a server that holds someone's data.
//!
//! A command passes only if the command table calls it safe and the engine's grammar accounts for every word of it,
//! so that each key in it is known and can be put under our prefix. Anything else is refused.

use ttlsim_engine::Bytes;
use ttlsim_engine::commands::{self, Arg, Command};

/// A command that may be sent.
pub struct Cleared<'a> {
    pub command: &'static Command,
    args: &'a [Bytes],
    /// For each word after the name.
    roles: Vec<Arg>,
}

/// Clears a command, or names what is wrong with it. `is_dumped` says whether the word at a place
/// is what the server gave for one of our keys: any other payload may unpack to any size.
pub fn clear(args: &[Bytes], is_dumped: impl Fn(usize) -> bool) -> Result<Cleared<'_>, String> {
    let command = commands::find_real(&args[0]).ok_or("an unknown command")?;
    if !command.is_safe_on_live_server() {
        return Err(command.name.to_owned());
    }
    let roles = command.roles(args).into_iter().enumerate().skip(1).map(|(place, role)| {
        let name = command.name;
        match role {
            None => Err("a malformed command".to_owned()),
            Some(Arg::Timeout | Arg::TimeoutMillis) => Err(format!("{name}, which may block")),
            Some(Arg::Db) => Err(format!("{name} with DB")),
            Some(Arg::KeyPattern | Arg::Pattern) => Err(format!("{name} with a pattern")),
            Some(Arg::Payload) if !is_dumped(place) => Err(format!("{name} of a given payload")),
            Some(role) => Ok(role),
        }
    });
    Ok(Cleared { command, args, roles: roles.collect::<Result<_, _>>()? })
}

/// Whether a command, taken by itself, would be sent to a server that is not disposable.
pub fn permits(args: &[Bytes]) -> bool {
    clear(args, |_| false).is_ok_and(|cleared| {
        let mut tally = super::budget::Tally::default();
        tally.add(&cleared);
        tally.peak() <= super::budget::MAX_STORED
    })
}

impl Cleared<'_> {
    /// Each word after the name, with its role.
    pub fn words(&self) -> impl Iterator<Item = (Arg, &Bytes)> {
        self.roles.iter().copied().zip(&self.args[1..])
    }

    pub fn keys(&self) -> impl Iterator<Item = &Bytes> {
        self.words().filter(|(role, _)| *role == Arg::Key).map(|(_, key)| key)
    }

    /// The command as it is sent.
    pub fn under(&self, prefix: &str) -> Vec<Bytes> {
        let words = self.words().map(|(role, word)| match role {
            Arg::Key => [prefix.as_bytes(), word].concat().into(),
            _ => word.clone(),
        });
        [self.args[0].clone()].into_iter().chain(words).collect()
    }
}

#[cfg(test)]
mod tests {
    use ttlsim_sim::scenario::read::words;

    use super::*;

    #[test]
    fn every_key_goes_under_the_prefix() {
        for (line, sent) in [
            ("mset a 1 b 2", "mset p:a 1 p:b 2"),
            ("MSETEX 2 a 1 b 2 EX 5", "MSETEX 2 p:a 1 p:b 2 EX 5"),
            ("BITOP AND a b c", "BITOP AND p:a p:b p:c"),
            (
                "ZUNIONSTORE a 2 b WEIGHTS WEIGHTS 1 2",
                "ZUNIONSTORE p:a 2 p:b p:WEIGHTS WEIGHTS 1 2",
            ),
            ("SORT a store b ALPHA STORE c", "SORT p:a store p:b ALPHA STORE p:c"),
            ("XREAD COUNT 1 STREAMS a b 0 $", "XREAD COUNT 1 STREAMS p:a p:b 0 $"),
            ("XGROUP CREATE a g $ MKSTREAM", "XGROUP CREATE p:a g $ MKSTREAM"),
            ("LMOVE a b LEFT RIGHT", "LMOVE p:a p:b LEFT RIGHT"),
        ] {
            let args = words(line).unwrap();
            let cleared = clear(&args, |_| false).unwrap();
            assert_eq!(Bytes::line(&cleared.under("p:")).to_string(), sent);
        }
    }

    #[test]
    fn what_could_reach_further_is_refused() {
        let lines = "FLUSHALL|flushdb|SELECT 1|MOVE a 1|SWAPDB 0 1|KEYS *|SCAN 0|RANDOMKEY|SAVE|SYNC|\
                     BLPOP a 0|XREAD BLOCK 0 STREAMS a $|CONFIG GET hz|DEBUG SLEEP 1|EVAL x 0|NOSUCH a|COPY a b DB 1|COPY a b REPLACE db 1|\
                     SORT a BY w_*|SORT a ALPHA GET #|ZUNIONSTORE a 01 b|ZUNIONSTORE a 1 b c|\
                     BITOP NAND a b|LCS a b|XREAD NEW 1 STREAMS a 0|XINFO NEW a|\
                     SET a 1 NEWOPTION b|RESTORE a 0 x|SETRANGE a 1048576 x|\
                     SETBIT a 4294967295 1|SETRANGE a 0x1000000 x|SETRANGE a 99999999999999999999 x";
        for line in lines.split('|') {
            assert!(!permits(&words(line).unwrap()), "{line}");
        }
    }

    /// A command that joins this list must also be in the budget, if it can store more than it sends.
    #[test]
    fn exactly_these_commands_are_sent() {
        let safe = commands::all().iter().filter(|command| command.is_safe_on_live_server());
        let mut names: Vec<_> = safe.map(|command| command.name).collect();
        names.sort_unstable();
        insta::assert_snapshot!(names.join(
            "
"
        ));
    }
}

//! The commands that are generated only within limits.

use ttlsim_engine::Bytes;
use ttlsim_engine::commands::{self, Arg, Flags};

/// The furthest that a string is made to grow, in bytes or bits.
const MAX_OFFSET: i64 = 1 << 12;

pub fn number(word: &[u8]) -> Option<i64> {
    str::from_utf8(word).ok()?.parse().ok()
}

/// Whether the command stays clear of offsets that are large and yet under the server's limit, and
/// of drawing a great many members.
pub fn is_affordable(args: &[Bytes]) -> bool {
    let Some(command) = commands::find(&args[0]) else { return true };
    if command.is(Flags::RANDOM) {
        return args.get(2).and_then(|word| number(word)).is_none_or(|count| count > -MAX_OFFSET);
    } else if !command.is(Flags::GROWS_STRING) {
        return true;
    }
    // A string may have 512 MB.
    let refused_from = if command.name == "SETRANGE" { 1 << 29 } else { 1 << 32 };
    let words = command.roles(args).into_iter().zip(args);
    let mut offsets = words.filter(|it| it.0 == Some(Arg::Offset)).filter_map(|it| number(it.1));
    !offsets.any(|at| (MAX_OFFSET..refused_from).contains(&at))
}

/// Whether the command names a key or a field twice, which some releases do not survive.
pub fn repeats_a_name(args: &[Bytes]) -> bool {
    let roles = commands::find(&args[0]).map(|command| command.roles(args)).unwrap_or_default();
    let names: Vec<_> = roles
        .iter()
        .zip(args)
        .filter(|(role, _)| matches!(role, Some(Arg::Key | Arg::Field)))
        .collect();
    (1..names.len()).any(|at| names[..at].contains(&names[at]))
}

/// Whether the command changes the server rather than its data. Such a command is written only as
/// its grammar has it, since most other forms are real and not modelled.
pub fn is_administrative(name: &[u8]) -> bool {
    commands::is(name, Flags::ADMIN)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_offsets_that_would_be_allocated_are_too_dear() {
        let affordable =
            |line: &str| is_affordable(&Vec::from_iter(line.split(' ').map(Bytes::from)));
        assert!(affordable("SETRANGE k 100 v") && affordable("SETRANGE k 536870912 v"));
        assert!(!affordable("setrange k 536870911 v") && !affordable("SETBIT k 4294967295 1"));
        assert!(affordable("SETBIT k 4294967296 1") && affordable("GETBIT k 4294967295"));
    }
}

//! Sending a command inside a script that does nothing else.
//!
//! The reply of such a script is normalised, and its chance followed, like that of the bare command.

use ttlsim_engine::Bytes;
use ttlsim_engine::commands::{self, Flags};
pub use ttlsim_engine::script::CallStyle;
use ttlsim_engine::script::Wrapped;

/// Lua's `unpack` gives just under 8,000 values.
const MAX_WORDS: usize = 7000;

/// The `EVAL` that runs the command and declares its keys. There is none for a command that a script
/// may not call, or that does something else there: `SELECT`, and those that block.
pub fn wrap(args: &[Bytes], style: CallStyle) -> Option<Vec<Bytes>> {
    let command = commands::find_real(args.first()?)?;
    if command.is(Flags::NO_SCRIPT | Flags::BLOCKS)
        || command.name == "SELECT"
        || args.len() > MAX_WORDS
    {
        return None;
    }
    let places = command.keys(args);
    let head = ["EVAL".into(), style.source().into(), (places.len() as i64).into()];
    let keys = places.into_iter().map(|place| args[place].clone());
    Some(head.into_iter().chain(keys).chain(args.iter().cloned()).collect())
}

/// The command inside a script that [`wrap`] makes, or else the command itself.
pub fn unwrapped(args: &[Bytes]) -> &[Bytes] {
    Wrapped::parse(args).map_or(args, |wrapped| wrapped.command)
}

pub fn is_wrapper(args: &[Bytes]) -> bool {
    Wrapped::parse(args).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::read::words;

    #[test]
    fn a_wrapper_declares_the_keys_and_is_recognised() {
        let bare = words("MSET a 1 b 2").unwrap();
        let wrapped = wrap(&bare, CallStyle::default()).unwrap();
        let line = r#"EVAL "return redis.call(unpack(ARGV))" 2 a b MSET a 1 b 2"#;
        assert_eq!(wrapped, words(line).unwrap());
        assert_eq!(unwrapped(&wrapped), bare);
        assert_eq!(unwrapped(&wrapped[..5]), &wrapped[..5]);
        for line in ["MULTI", "SELECT 1", "CONFIG GET hz", "BLPOP a 0", "NOSUCH"] {
            assert_eq!(wrap(&words(line).unwrap(), CallStyle::default()), None, "{line}");
        }
    }
}

//! Which commands a Lua script can call, as far as its text shows.
//!
//! Every release lets a script call `MIGRATE`, and a script can compute a command's name. So a script
//! passes only if each of its calls spells the name out, and it has no other way to `redis.call`.
//! Strings and comments are read like code, which can only refuse more.

/// The names of the table that has `call`.
const TABLES: [&[u8]; 2] = [b"redis", b"server"];

/// Ways to get at a global without naming it.
const REFLECTION: [&[u8]; 6] = [b"_G", b"_ENV", b"debug", b"getfenv", b"load", b"loadstring"];

/// The first byte of a compiled script.
const BYTECODE: u8 = 0x1b;

/// Whether the script is sure to call only commands whose names pass `is_allowed`.
pub fn calls_only(script: &[u8], is_allowed: impl Fn(&[u8]) -> bool) -> bool {
    let (mut rest, mut previous) = (script, &b""[..]);
    while let Some(start) = rest.iter().position(is_in_name) {
        let is_local = previous == b"local" && rest[..start].iter().all(|&byte| byte == b' ');
        let name;
        (name, rest) = split_name(&rest[start..]);
        previous = name;
        if REFLECTION.contains(&name) || (!is_local && may_replace_unpack(name, rest)) {
            return false;
        }
        if TABLES.contains(&name) {
            let is_harmless = match rest.strip_prefix(b".").map(split_name) {
                Some((b"call" | b"pcall", call)) => first_literal(call).is_some_and(&is_allowed),
                Some((member, _)) => !member.is_empty(),
                None => false,
            };
            if !is_harmless {
                return false;
            }
        }
    }
    !script.contains(&BYTECODE)
}

/// Redis 6.2 lets a script replace the global `unpack`, and so choose the command of a later wrapper.
/// A `-` may start a comment that hides the next token.
fn may_replace_unpack(name: &[u8], rest: &[u8]) -> bool {
    let next = rest.trim_ascii_start();
    match name {
        b"unpack" => matches!(next, [b'=' | b',' | b'-', ..]),
        b"function" => next.starts_with(b"-") || split_name(next).0 == b"unpack",
        _ => false,
    }
}

fn is_in_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

fn split_name(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| is_in_name(byte)).count())
}

/// The first argument of a call, if it is one string without escapes.
fn first_literal(call: &[u8]) -> Option<&[u8]> {
    let arguments = call.trim_ascii_start().strip_prefix(b"(")?.trim_ascii_start();
    let [quote @ (b'\'' | b'"'), rest @ ..] = arguments else { return None };
    let (literal, rest) = rest.split_at(rest.iter().position(|byte| byte == quote)?);
    let is_whole = matches!(rest[1..].trim_ascii_start(), [b',' | b')', ..]);
    (is_whole && !literal.contains(&b'\\')).then_some(literal)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn calls_only_get(script: &str) -> bool {
        calls_only(script.as_bytes(), |name| name == b"GET")
    }

    #[test]
    fn plain_calls_pass() {
        assert!(calls_only_get("return redis.call('GET', KEYS[1]) .. server.pcall ( \"GET\" )"));
        assert!(calls_only_get("local my_redis = redis.status_reply('x') return my_redis"));
        assert!(calls_only_get("local unpack = unpack return redis.call('GET', unpack(KEYS))"));
    }

    #[test]
    fn a_call_whose_command_could_be_another_is_refused() {
        for script in [
            "redis.call('GET') redis.call('DEL')",
            "redis.call(ARGV[1])",
            "redis.call('GET' and 'DEL')",
            "redis.call('GET'..'DEL')",
            "local call = redis.call",
            "local r = redis",
            "redis['call']('DEL')",
            "redis. call('DEL')",
            "pcall(redis.call, 'DEL')",
            "_G['re'..'dis'].call('DEL')",
            "loadstring(ARGV[1])()",
            "unpack = function() return 'DEL' end",
            "function unpack() return 'DEL' end",
            "\x1bLuaQ",
        ] {
            assert!(!calls_only_get(script), "{script}");
        }
    }
}

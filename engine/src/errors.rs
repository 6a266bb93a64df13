//! The error replies that more than one command gives.

use crate::Reply;

/// What a handler returns. An error is a reply too; `Err` is there for the `?`.
pub(crate) type Fallible<T = Reply> = Result<T, Reply>;

/// `ERR` and the text.
#[cold]
pub(crate) fn err(text: &str) -> Reply {
    err_with(text, b"", "")
}

/// An error that repeats a client's word, as C would print it on one line.
#[cold]
pub(crate) fn err_with(before: &str, word: &[u8], after: &str) -> Reply {
    let mut text = [b"ERR ", before.as_bytes(), until_nul(word), after.as_bytes()].concat();
    while text.pop_if(|byte| matches!(byte, b'\r' | b'\n')).is_some() {}
    text.iter_mut().filter(|byte| matches!(byte, b'\r' | b'\n')).for_each(|byte| *byte = b' ');
    Reply::error(text)
}

/// The word up to its first NUL byte, as a C string would be read.
pub(crate) fn until_nul(word: &[u8]) -> &[u8] {
    word.split(|&byte| byte == 0).next().unwrap_or(word)
}

pub(crate) fn syntax() -> Reply {
    err("syntax error")
}

#[cold]
pub(crate) fn wrong_type() -> Reply {
    Reply::error("WRONGTYPE Operation against a key holding the wrong kind of value")
}

pub(crate) fn not_an_integer() -> Reply {
    err("value is not an integer or out of range")
}

pub(crate) fn out_of_range(least: i64, most: i64) -> Reply {
    err(&format!("value is out of range, value must between {least} and {most}"))
}

pub(crate) fn not_a_float() -> Reply {
    err("value is not a valid float")
}

pub(crate) fn overflow() -> Reply {
    err("increment or decrement would overflow")
}

pub(crate) fn no_such_key() -> Reply {
    err("no such key")
}

pub(crate) fn arity(command: &str) -> Reply {
    err(&format!("wrong number of arguments for '{}' command", command.to_lowercase()))
}

pub(crate) fn read_only() -> Reply {
    Reply::error("READONLY You can't write against a read only replica.")
}

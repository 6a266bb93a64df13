//! Finding the passwords in what a user typed, and keeping them out of what is shown.

use std::borrow::Cow;
use std::sync::{LazyLock, RwLock, RwLockReadGuard};

use ttlsim_engine::Bytes;

use crate::resp::url::{self, HIDDEN, Url};

/// How the names of options and variables that hold a password end.
const NAME_ENDINGS: [&str; 7] = ["pass", "password", "passwd", "pwd", "auth", "secret", "token"];

/// The passwords on the command line, in the environment and in target files, longest first.
static KNOWN: LazyLock<RwLock<Vec<String>>> = LazyLock::new(|| {
    let mut found = Vec::from_iter(url::password_from_environment());
    arguments().for_each(|value| add(&value, &mut found));
    found.into()
});

fn add(value: &str, found: &mut Vec<String>) {
    mask_into(value, found);
    found.retain(|password| !password.is_empty());
    found.sort_by_key(|password| std::cmp::Reverse(password.len()));
}

fn known() -> RwLockReadGuard<'static, Vec<String>> {
    KNOWN.read().expect("no thread panics with the lock")
}

/// Hides the passwords of a value from a file as if it had been on the command line.
pub fn remember(value: &str) {
    add(value, &mut KNOWN.write().expect("no thread panics with the lock"));
}

/// The values on the command line, without a leading `-t`, `--target=` or `NODE=`.
fn arguments() -> impl Iterator<Item = String> {
    std::env::args_os().map(|word| {
        let word = word.to_string_lossy();
        let is_short_option = word.starts_with('-') && !word.starts_with("--");
        let mut value = word.get(if is_short_option { 2 } else { 0 }..).unwrap_or_default();
        let is_label = |name: &str| name.chars().all(is_in_name) && !names_password(name);
        while let Some((_, rest)) = value.split_once('=').filter(|(name, _)| is_label(name)) {
            value = rest;
        }
        value.to_owned()
    })
}

/// A target, or any other value on the command line, as it may be shown.
pub fn mask(value: &str) -> String {
    mask_into(value, &mut Vec::new())
}

/// A target that names nothing, as it may be shown. It may be some client's connection string, with
/// a password anywhere after the host and the port.
pub fn mask_unknown(target: &str) -> String {
    let is_plain = |c: char| is_in_name(c) || "./\\~+".contains(c);
    let (host, rest) = target.split_at(target.find(|c| !is_plain(c)).unwrap_or(target.len()));
    let port = rest.strip_prefix(':').and_then(|rest| rest.split(|c| !is_plain(c)).next());
    match port.filter(|port| port.parse::<u16>().is_ok()) {
        _ if rest.is_empty() || target.starts_with(['/', '.']) => mask(target),
        _ if rest.contains('@') => HIDDEN.to_owned(),
        Some(port) if rest.len() == port.len() + 1 => target.to_owned(),
        Some(port) => format!("{host}:{port}{HIDDEN}"),
        None => format!("{host}{HIDDEN}"),
    }
}

/// A message with every password of the command line masked, wherever on it that was put.
pub fn hide_in_message(message: &str) -> String {
    arguments().fold(message.to_owned(), |message, value| message.replace(&value, &mask(&value)))
}

/// A server's log, which may quote its arguments or its environment.
pub fn hide_in_log(log: &str) -> String {
    known().iter().fold(log.to_owned(), |log, password| {
        let (mut out, mut rest) = (String::new(), log.as_str());
        while let Some((before, after)) = rest.split_once(password.as_str()) {
            let is_within_word =
                before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric);
            out.extend([before, if is_within_word { password } else { HIDDEN }]);
            rest = after;
        }
        out + rest
    })
}

/// Text with replies in it, such as that to `CONFIG GET requirepass`. Only whole strings are hidden,
/// because a password such as `test` is also part of many names.
pub fn hide_in_replies(text: &str) -> Cow<'_, str> {
    let known = known();
    let quoted = known.iter().map(|password| Bytes::from(&**password).quoted().to_string());
    let present = quoted.filter(|password| text.contains(password));
    present.fold(text.into(), |text, password| text.replace(&password, HIDDEN).into())
}

fn mask_into(value: &str, found: &mut Vec<String>) -> String {
    if let Some(command) = value.strip_prefix("cmd:") {
        format!("cmd:{}", mask_words(command, command.contains("-cli"), found))
    } else if url::is_url(value) {
        found.extend(Url::parse(value).ok().and_then(|url| url.password));
        url::mask(value)
    } else if let Some(start) = assigned_password(value) {
        // A connection string has no quoting by which to tell where the password ends.
        format!("{}{HIDDEN}", &value[..start])
    } else {
        mask_words(value, true, found)
    }
}

/// Masks the words of a shell command. For a client such as `redis-cli`, `-a` gives a password.
fn mask_words(command: &str, is_client: bool, found: &mut Vec<String>) -> String {
    let (mut out, mut previous) = (String::new(), "");
    for piece in split_words(command) {
        let word = piece.trim_end();
        let bare = word.trim_matches(['\'', '"', '\\']);
        let is_phrase = word.starts_with(['\'', '"']) && bare.contains(char::is_whitespace);
        let start = match assigned_password(word) {
            _ if word.is_empty() => None,
            // The option before it took no value, like `--no-auth`.
            None if word.starts_with("--") => None,
            _ if names_password(previous) || (is_client && previous == "-a") => Some(0),
            // An ACL rule. Unquoted, it would be a redirection.
            _ if bare.starts_with('>') && !word.starts_with('>') => Some(0),
            _ if is_phrase => None,
            start => start,
        };
        match start.filter(|&start| !word[start..].contains("{port}")) {
            Some(start) => {
                let unquoted = shell_words::split(&word[start..]).unwrap_or_default().concat();
                found.push(unquoted.trim_start_matches('>').to_owned());
                out.extend([&word[..start], HIDDEN]);
            }
            // A command within the command, as after `sh -c`.
            None if is_phrase => {
                out += &word.replacen(bare, &mask_words(bare, is_client, found), 1);
            }
            None => {
                let value = bare.split_once('=').filter(|(name, _)| !name.contains(':'));
                let value = value.map_or(bare, |(_, value)| value.trim_matches(['\'', '"']));
                let has_login = url::is_url(value) && value.contains('@');
                let shown = if has_login { mask_into(value, found) } else { value.to_owned() };
                out += &word.replacen(value, &shown, 1);
            }
        }
        out += &piece[word.len()..];
        previous = if word.is_empty() { previous } else { bare };
    }
    out
}

/// The words of a shell command as they were typed, each with the space after it.
fn split_words(command: &str) -> impl Iterator<Item = &str> {
    let (mut quote, mut escaped) = (None, false);
    command.split_inclusive(move |c: char| {
        match c {
            _ if std::mem::take(&mut escaped) => {}
            '\\' => escaped = quote != Some('\''),
            _ if quote == Some(c) => quote = None,
            '\'' | '"' => quote = quote.or(Some(c)),
            _ => return quote.is_none() && c.is_whitespace(),
        }
        false
    })
}

/// Where the value starts in text such as `password=X` or `"password": "X"`.
fn assigned_password(text: &str) -> Option<usize> {
    let mut signs = text.match_indices(['=', ':']).map(|(at, _)| at);
    let is_named = |at: usize| has_password_ending(text[..at].trim_end_matches([' ', '\'', '"']));
    signs.find(|&at| is_named(at)).map(|at| at + 1)
}

/// Whether the word is an option or a setting such as `--requirepass`, and not a program or a path.
pub fn names_password(word: &str) -> bool {
    word.chars().all(is_in_name) && has_password_ending(word)
}

fn has_password_ending(name: &str) -> bool {
    let tail = name[name.floor_char_boundary(name.len().saturating_sub(8))..].to_ascii_lowercase();
    NAME_ENDINGS.iter().any(|ending| tail.ends_with(ending))
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '-' || c == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_spelling_shows_its_password() {
        for (value, shown) in [
            ("redis://host:1/2", "redis://host:1/2"),
            ("redis://me:hunter2@host:1/2", "redis://me:***@host:1/2"),
            ("rediss://:hun@ter2@host", "rediss://:***@host"),
            ("unix:///a.sock?db=1&pass=hunter2", "unix:///a.sock?***"),
            ("unix://me:hunter2@/a.sock", "unix://me:***@/a.sock"),
            ("redis://hunter2@host", "redis://***@host"),
            ("redis://me:12#hunter2@host", "redis://me:***@host"),
            ("redis://:hunter2", "redis://***"),
            ("redis://host?password=hun@ter2", "redis://host?***"),
            ("redis://host:1,password=hunter2", "redis://***"),
            ("redis://host:1,password=hun@ter2", "redis://***"),
            ("reddis://:hunter2@host", "reddis://***"),
            ("redis:/:hunter2@host", "***"),
            (":hunter2@host:6379", "***"),
            ("host:1,password=hun://ter2", "host:1,password=***"),
            ("host:1,Password = hun ter2,ssl=True", "host:1,Password =***"),
            ("redis-cli -h host -a hunter2", "redis-cli -h host -a ***"),
            ("cmd:p -a 127.0.0.1:{port} >log", "cmd:p -a 127.0.0.1:{port} >log"),
            ("cmd:p {port} --to=redis://:hunter2@h", "cmd:p {port} --to=redis://:***@h"),
            ("cmd:p --masterauth  'hun ter2' --pass=hunter2", "cmd:p --masterauth  *** --pass=***"),
            ("cmd:DB_PASSWORD='hun ter2' p {port}", "cmd:DB_PASSWORD=*** p {port}"),
            ("cmd:p --no-auth --port {port}", "cmd:p --no-auth --port {port}"),
            ("cmd:p --user me on '>hunter2'", "cmd:p --user me on ***"),
            (
                "cmd:sh -c 'p --requirepass hunter2 {port}'",
                "cmd:sh -c 'p --requirepass *** {port}'",
            ),
        ] {
            assert_eq!(mask(value), shown);
            assert!(!format!("{:?}", Url::parse(value)).contains("ter2"), "{value}");
        }
    }
}

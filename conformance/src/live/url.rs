//! A server's URL, and keeping its password out of every message.

use std::fmt;
use std::path::PathBuf;

use redis::{ConnectionAddr, IntoConnectionInfo};

const HIDDEN: &str = "***";

/// Where a server is and how to log in to it.
#[derive(Clone, PartialEq, Eq)]
pub struct Url {
    pub place: Place,
    pub db: i64,
    pub user: Option<String>,
    pub password: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    Tcp { host: String, port: u16, tls: bool },
    Unix(PathBuf),
}

impl fmt::Debug for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.fmt(f)
    }
}

impl Url {
    /// No error repeats any of the text: in a malformed URL, any part may be the password.
    pub fn parse(text: &str) -> Result<Self, String> {
        const ESCAPE: &str = "in a password, write `/` as %2F, `?` as %3F and `#` as %23";
        let mut url = url::Url::parse(text).map_err(|why| format!("{why} ({ESCAPE})"))?;
        let tls = matches!(url.scheme(), "rediss" | "valkeys");
        let is_unix = url.scheme().ends_with("unix");
        let known = |name: &str| is_unix && matches!(name, "db" | "user" | "pass");
        if !is_unix && url[url::Position::BeforePath..].contains('@') {
            return Err(format!("it has an `@` after the host ({ESCAPE})"));
        } else if is_unix && url.has_host() {
            return Err("a socket is written as unix:///PATH?db=N&user=NAME&pass=PASSWORD".into());
        } else if url.fragment().is_some() || !url.query_pairs().all(|(name, _)| known(&name)) {
            return Err("it has an option; only unix:// takes any: `db`, `user` and `pass`".into());
        }
        // The client library is built without TLS, and would refuse the scheme.
        if tls {
            url.set_scheme("redis").expect("neither scheme is special");
        }
        let info = url.into_connection_info().map_err(|error| error.to_string())?;
        let place = match info.addr() {
            ConnectionAddr::Tcp(host, port) => Place::Tcp { host: host.clone(), port: *port, tls },
            ConnectionAddr::Unix(path) => Place::Unix(path.clone()),
            _ => return Err("it is not a redis://, rediss:// or unix:// URL".into()),
        };
        let login = info.redis_settings();
        let [user, password] = [login.username(), login.password()].map(|one| one.map(Into::into));
        if user.is_some() && password.is_none() {
            return Err("it has no password after its user: write `:PASSWORD@` or \
                        `USER:PASSWORD@`"
                .into());
        }
        Ok(Self { place, db: login.db(), user, password })
    }

    /// Text from the server, which may quote what it was sent, or the start of it.
    pub fn scrub(&self, text: &str) -> String {
        let text = text.split(", with args").next().unwrap_or_default();
        let password = self.password.as_deref().filter(|password| !password.is_empty());
        password.map_or(text.to_owned(), |password| text.replace(password, HIDDEN))
    }
}

/// Whether a target is meant as a URL, well formed or not.
pub fn is_url(spelling: &str) -> bool {
    spelling.split_once(':').is_some_and(|(scheme, rest)| {
        let is_ours = ["redis", "rediss", "valkey", "valkeys", "unix"].contains(&scheme);
        scheme != "cmd" && (is_ours || rest.starts_with("//") || rest.contains('@'))
    })
}

/// A target, or any other value on the command line, as it may be shown.
pub fn mask(word: &str) -> String {
    if let Some(command) = word.strip_prefix("cmd:") {
        let parts: Vec<_> = command.split(' ').map(mask_part).collect();
        let shown = parts
            .iter()
            .enumerate()
            .map(|(at, part)| if at > 0 && names_password(&parts[at - 1]) { HIDDEN } else { part });
        return format!("cmd:{}", Vec::from_iter(shown).join(" "));
    } else if !is_url(word) {
        return word.to_owned();
    }
    let (scheme, rest) = word
        .split_once("://")
        .map_or(("", word), |(scheme, rest)| (&word[..scheme.len() + "://".len()], rest));
    let Ok(url) = Url::parse(word) else { return format!("{scheme}{HIDDEN}") };
    match (&url.place, &url.password, rest.rsplit_once('@')) {
        (_, None, _) => word.to_owned(),
        (Place::Tcp { .. }, _, Some((_, host))) => {
            format!("{scheme}{}:{HIDDEN}@{host}", url.user.unwrap_or_default())
        }
        _ => format!("{scheme}{}?{HIDDEN}", rest.split('?').next().unwrap_or_default()),
    }
}

/// Whether this is an option such as `--requirepass` or `--password`.
fn names_password(option: &str) -> bool {
    option.starts_with("--") && ["pass", "password", "auth"].iter().any(|end| option.ends_with(end))
}

/// One of a shell command's words.
fn mask_part(part: &str) -> String {
    match part.split_once('=').filter(|(name, _)| !name.contains(':')) {
        Some((name, _)) if names_password(name) => format!("{name}={HIDDEN}"),
        Some((name, value)) => format!("{name}={}", mask(value)),
        None => mask(part),
    }
}

/// A message with every password of the command line masked, wherever on it that was put.
pub fn hide_passwords(message: &str) -> String {
    let words = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
    words.fold(message.to_owned(), |message, word| {
        let is_short_option = word.starts_with('-') && !word.starts_with("--");
        let mut value = word.get(if is_short_option { 2 } else { 0 }..).unwrap_or_default();
        while let Some((_, rest)) = value.split_once('=').filter(|(name, _)| !name.contains(':')) {
            value = rest;
        }
        message.replace(value, &mask(value))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_place_and_the_login() {
        let url = Url::parse("rediss://me:p%2Fw@[::1]:7000/3").unwrap();
        assert_eq!(url.place, Place::Tcp { host: "::1".into(), port: 7000, tls: true });
        assert_eq!((url.db, url.user, url.password), (3, Some("me".into()), Some("p/w".into())));
    }

    #[test]
    fn no_spelling_shows_its_password() {
        for (word, shown) in [
            ("redis://host:1/2", "redis://host:1/2"),
            ("redis://me:hunter2@host:1/2", "redis://me:***@host:1/2"),
            ("rediss://:hun@ter2@host", "rediss://:***@host"),
            ("unix:///a.sock?db=1&pass=hunter2", "unix:///a.sock?***"),
            ("redis://hunter2@host", "redis://***"),
            ("redis://me:12#hunter2@host", "redis://***"),
            ("redis://me:12/hunter2@host", "redis://***"),
            ("redis://:hunter2", "redis://***"),
            ("redis://host?password=hunter2", "redis://***"),
            ("reddis://:hunter2@host", "reddis://***"),
            ("redis:/:hunter2@host", "***"),
            (":hunter2@host:6379", "***"),
            ("cmd:p {port} --to=redis://:hunter2@h", "cmd:p {port} --to=redis://:***@h"),
            ("cmd:p --masterauth hunter2 --pass=hunter2", "cmd:p --masterauth *** --pass=***"),
        ] {
            assert_eq!(mask(word), shown);
            assert!(!format!("{:?}", Url::parse(word)).contains("ter2"), "{word}");
        }
    }
}

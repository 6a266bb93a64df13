//! A server's URL, in the forms that redis-cli and redis-py take.
//!
//! These are not quite the URLs of the `url` crate: redis-cli takes a `/` or a `#` in a password, and
//! redis-py takes a login before the path of a socket.

use std::path::PathBuf;
use std::{env, fmt};

use percent_encoding::percent_decode_str;
use url::form_urlencoded;

/// What stands for a password in messages.
pub const HIDDEN: &str = "***";

const DEFAULT_PORT: u16 = 6379;

const OPTIONS: [&str; 6] = ["db", "user", "username", "pass", "password", "ssl_ca_certs"];

/// How the names of redis-py's options start that tune the client, and say nothing of the server.
const CLIENT_OPTIONS: [&str; 12] = [
    "client_name",
    "decode_responses",
    "encoding",
    "health_check_interval",
    "legacy_responses",
    "max_connections",
    "protocol",
    "retry_on_",
    "socket_",
    "ssl_cert_reqs",
    "ssl_check_hostname",
    "timeout",
];

/// Where a server is and how to log in to it.
#[derive(Clone, PartialEq, Eq)]
pub struct Url {
    pub place: Place,
    pub db: i64,
    pub user: Option<String>,
    pub password: Option<String>,
    /// Whether the password came from the environment, and so may be meant for another server.
    pub password_is_ambient: bool,
    /// A file of the authorities to trust, in place of the system's.
    pub authorities: Option<PathBuf>,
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

/// `SCHEME://LOGIN@PLACE?QUERY`, still percent-encoded.
struct Parts<'a> {
    scheme: &'a str,
    login: Option<&'a str>,
    place: &'a str,
    query: &'a str,
}

impl<'a> Parts<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let (scheme, rest) = text.split_once("://").filter(|(scheme, _)| is_scheme(scheme))?;
        // A password may have a `?`, and an option's value an `@`.
        let starts_query = |&at: &usize| {
            let name = rest[at + 1..].split_once('=').map(|(name, _)| name);
            !rest[at..].contains('@') || name.is_some_and(is_option)
        };
        let end = rest.match_indices('?').map(|(at, _)| at).find(starts_query);
        let (rest, query) = end.map_or((rest, ""), |end| (&rest[..end], &rest[end + 1..]));
        let split = rest.rsplit_once('@').filter(|_| !rest.starts_with('/'));
        let place = split.map_or(rest, |(_, place)| place);
        Some(Self { scheme, login: split.map(|(login, _)| login), place, query })
    }
}

fn is_scheme(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
}

fn is_option(name: &str) -> bool {
    OPTIONS.contains(&name) || CLIENT_OPTIONS.iter().any(|start| name.starts_with(start))
}

fn decode(text: &str) -> Result<String, &'static str> {
    let decoded = percent_decode_str(text).decode_utf8();
    decoded.map(Into::into).map_err(|_| "it has a `%` escape that is not UTF-8 (write `%` as %25)")
}

/// The host, the port and the database of `HOST:PORT/DB`.
fn tcp_place(text: &str, tls: bool) -> Option<(Place, &str)> {
    let (address, db) = text.split_once('/').unwrap_or((text, ""));
    let address = url::Url::parse(&match address.chars().next() {
        None | Some(':') => format!("redis://localhost{address}"),
        Some(_) => format!("redis://{address}"),
    });
    let address = address.ok().filter(|address| address.fragment().is_none())?;
    let host = address.host_str()?.trim_matches(['[', ']']).to_owned();
    let is_host = host.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:".contains(c));
    let port = address.port().unwrap_or(DEFAULT_PORT);
    is_host.then_some((Place::Tcp { host, port, tls }, db.trim_matches('/')))
}

/// The password that redis-cli or valkey-cli would take from the environment.
pub fn password_from_environment() -> Option<String> {
    let mut values = ["REDISCLI_AUTH", "VALKEYCLI_AUTH"].into_iter().flat_map(env::var);
    values.find(|password| !password.is_empty())
}

impl Url {
    /// No error repeats any of the text: in a malformed URL, any part may be the password.
    pub fn parse(text: &str) -> Result<Self, String> {
        Ok(Self::parse_with(text, password_from_environment())?)
    }

    fn parse_with(text: &str, ambient: Option<String>) -> Result<Self, &'static str> {
        const SCHEME: &str = "it is not a redis://, rediss:// or unix:// URL";
        const FORM: &str = "write it as redis://[[USER]:PASSWORD@]HOST[:PORT][/DB]";
        let Parts { scheme, login, place, query } = Parts::of(text).ok_or(SCHEME)?;
        let (place, db) = match &*scheme.to_ascii_lowercase() {
            // In `HOST,password=A@B`, the end of the password is not a host.
            _ if login.is_some_and(|login| login.to_lowercase().contains("password=")) => None,
            "redis" | "valkey" => tcp_place(place, false),
            "rediss" | "valkeys" => tcp_place(place, true),
            "unix" | "redis+unix" | "valkey+unix" if place.starts_with('/') => {
                Some((Place::Unix(decode(place)?.into()), ""))
            }
            "unix" => return Err("a socket is written as unix:///PATH?db=N&password=PASSWORD"),
            _ => return Err(SCHEME),
        }
        .ok_or(FORM)?;

        let options: Vec<_> = form_urlencoded::parse(query.as_bytes()).collect();
        if !options.iter().all(|(name, _)| is_option(name)) {
            return Err("it has an option that ttlsim does not take; it takes `db`, `username`, \
                        `password` and `ssl_ca_certs`");
        }
        let option = |names: &[&str]| {
            let found = options.iter().find(|(name, _)| names.contains(&&**name));
            found.map(|(_, value)| value.to_string()).filter(|value| !value.is_empty())
        };
        let db = match option(&["db"]).as_deref().unwrap_or(db) {
            "" => 0,
            number => number.parse::<u32>().map_err(|_| "its database is not a number")?.into(),
        };

        let stated = option(&["password", "pass"]);
        let (user, password) = match login.map(|login| (login, login.split_once(':'))) {
            None => ("", ""),
            Some((_, Some(both))) => both,
            // One word is a user to redis-py, and a password to redis-cli.
            Some((word, None)) if stated.is_some() || ambient.is_some() => (word, ""),
            Some((word, None)) => ("", word),
        };
        let given = |text| decode(text).map(|text| Some(text).filter(|text| !text.is_empty()));
        let user = given(user)?.or(option(&["username", "user"]));
        let stated = given(password)?.or(stated);
        let password_is_ambient = stated.is_none() && user.is_none();
        // A user who needs no password still has to log in.
        let password = stated.or(ambient).or(user.as_ref().map(|_| String::new()));
        let authorities = option(&["ssl_ca_certs"]).map(PathBuf::from);
        Ok(Self { place, db, user, password, password_is_ambient, authorities })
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

/// A URL, well formed or not, as it may be shown.
pub fn mask(text: &str) -> String {
    let Some(Parts { scheme, login, place, query }) = Parts::of(text) else {
        return HIDDEN.to_owned();
    };
    if Url::parse(text).is_err() {
        return format!("{scheme}://{HIDDEN}");
    }
    let login = login.map_or(String::new(), |login| {
        format!("{}{HIDDEN}@", &login[..login.find(':').map_or(0, |colon| colon + 1)])
    });
    let mut names = form_urlencoded::parse(query.as_bytes()).map(|(name, _)| name);
    let query = if names.any(|name| name.starts_with("pass")) { HIDDEN } else { query };
    format!("{scheme}://{login}{place}{}{query}", if query.is_empty() { "" } else { "?" })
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
    fn a_password_in_the_url_comes_before_that_of_the_environment() {
        for (text, user, password) in [
            ("redis://host", None, "ambient"),
            ("redis://me@host", Some("me"), "ambient"),
            ("redis://me:own@host", Some("me"), "own"),
            ("redis://host?password=own", None, "own"),
        ] {
            let url = Url::parse_with(text, Some("ambient".into())).unwrap();
            assert_eq!((url.user.as_deref(), url.password.as_deref()), (user, Some(password)));
        }
    }
}

//! The releases that a scenario applies to.

use std::fmt;
use std::str::FromStr;

use semver::{Version, VersionReq};
use ttlsim_engine::{Family, Release};

/// Any of these, or every release if there are none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Requires(pub Vec<Requirement>);

/// `valkey`, `redis >= 7.0`, `redis >= 7.0 < 8.6`, or `redis 7.4` for any 7.4.x.
#[derive(Clone, Debug, PartialEq)]
pub struct Requirement {
    text: String,
    family: Family,
    versions: VersionReq,
}

impl Requires {
    pub fn admits(&self, release: Release) -> bool {
        let version =
            Version::new(release.major.into(), release.minor.into(), release.patch.into());
        self.0.is_empty()
            || self.0.iter().any(|r| r.family == release.family && r.versions.matches(&version))
    }
}

impl fmt::Display for Requires {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(|r| r.text.as_str()).collect::<Vec<_>>().join(" or "))
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl FromStr for Requirement {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bad = || {
            format!(
                "`{text}` is not a requirement; those are written like `valkey`, `redis 7.4`, \
                 `redis >= 7.0` and `redis >= 7.0 < 8.6`"
            )
        };
        let rest = text.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let family = Family::named(&text[..text.len() - rest.len()]).ok_or_else(bad)?;
        let mut rest = rest.strip_prefix('-').unwrap_or(rest).trim();
        let mut comparators = Vec::new();
        while !rest.is_empty() {
            let start = rest.find(|c: char| c.is_ascii_digit()).ok_or_else(bad)?;
            let (operator, version) = rest.split_at(start);
            rest = version.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
            let version = &version[..version.len() - rest.len()];
            // To semver a bare `7.4` means "7.4 up to 8", which nobody here would expect.
            let operator = match operator.trim_matches([' ', ',']) {
                "" | "==" => "=",
                operator => operator,
            };
            comparators.push(format!("{operator}{version}").parse().map_err(|_| bad())?);
        }
        Ok(Self { text: text.to_owned(), family, versions: VersionReq { comparators } })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn admits_exactly_the_releases_named() {
        let releases = ["redis-6.2.6", "redis-7.4.0", "redis-7.4.7", "redis-8.6.0", "valkey-9.1.0"];
        for (requirement, admitted) in [
            ("redis", "xxxx-"),
            ("Valkey", "----x"),
            ("redis 7.4", "-xx--"),
            ("redis-7.4.7", "--x--"),
            ("redis = 7.4.0", "-x---"),
            ("redis>7.4", "---x-"),
            ("redis <= 7.4", "xxx--"),
            ("redis >= 7.0 < 8.6", "-xx--"),
            ("redis >= 7.4.1, < 9", "--xx-"),
        ] {
            let requires = Requires(vec![requirement.parse().unwrap()]);
            let mark = |r: &str| if requires.admits(r.parse().unwrap()) { 'x' } else { '-' };
            assert_eq!(String::from_iter(releases.map(mark)), admitted, "{requirement}");
        }
    }

    #[test]
    fn refuses_what_it_cannot_read() {
        for text in ["", "rediss", "< 8", "redis >=", "redis => 7", "redis 7.x", "redis 7 or 8"] {
            assert!(text.parse::<Requirement>().is_err(), "{text}");
        }
    }
}

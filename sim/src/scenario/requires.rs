//! The releases that a scenario applies to.

use std::fmt;
use std::str::FromStr;

use semver::{Op, Version, VersionReq};
use ttlsim_engine::{Family, Release};

/// A range needs two. The limit keeps the check of a range quick.
const MAX_COMPARATORS: usize = 16;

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

    /// Refuses a range's two ends given as two alternatives, which together exclude nothing.
    pub fn check_ranges(&self) -> Result<(), String> {
        let ends = |operators: [Op; 2], family| {
            self.0.iter().filter(move |one| {
                one.family == family
                    && matches!(&one.versions.comparators[..], [end] if operators.contains(&end.op))
            })
        };
        for family in [Family::Redis, Family::Valkey] {
            let lower = ends([Op::Greater, Op::GreaterEq], family).next();
            let upper = ends([Op::Less, Op::LessEq], family).next();
            if let Some((lower, upper)) = lower.zip(upper) {
                let both = [lower, upper].map(|end| end.versions.comparators[0].clone());
                if is_satisfiable(&both.clone().into_iter().collect()) {
                    let [from, to] = both;
                    return Err(format!(
                        "a list means any of its items, and every version is `{from}` or `{to}`: \
                         write the range as one item, `{lower} {to}`"
                    ));
                }
            }
        }
        Ok(())
    }
}

/// Whether any version is in the range. The lowest one would be at or just above one of its ends.
fn is_satisfiable(range: &VersionReq) -> bool {
    let near_ends = range.comparators.iter().flat_map(|end| {
        let (major, minor, patch) = (end.major, end.minor.unwrap_or(0), end.patch.unwrap_or(0));
        [
            Version::new(major, minor, patch),
            Version::new(major, minor, patch.saturating_add(1)),
            Version::new(major, minor.saturating_add(1), 0),
            Version::new(major.saturating_add(1), 0, 0),
        ]
    });
    near_ends.chain([Version::new(0, 0, 0)]).any(|version| range.matches(&version))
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
        if comparators.len() > MAX_COMPARATORS {
            return Err(bad());
        }
        let versions = VersionReq { comparators };
        if !is_satisfiable(&versions) {
            return Err(format!(
                "no version is `{text}`, so the scenario would never run: put the lower bound \
                 after `>=`, and write alternatives as a list"
            ));
        }
        Ok(Self { text: text.to_owned(), family, versions })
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
    fn only_an_empty_range_is_refused() {
        for (range, is_empty) in [
            (">= 8 < 7", true),
            ("> 7.4 < 7.5", true),
            ("> 7 < 8", true),
            ("7.2 7.4", true),
            ("< 0", true),
            ("> 7.4.1 < 7.4.3", false),
            ("> 7.4 < 7.6", false),
            ("> 7 <= 8", false),
            (">= 99", false),
        ] {
            assert_eq!(
                format!("redis {range}").parse::<Requirement>().is_err(),
                is_empty,
                "{range}"
            );
        }
    }

    #[test]
    fn refuses_what_it_cannot_read() {
        for text in ["", "rediss", "< 8", "redis >=", "redis => 7", "redis 7.x", "redis 7 or 8"] {
            assert!(text.parse::<Requirement>().is_err(), "{text}");
        }
    }
}

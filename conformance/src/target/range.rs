//! Targets on the command line, where `redis-6.2..redis-8.8` stands for every release in between.

use std::ops::RangeInclusive;
use std::str::FromStr;

use ttlsim_engine::{Family, Profile, Release};

use super::{Spec, TargetKind, process};
use crate::exit::Error;
use crate::output::terminal::{NOTE, count};
use crate::target;

const ENGINE: &str = "engine:";

#[derive(clap::Args)]
pub struct Targets {
    /// Targets in order, spelled as for `run`, or ranges such as `redis-6.2..redis-8.8` and
    /// `engine:redis-6.2..engine:valkey-9.1`
    #[arg(value_name = "TARGET")]
    targets: Vec<Listed>,
    /// Leave out of ranges the releases that are not installed yet
    #[arg(long)]
    installed: bool,
}

#[derive(Clone, Debug)]
enum Listed {
    One(Spec),
    Range(Vec<Spec>),
}

impl Targets {
    /// Every target, of which there must be two.
    pub fn expand(&self) -> Result<Vec<Spec>, Error> {
        let wanted = |spec: &&Spec| match spec.kind {
            TargetKind::Release(release) if self.installed => process::is_installed(release),
            _ => true,
        };
        let mut all = Vec::new();
        for listed in &self.targets {
            match listed {
                Listed::One(spec) => all.push(spec.clone()),
                Listed::Range(specs) => all.extend(specs.iter().filter(wanted).cloned()),
            }
        }
        if all.len() < 2 {
            let given = count(all.len(), "target");
            return Err(Error::usage(format!(
                "{given} cannot be compared: give two or more, or a range such as \
                 `redis-6.2..redis-8.8`"
            )));
        }
        let is_missing =
            |spec: &&Spec| matches!(spec.kind, TargetKind::Release(r) if !process::is_installed(r));
        if let missing @ 1.. = all.iter().filter(is_missing).count() {
            let (releases, cache) = (count(missing, "release"), process::cache_dir());
            crate::output::terminal::eprintln!("installing {releases} into {}", cache.display());
        }
        for spec in &all {
            if let TargetKind::Engine(Some((name, _))) = &spec.kind
                && let Some(note) = target::nearest_profile_note(name)
            {
                crate::output::terminal::println!("{NOTE}note{NOTE:#}: {note}");
            }
        }
        Ok(all)
    }
}

impl FromStr for Listed {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let on_engine = text.starts_with(ENGINE);
        // A path has dots too, but no release before them.
        let sides = text.split_once("..");
        let Some((Some(from), to)) = sides.map(|(from, to)| (releases(from), to)) else {
            return text.parse().map(Self::One);
        };
        let to = releases(to).filter(|_| on_engine || !to.starts_with(ENGINE)).ok_or(
            "a range is written like `redis-6.2..redis-8.8` or `engine:redis-7.0..engine:valkey-9.1`",
        )?;
        let span = *from.start().min(to.start())..=*from.end().max(to.end());
        let mut within: Vec<_> = match on_engine {
            true => Profile::all().map(Profile::release).collect(),
            false => Profile::installable().collect(),
        };
        within.retain(|release| span.contains(release));
        if within.is_empty() {
            return Err("no known release is in this range; `ttlsim profiles` lists them".into());
        }
        if from.start() > to.end() {
            within.reverse();
        }
        let prefix = if on_engine { ENGINE } else { "" };
        let specs = within.iter().map(|release| format!("{prefix}{release}").parse());
        specs.collect::<Result<_, _>>().map(Self::Range)
    }
}

/// The releases that one end of a range names: `redis-7`, `redis-7.2` or `redis-7.2.4`.
fn releases(end: &str) -> Option<RangeInclusive<Release>> {
    let (family, version) = end.strip_prefix(ENGINE).unwrap_or(end).split_once('-')?;
    let family = Family::named(family)?;
    let numbers: Vec<u16> =
        version.splitn(3, '.').map(|n| n.parse::<u16>().ok()).collect::<Option<Vec<_>>>()?;
    let filled_with = |rest| {
        let [major, minor, patch] = [0, 1, 2].map(|at| numbers.get(at).copied().unwrap_or(rest));
        Release { family, major, minor, patch }
    };
    Some(filled_with(0)..=filled_with(u16::MAX))
}

/// The names of some of the targets, with three or more in a row as a range.
pub fn name_some(all: &[impl ToString], chosen: impl IntoIterator<Item = usize>) -> String {
    let chosen: Vec<_> = chosen.into_iter().collect();
    let name = |&index: &usize| all[index].to_string();
    let runs = chosen.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, _, .., last] => format!("{} to {}", name(first), name(last)),
        _ => run.iter().map(name).collect::<Vec<_>>().join(", "),
    });
    runs.collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expanded(text: &str) -> Result<String, String> {
        Ok(match text.parse()? {
            Listed::One(spec) => format!("only {spec}"),
            Listed::Range(specs) => specs.iter().map(Spec::to_string).collect::<Vec<_>>().join(" "),
        })
    }

    #[test]
    fn a_range_takes_in_whole_lines_in_the_order_given() {
        for (text, expected) in [
            ("redis-6.2..redis-7.0.0", "redis-6.2.5 redis-6.2.6 redis-7.0.0"),
            ("redis-7.4..redis-7.2.11", "redis-7.4.7 redis-7.4.0 redis-7.2.11"),
            ("redis-8.7..valkey-9", "redis-8.8.0 valkey-9.0.3 valkey-9.1.0"),
            ("engine:redis-2.0..engine:redis-2.4", "engine:redis-2.0.4 engine:redis-2.4.18"),
            ("engine:redis-7.4..redis-7.4", "engine:redis-7.4.0 engine:redis-7.4.7"),
            ("../redis-7.2/src/redis-server", "only ../redis-7.2/src/redis-server"),
            ("redis-7.2/../server", "only redis-7.2/../server"),
        ] {
            assert_eq!(expanded(text).as_deref(), Ok(expected));
        }
        for text in ["redis-6.2..", "redis-6.2..8.8", "redis-6..engine:redis-8", "redis-3..redis-5"]
        {
            assert!(expanded(text).is_err(), "{text}");
        }
    }
}

//! The manual's table of differences is the engine's.

use std::fmt::Write;
use std::path::Path;

use ttlsim_engine::{Behaviour, Profile};

const MARK: &str = "<!-- Generated from here on: UPDATE=1 cargo test -p ttlsim-engine docs -->\n";

/// The releases that have something, as runs such as `Redis 7.4.0 to 8.6.2`.
fn runs(has: impl Fn(Profile) -> bool) -> String {
    let all: Vec<Profile> = Profile::all().collect();
    let runs = all.chunk_by(|a, b| a.release().family == b.release().family && has(*a) == has(*b));
    let describe = |run: &[Profile]| match run {
        [first, .., last] => format!("{first} to {}", last.to_string().split_once('-').unwrap().1),
        _ => run[0].to_string(),
    };
    runs.filter(|run| has(run[0])).map(describe).collect::<Vec<_>>().join(", ")
}

fn tables() -> String {
    let mut text = String::new();
    for (title, kind) in
        [("Defects", (true, false)), ("Fatal defects", (true, true)), ("Choices", (false, false))]
    {
        write!(text, "\n## {title}\n\n| Name | What happens | Releases |\n|---|---|---|\n")
            .unwrap();
        for &behaviour in
            Behaviour::ALL.iter().filter(|one| (one.is_defect(), one.is_fatal()) == kind)
        {
            let releases = runs(|profile| profile.has(behaviour));
            writeln!(text, "| `{behaviour}` | {} | {releases} |", behaviour.summary()).unwrap();
        }
    }
    text
}

#[test]
fn the_table_of_differences_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/profiles.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let (prose, written) = page.split_once(MARK).unwrap();
    if std::env::var_os("UPDATE").is_some() {
        return std::fs::write(path, [prose, MARK, &tables()].concat()).unwrap();
    }
    assert!(written == tables(), "docs/profiles.md is stale: {MARK}");
}

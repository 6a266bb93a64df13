//! The examples in the README and the docs do what they say.
//!
//! Every `yaml` block that is a scenario is read, and unless it starts with a comment that names a
//! file, it must pass on the engine or, if that skips it, on Redis.
//! One that names a file is there for the page's `console`
//! blocks, whose `$ ttlsim` lines are run. In their output, a line of `...` stands for any lines.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Workdir, real_server};

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let docs = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    docs.chain([root.join("README.md")]).collect()
}

/// Each fenced block's language and text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

fn matches(shown: &[&str], printed: &[&str]) -> bool {
    match shown.split_first() {
        None => printed.is_empty(),
        Some((line, rest)) if line.trim() == "..." => {
            (0..=printed.len()).any(|skipped| matches(rest, &printed[skipped..]))
        }
        Some((line, rest)) => {
            printed.first().is_some_and(|first| first.trim_end() == *line)
                && matches(rest, &printed[1..])
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn examples_run_as_shown() {
    let mut scenarios = 0;
    for path in pages() {
        let (page, workdir) = (fs::read_to_string(&path).unwrap(), Workdir::new());
        let mut commands = 0;
        for (language, text) in blocks(&page) {
            let file = text.lines().next().and_then(|line| line.strip_prefix("# "));
            match (language, file.filter(|name| name.ends_with(".yaml"))) {
                ("yaml", Some(name)) => drop(workdir.write(name, text)),
                ("yaml", None) if text.lines().any(|line| line.starts_with("steps:")) => {
                    workdir.write("example/it.yaml", text);
                    let mut ran = workdir.line("run example --update");
                    // The engine skips a scenario that it does not model, and then nothing has run.
                    if ran.code == 4 {
                        ran = workdir.line("run example --update --target redis-8.8.0");
                    }
                    // No release has another server's own command, so that example is only read.
                    let due = if text.contains("\nextensions:") { 4 } else { 0 };
                    assert_eq!(ran.code, due, "in {}: {ran:#?}", path.display());
                    fs::remove_dir_all(workdir.path().join("example")).unwrap();
                    scenarios += 1;
                }
                ("console", _) => commands += run_session(&workdir, text, &path),
                _ => {}
            }
        }
        assert_eq!(commands, page.matches("\n$ ttlsim ").count(), "in {}", path.display());
    }
    assert_ne!(scenarios, 0);
}

fn run_session(workdir: &Workdir, session: &str, page: &Path) -> usize {
    let session = format!("\n{session}");
    let mut count = 0;
    for example in session.split("\n$ ").filter_map(|example| example.strip_prefix("ttlsim ")) {
        let lines: Vec<_> = example.trim_end().lines().collect();
        let args = shell_words::split(lines[0]).unwrap();
        let args: Vec<_> = args.iter().map(String::as_str).collect();
        // Otherwise the first use of a release would also print that it is being installed.
        let releases = args.iter().filter(|arg| arg.parse::<ttlsim_engine::Release>().is_ok());
        releases.for_each(|release| drop(real_server(release)));
        let ran = workdir.ttlsim(&args);
        let printed = ran.said();
        let same = matches(&lines[1..], &printed.trim_end().lines().collect::<Vec<_>>());
        assert!(same, "in {}, `ttlsim {}` prints:\n{printed}", page.display(), lines[0]);
        count += 1;
    }
    count
}

#[test]
fn links_between_pages_lead_somewhere() {
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap();
        for link in page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            let exists = link.contains("://") || path.with_file_name(link).exists();
            assert!(exists, "{} links to {link}", path.display());
        }
    }
}

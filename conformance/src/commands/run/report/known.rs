//! `--write-known`: a file of known differences that accepts what a run found.

use std::path::Path;

use ttlsim_sim::judge::Skip;
use ttlsim_sim::run::target::Limit;
use ttlsim_sim::suite::known::{Entries, Entry, Known};

use super::{CaseResult, Status};
use crate::exit::Error;
use crate::output::files::write_file;

/// An existing file may hold reasons and comments that someone wrote by hand.
pub fn refuse_to_overwrite(path: &Path) -> Result<(), Error> {
    if path.metadata().is_ok_and(|file| file.len() > 0) {
        return Err(Error::usage(format!(
            "{} exists; --write-known only writes a new file",
            path.display()
        )));
    }
    Ok(())
}

/// Each entry's reason is what was seen, until someone writes a better one.
pub fn write(path: &Path, results: &[CaseResult]) -> Result<(), Error> {
    let add = |entries: &mut Entries, pattern: &str, reason: &str| {
        if entries.find(pattern).is_none_or(|entry| entry.pattern != pattern) {
            entries.push(Entry { pattern: pattern.to_owned(), reason: reason.to_owned(), line: 0 });
        }
    };
    let mut known = Known::default();
    for result in results {
        let id = result.case.id();
        match (&result.status, &result.verdict.skipped) {
            (Status::Failed, _) => add(&mut known.fails, &id, &result.headline()),
            (Status::Known(reason), _) => add(&mut known.fails, &id, reason),
            (_, Some(Skip::Limit(Limit::Unobserved(spot)))) => {
                add(&mut known.uncompared, spot.aspect.name(), &spot.why)
            }
            (_, Some(Skip::Limit(limit))) => add(&mut known.skips, &id, &limit.to_string()),
            _ => {}
        }
        for spot in &result.verdict.uncompared {
            add(&mut known.uncompared, spot.aspect.name(), &spot.why);
        }
    }
    write_file(path, known.to_string())
}

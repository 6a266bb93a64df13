//! From the bytes of a file to scenarios, or to one error with its place.
//!
//! `yaml` gives a tree whose scalars keep their spelling and place; `header`, `steps` and `checks`
//! give it meaning. Whatever could be read in two ways is refused rather than guessed at.

mod checks;
mod duration;
mod header;
pub mod known;
mod steps;
mod tree;
mod words;
mod yaml;

use std::fmt;

pub use duration::duration;
pub use words::words;

use crate::scenario::{Line, Scenario};

pub const MAX_FILE_BYTES: usize = 16 << 20;
pub const MAX_STEPS: u64 = 1_000_000;
pub const MAX_DEPTH: usize = 32;
pub const MAX_REPLICAS: u8 = 8;

/// How large a file's steps may be once every `repeat` is unrolled.
const MAX_UNROLLED_BYTES: u64 = 256 << 20;

/// The keys of a scenario, of a step, and of the finer forms of `expect`.
pub mod keys {
    pub use super::checks::FORMS as EXPECT;
    pub use super::header::KEYS as HEADER;
    pub use super::steps::KEYS as STEP;
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {cause}")]
pub struct ReadError {
    pub line: Line,
    /// In characters, from 1.
    pub column: u32,
    pub cause: String,
}

/// Reads each document of a file as a scenario.
pub fn scenarios(file: &[u8]) -> Result<Vec<Scenario>, ReadError> {
    let at_start = |cause: &str| ReadError { line: 1, column: 1, cause: cause.to_owned() };
    if file.len() > MAX_FILE_BYTES {
        return Err(at_start("the file is larger than the limit of 16 MiB"));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(file);
    let source = tree::Source::new(&text);
    if malformed {
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let cause = "this is not UTF-8: save the file as UTF-8, and write raw bytes as \"\\xff\"";
        return Err(source.explain(tree::Fault::new(tree::Place::Offset(offset), cause)));
    }
    let read = || {
        let documents = yaml::documents(&text)?;
        steps::check_size(&documents)?;
        documents.iter().map(|document| header::scenario(document, &source)).collect()
    };
    match read() {
        Ok::<Vec<_>, _>(all) if all.is_empty() => Err(at_start("the file holds no scenario")),
        Ok(all) => Ok(all),
        Err(fault) => Err(source.explain(fault)),
    }
}

/// "; did you mean `x`?" if one of the known words is close to the given one, else nothing.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> impl fmt::Display {
    let word = word.to_lowercase();
    let candidates = known.into_iter().filter(|known| word.len() <= known.len() * 2 + 2);
    let closest = candidates
        .map(|known| (strsim::osa_distance(&word, &known.to_lowercase()), known))
        .filter(|&(distance, known)| distance <= known.len().div_ceil(3))
        .min_by_key(|&(distance, known)| (distance, known.len().abs_diff(word.len())));
    closest.map(|(_, known)| format!("; did you mean `{known}`?")).unwrap_or_default()
}

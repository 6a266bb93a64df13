//! From the bytes of a file to scenarios, or to one error with its place.
//!
//! `yaml` gives a tree whose scalars keep their spelling and place; `header`, `steps` and `checks`
//! give it meaning. Whatever could be read in two ways is refused rather than guessed at.

mod checks;
mod duration;
mod header;
mod line;
mod names;
pub mod real;
mod saves;
mod steps;
pub mod tree;
mod words;
pub mod yaml;

use std::fmt;

pub use duration::duration;
pub(crate) use names::extensions;
pub use names::extensions_for;
pub use words::{split, words};

use self::tree::{Fault, Source};
use super::{Line, Scenario};

pub const MAX_FILE_BYTES: usize = 128 << 20;
pub const MAX_STEPS: u64 = 3_000_000;
pub const MAX_DEPTH: usize = 32;
pub const MAX_REPLICAS: u8 = 8;

/// How much aliases may add to a file, and how many steps `repeat` may make of it.
const MAX_ALIASED_BYTES: usize = 16 << 20;
const MAX_REPEATED_STEPS: u64 = 1_000_000;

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
    with_text(file, |source| {
        let documents = yaml::documents(source)?;
        if documents.is_empty() {
            return Err(Fault::new(0, "the file holds no scenario"));
        }
        steps::check_size(&documents)?;
        documents.iter().map(|document| header::scenario(document, source)).collect()
    })
}

/// Decodes a file for `read`, and gives any fault its line and column.
pub fn with_text<T>(
    file: &[u8],
    read: impl FnOnce(&Source) -> Result<T, Fault>,
) -> Result<T, ReadError> {
    if file.len() > MAX_FILE_BYTES {
        let cause = "the file is larger than the limit of 128 MiB".to_owned();
        return Err(ReadError { line: 1, column: 1, cause });
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(file);
    let source = Source::new(&text);
    if malformed {
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let cause = "this is not UTF-8: save the file as UTF-8, and write raw bytes as \"\\xff\"";
        return Err(source.explain(Fault::new(offset, cause)));
    }
    read(&source).map_err(|fault| source.explain(fault))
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

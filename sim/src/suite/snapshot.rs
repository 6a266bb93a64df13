//! A transcript on disk, in the format of `insta`.
//!
//! ```text
//! ---
//! source: ttlsim
//! ---
//! # ttlsim transcript, format 2, profile redis-8.8.0
//! +0.000s    primary  GET a -> (nil)
//! ```
//!
//! The front matter belongs to whichever tool wrote the file, and is not read. The format and the
//! profile stand in the body, which both tools keep as it is. Format 1 is the same without pushes.

use ttlsim_engine::Profile;

use crate::run::target::Aspect;
use crate::run::transcript::Transcript;
use crate::scenario::{Line, Scenario};

const FORMAT: u32 = 2;
const TITLE: &str = "# ttlsim transcript, format ";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    format: u32,
    pub profile: Profile,
    /// The transcript's text.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}: {cause}")]
pub struct SnapshotError {
    pub line: Line,
    pub cause: String,
}

impl Snapshot {
    pub fn of(scenario: &Scenario, transcript: &Transcript, profile: Profile) -> Self {
        Self {
            format: FORMAT,
            profile: Profile::nearest(profile.release()),
            text: transcript.text(scenario),
        }
    }

    pub fn parse(file: &[u8]) -> Result<Self, SnapshotError> {
        let (text, ..) = encoding_rs::UTF_8.decode(file);
        let mut lines = text.trim_end().lines().map(str::trim_end).zip(1..);
        let fault = |line, cause: &str| SnapshotError { line, cause: cause.to_owned() };
        let is_rule = |(line, _): (&str, Line)| line == "---";
        if !(lines.next().is_some_and(is_rule) && lines.any(is_rule)) {
            return Err(fault(1, "not a snapshot: it does not start with a header between `---`"));
        }
        let (title, at) = lines.next().unwrap_or(("", 1));
        let (format, profile) = (title.strip_prefix(TITLE))
            .and_then(|rest| rest.split_once(", profile "))
            .ok_or_else(|| fault(at, "not a snapshot of ttlsim: it names no format and profile"))?;
        let known = (1..=FORMAT).find(|known| known.to_string() == format);
        let format = known
            .ok_or_else(|| fault(at, &format!("snapshot format {format} needs a newer ttlsim")))?;
        let profile = profile.parse::<Profile>().map_err(|why| fault(at, &why.to_string()))?;
        Ok(Self { format, profile, text: lines.flat_map(|(line, _)| [line, "\n"]).collect() })
    }

    /// Whether this snapshot's format records the aspect. What it does not record is not compared.
    pub fn records(&self, aspect: Aspect) -> bool {
        self.format > 1 || aspect != Aspect::Pushes
    }

    /// What `insta` compares: everything after the front matter.
    pub fn body(&self) -> String {
        format!("{TITLE}{}, profile {}\n{}", self.format, self.profile, self.text)
    }

    pub fn file(&self) -> String {
        format!("---\nsource: ttlsim\n---\n{}", self.body())
    }

    /// The lines of each step: one at the margin, and the indented ones beneath it.
    pub fn blocks(&self) -> Vec<&str> {
        let ends = self.text.match_indices('\n').map(|(at, _)| at + 1);
        let mut start = 0;
        ends.filter(|&end| !self.text[end..].starts_with(' '))
            .map(|end| &self.text[std::mem::replace(&mut start, end)..end])
            .collect()
    }
}

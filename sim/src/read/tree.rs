//! A YAML document as a tree that remembers how and where each scalar was written.

use std::borrow::Cow;
use std::collections::HashSet;
use std::str::FromStr;

use super::{ReadError, suggestion};
use crate::scenario::{Choice, Line};

#[derive(Clone, Copy, Debug)]
pub enum Place {
    /// In bytes from the start of the text.
    Offset(usize),
    LineColumn(Line, u32),
}

/// What is wrong and where, before the place has been turned into a line and a column.
#[derive(Debug)]
pub struct Fault {
    pub place: Place,
    pub cause: String,
}

impl Fault {
    pub fn new(place: Place, cause: impl Into<String>) -> Self {
        Self { place, cause: cause.into() }
    }
}

/// The text of a file, indexed by line.
pub struct Source<'a> {
    pub text: &'a str,
    line_starts: Vec<usize>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str) -> Self {
        let bytes = text.as_bytes();
        let ends_line = |&i: &usize| {
            bytes[i] == b'\n' || (bytes[i] == b'\r' && bytes.get(i + 1) != Some(&b'\n'))
        };
        let starts = (0..bytes.len()).filter(ends_line).map(|end| end + 1);
        Self { text, line_starts: [0].into_iter().chain(starts).collect() }
    }

    pub fn line_of(&self, place: Place) -> Line {
        match place {
            Place::Offset(offset) => self.line_starts.partition_point(|&s| s <= offset) as Line,
            Place::LineColumn(line, _) => line,
        }
    }

    /// The text of a line, or nothing past the end.
    pub fn line(&self, line: Line) -> &'a str {
        let start = |line: Line| self.line_starts.get(line as usize - 1).copied();
        start(line).map_or("", |from| &self.text[from..start(line + 1).unwrap_or(self.text.len())])
    }

    pub fn explain(&self, Fault { place, cause }: Fault) -> ReadError {
        let line = self.line_of(place);
        let column = match place {
            Place::LineColumn(_, column) => column,
            Place::Offset(offset) => {
                self.text[self.line_starts[line as usize - 1]..offset].chars().count() as u32 + 1
            }
        };
        ReadError { line, column, cause }
    }
}

/// What YAML takes a value for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    Bool,
    Int,
    Float,
    Text,
    List,
    Map,
}

#[derive(Debug)]
pub enum Value<'a> {
    Scalar(Kind, Cow<'a, str>),
    List(Vec<Node<'a>>),
    Map(Vec<(Node<'a>, Node<'a>)>),
}

#[derive(Debug)]
pub struct Node<'a> {
    /// A list or a map has the place of its first scalar, or if it is empty, of the one before it.
    pub place: Place,
    pub value: Value<'a>,
}

impl<'a> Node<'a> {
    pub fn fault(&self, cause: impl Into<String>) -> Fault {
        Fault::new(self.place, cause)
    }

    pub fn unexpected(&self, wanted: &str) -> Fault {
        let found = match &self.value {
            Value::Scalar(_, text) if text.is_empty() => "nothing".to_owned(),
            Value::Scalar(_, text) => format!("`{}`", brief(text)),
            Value::List(_) => "a list".to_owned(),
            Value::Map(_) => "a map".to_owned(),
        };
        self.fault(format!("expected {wanted}, found {found}"))
    }

    /// Whether nothing at all was written, as after `name:`.
    pub fn is_blank(&self) -> bool {
        matches!(&self.value, Value::Scalar(Kind::Null, text) if text.is_empty())
    }

    /// A scalar as it was written, whatever YAML takes it for.
    pub fn spelling(&self, wanted: &str) -> Result<&str, Fault> {
        match &self.value {
            Value::Scalar(_, text) if !self.is_blank() => Ok(text),
            _ => Err(self.unexpected(wanted)),
        }
    }

    /// A scalar that is data, where `0x10` could mean those four bytes or `16`.
    pub fn literal(&self, wanted: &str) -> Result<&str, Fault> {
        let text = self.spelling(wanted)?;
        let (unchanged, meaning) = match self.value {
            Value::Scalar(Kind::Null, _) => (false, "null"),
            Value::Scalar(Kind::Bool, _) => (matches!(text, "true" | "false"), "a boolean"),
            Value::Scalar(Kind::Int, _) => {
                (text.parse().is_ok_and(|n: i128| n.to_string() == text), "a number")
            }
            Value::Scalar(Kind::Float, _) => {
                let same = |n: f64| n.to_string() == text || format!("{n:?}") == text;
                (text.parse().is_ok_and(same), "a number")
            }
            _ => return Ok(text),
        };
        if unchanged {
            return Ok(text);
        }
        let text = brief(text);
        Err(self.fault(format!(
            "YAML reads `{text}` as {meaning} and would change its spelling: quote it, as \"{text}\""
        )))
    }

    pub fn parse<T: FromStr>(&self, wanted: &str) -> Result<T, Fault> {
        self.spelling(wanted)?.parse().map_err(|_| self.unexpected(wanted))
    }

    pub fn choice<T: Choice>(&self) -> Result<T, Fault> {
        let wanted = format!("one of {}", listed(T::WORDS.iter().map(|(word, _)| *word)));
        let text = self.spelling(&wanted)?;
        let found = T::WORDS.iter().find(|(word, _)| word.eq_ignore_ascii_case(text));
        found.map(|&(_, choice)| choice).ok_or_else(|| self.unexpected(&wanted))
    }

    pub fn list(&self, wanted: &str) -> Result<&[Node<'a>], Fault> {
        match &self.value {
            Value::List(items) => Ok(items),
            _ => Err(self.unexpected(wanted)),
        }
    }

    /// A list's items, or a lone value as a list of one.
    pub fn one_or_more(&self) -> &[Node<'a>] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// A map whose keys are scalars, all different.
    pub fn map(&self, wanted: &str) -> Result<Fields<'_, 'a>, Fault> {
        let Value::Map(pairs) = &self.value else { return Err(self.unexpected(wanted)) };
        let mut seen = HashSet::with_capacity(pairs.len());
        for (key, _) in pairs {
            let name = key.spelling("a key")?;
            if !seen.insert(name) {
                return Err(key.fault(format!("duplicate key `{}`", brief(name))));
            }
        }
        Ok(Fields(pairs))
    }

    /// A map whose keys are all among the known ones.
    pub fn fields(&self, wanted: &str, known: &[&str]) -> Result<Fields<'_, 'a>, Fault> {
        let fields = self.map(wanted)?;
        let Some((name, key, value)) = fields.iter().find(|(name, ..)| !known.contains(name))
        else {
            return Ok(fields);
        };
        let mut hint = suggestion(name, known.iter().copied()).to_string();
        let valueless = value.is_blank();
        if valueless && name.contains(':') {
            hint = "; a colon needs a space after it".to_owned();
        } else if hint.is_empty() && valueless {
            hint = "; YAML ends a value at a comma or a colon, so quote one that has either".into();
        } else if hint.is_empty() && name.contains(' ') {
            hint = "; YAML splits a line at `: `, so quote a command that has it".to_owned();
        } else if hint.is_empty() {
            hint = format!("; the keys here are {}", listed(known.iter().copied()));
        }
        Err(key.fault(format!("unknown key `{}`{hint}", brief(name))))
    }
}

#[derive(Clone, Copy)]
pub struct Fields<'n, 'a>(pub &'n [(Node<'a>, Node<'a>)]);

impl<'n, 'a> Fields<'n, 'a> {
    /// Each key's name, the key, and its value.
    pub fn iter(self) -> impl Iterator<Item = (&'n str, &'n Node<'a>, &'n Node<'a>)> {
        self.0.iter().filter_map(|(key, value)| match &key.value {
            Value::Scalar(_, name) => Some((&**name, key, value)),
            _ => None,
        })
    }

    pub fn get(self, name: &str) -> Option<&'n Node<'a>> {
        self.iter().find(|(key, ..)| *key == name).map(|(.., value)| value)
    }
}

pub fn listed<'w>(words: impl Iterator<Item = &'w str>) -> String {
    words.map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", ")
}

/// Enough of the user's text to recognise it in a message, on one line.
pub fn brief(text: &str) -> String {
    let mut shown = String::new();
    for c in text.chars().take(60) {
        if c.is_control() { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    if text.chars().nth(60).is_some() { shown + "..." } else { shown }
}

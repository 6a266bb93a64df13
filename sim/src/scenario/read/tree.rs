//! A YAML document as a tree that remembers how and where each scalar was written.

use std::borrow::Cow;
use std::collections::HashSet;
use std::rc::Rc;
use std::str::FromStr;

use super::yaml::Style;
use super::{ReadError, suggestion};
use crate::scenario::{Choice, Line};

/// In bytes from the start of the text.
pub type Place = usize;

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
        self.line_starts.partition_point(|&start| start <= place) as Line
    }

    /// The text of a line, or nothing past the end.
    pub fn line(&self, line: Line) -> &'a str {
        let start = |line: Line| self.line_starts.get(line as usize - 1).copied();
        start(line).map_or("", |from| &self.text[from..start(line + 1).unwrap_or(self.text.len())])
    }

    pub fn explain(&self, Fault { place, cause }: Fault) -> ReadError {
        let line = self.line_of(place);
        let before = &self.text[self.line_starts[line as usize - 1]..place];
        ReadError { line, column: before.chars().count() as u32 + 1, cause }
    }
}

#[derive(Clone, Debug)]
pub struct Scalar<'a> {
    pub text: Cow<'a, str>,
    /// As it stands in the file, with its quotes, escapes and line breaks.
    pub written: &'a str,
    pub style: Style,
    /// Whether quotes or a tag keep YAML from taking it for null, a boolean or a number.
    pub is_text: bool,
}

impl Scalar<'_> {
    fn is_null(&self) -> bool {
        !self.is_text && matches!(&*self.text, "" | "~" | "null" | "Null" | "NULL")
    }

    /// What YAML takes the scalar for, if it would write that value in another way.
    fn respelled_as(&self) -> Option<&'static str> {
        let text = &*self.text;
        if self.is_text || self.is_null() {
            return self.is_null().then_some("null");
        } else if matches!(text, "True" | "TRUE" | "False" | "FALSE") {
            return Some("a boolean");
        }
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let in_radix = |(prefix, radix)| {
            unsigned.strip_prefix(prefix).is_some_and(|n| u128::from_str_radix(n, radix).is_ok())
        };
        let respelled = match text.parse::<f64>() {
            Ok(number) if number.is_finite() => {
                let padded = unsigned.starts_with('0') && unsigned.parse::<u128>().is_ok();
                !((padded && unsigned != "0")
                    || text.parse().is_ok_and(|whole: i128| whole.to_string() == text)
                    || number.to_string() == text
                    || format!("{number:?}") == text)
            }
            _ => {
                [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().any(in_radix)
                    || matches!(unsigned, ".inf" | ".Inf" | ".INF" | ".nan" | ".NaN" | ".NAN")
            }
        };
        respelled.then_some("a number")
    }
}

/// An alias shares the items of the list or map that it names.
#[derive(Clone, Debug)]
pub enum Value<'a> {
    Scalar(Scalar<'a>),
    List(Rc<[Node<'a>]>),
    Map(Rc<[(Node<'a>, Node<'a>)]>),
}

#[derive(Clone, Debug)]
pub struct Node<'a> {
    /// A list or a map has the place of its first item, if it has one.
    pub place: Place,
    pub value: Value<'a>,
}

impl<'a> Node<'a> {
    pub fn fault(&self, cause: impl Into<String>) -> Fault {
        Fault::new(self.place, cause)
    }

    pub fn unexpected(&self, wanted: &str) -> Fault {
        let found = match &self.value {
            Value::Scalar(scalar) if scalar.text.is_empty() => "nothing".to_owned(),
            Value::Scalar(scalar) => format!("`{}`", brief(&scalar.text)),
            Value::List(_) => "a list".to_owned(),
            Value::Map(_) => "a map".to_owned(),
        };
        self.fault(format!("expected {wanted}, found {found}"))
    }

    pub fn is_null(&self) -> bool {
        matches!(&self.value, Value::Scalar(scalar) if scalar.is_null())
    }

    /// Whether nothing at all was written, as after `name:`.
    pub fn is_blank(&self) -> bool {
        matches!(&self.value, Value::Scalar(scalar) if !scalar.is_text && scalar.text.is_empty())
    }

    /// Where this text is first written in a value of this node.
    pub fn find(&self, text: &str) -> Option<Place> {
        match &self.value {
            Value::Scalar(scalar) => scalar.written.find(text).map(|at| self.place + at),
            Value::List(items) => items.iter().find_map(|item| item.find(text)),
            Value::Map(pairs) => pairs.iter().find_map(|(_, value)| value.find(text)),
        }
    }

    pub fn scalar(&self, wanted: &str) -> Result<&Scalar<'a>, Fault> {
        match &self.value {
            Value::Scalar(scalar) if !self.is_blank() => Ok(scalar),
            _ => Err(self.unexpected(wanted)),
        }
    }

    /// A scalar's text, whatever YAML takes it for.
    pub fn spelling(&self, wanted: &str) -> Result<&str, Fault> {
        Ok(&self.scalar(wanted)?.text)
    }

    /// A scalar that is data, where `0x10` could mean those four bytes or `16`.
    pub fn literal(&self, wanted: &str) -> Result<&Scalar<'a>, Fault> {
        let scalar = self.scalar(wanted)?;
        let Some(meaning) = scalar.respelled_as() else { return Ok(scalar) };
        let text = brief(&scalar.text);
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
        for (key, _) in pairs.iter() {
            let name = key.spelling("a key")?;
            if name == "<<" {
                return Err(key.fault("YAML 1.2 has no merge key `<<`: write the keys out"));
            } else if !seen.insert(name) {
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
            Value::Scalar(name) => Some((&*name.text, key, value)),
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

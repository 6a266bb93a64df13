//! The only module that knows `serde_yaml`.
//!
//! That library tells either what a value is or how a scalar was spelled, never both. So the text
//! is read twice: a survey notes the kind of each value and enforces the limits, aliases included;
//! then, knowing what comes next, the second reading asks for every scalar as a string.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::tree::{Fault, Kind, Node, Place, Source, Value};
use super::{MAX_DEPTH, MAX_FILE_BYTES};

const TOO_DEEP: &str = "values are nested deeper than the limit of 32";
const TOO_LARGE: &str = "with its aliases written out, the file is larger than the limit of 16 MiB";

/// The documents of a file, without the empty ones.
pub fn documents(text: &str) -> Result<Vec<Node<'_>>, Fault> {
    refuse_bracket_runs(text)?;
    let kinds = survey(text)?;
    let mut builder = Builder { text, kinds: kinds.into_iter(), last: Place::Offset(0) };
    let mut documents = Vec::new();
    for document in serde_yaml::Deserializer::from_str(text) {
        let node = (&mut builder).deserialize(document).map_err(|error| fault(&error, text))?;
        if !matches!(node.value, Value::Scalar(Kind::Null, _)) {
            documents.push(node);
        }
    }
    Ok(documents)
}

/// The parser takes quadratic time over nested brackets, and reads a whole document before the
/// survey sees any of it. So where very many seem open, the text up to there is surveyed first.
fn refuse_bracket_runs(text: &str) -> Result<(), Fault> {
    let (mut open, mut suspicious) = (0_usize, 2048);
    for (offset, byte) in text.bytes().enumerate() {
        match byte {
            b'[' | b'{' => open += 1,
            b']' | b'}' => open = open.saturating_sub(1),
            _ => continue,
        }
        if open == suspicious {
            suspicious *= 2;
            match survey(&text[..offset]) {
                Err(fault) if fault.cause == TOO_DEEP => return Err(fault),
                _ => {}
            }
        }
    }
    Ok(())
}

fn survey(text: &str) -> Result<Vec<Kind>, Fault> {
    let mut survey = Survey { kinds: Vec::new(), depth: 0, size: 0 };
    for document in serde_yaml::Deserializer::from_str(text) {
        (&mut survey).deserialize(document).map_err(|error| fault(&error, text))?;
    }
    Ok(survey.kinds)
}

fn fault(error: &serde_yaml::Error, text: &str) -> Fault {
    let message = error.to_string();
    let mut place = match error.location() {
        Some(at) => Place::LineColumn(at.line() as u32, at.column() as u32),
        None => Place::Offset(0),
    };
    let cause = if message.contains(TOO_DEEP) {
        TOO_DEEP.to_owned()
    } else if message.contains(TOO_LARGE) || message == "repetition limit exceeded" {
        TOO_LARGE.to_owned()
    } else if let Some((_, start)) = message.split_once("while scanning a quoted scalar")
        && message.starts_with("found unexpected")
    {
        place = place_in(start).unwrap_or(place);
        "this quote is never closed".to_owned()
    } else if let Some(offset) = text.find(|c: char| c.is_control() && !c.is_whitespace())
        && message.starts_with("control characters")
    {
        place = Place::Offset(offset);
        "a control character: save the file as UTF-8, and write raw bytes as \"\\x00\"".to_owned()
    } else {
        let source = Source::new(text);
        let line = source.line_of(place);
        // A slip often shows only once the next line is read.
        let slip = [line, line.max(2) - 1].into_iter().find_map(|n| likely_slip(source.line(n)));
        format!("not valid YAML{}: {message}", slip.unwrap_or_default())
    };
    Fault::new(place, cause)
}

/// What is hard to see in a line that the parser refused.
fn likely_slip(line: &str) -> Option<&'static str> {
    if line.trim_start_matches(' ').starts_with('\t') {
        Some(" (indent with spaces, not tabs)")
    } else if line.contains('\u{a0}') {
        Some(" (there is a no-break space here)")
    } else if line.starts_with("```") {
        Some(" (remove the Markdown fence)")
    } else {
        None
    }
}

/// The place that ends one of the library's messages: `... at line 3 column 5`.
fn place_in(message: &str) -> Option<Place> {
    let (line, column) = message.rsplit_once(" at line ")?.1.split_once(" column ")?;
    Some(Place::LineColumn(line.parse().ok()?, column.parse().ok()?))
}

/// The first reading.
struct Survey {
    /// Of every value, in the order written.
    kinds: Vec<Kind>,
    depth: usize,
    /// The fewest bytes that could spell what has been read, without aliases.
    size: usize,
}

impl Survey {
    fn note<E: de::Error>(&mut self, kind: Kind, size: usize) -> Result<(), E> {
        self.kinds.push(kind);
        self.size += size;
        if self.size > MAX_FILE_BYTES { Err(E::custom(TOO_LARGE)) } else { Ok(()) }
    }

    fn enter<E: de::Error>(&mut self, kind: Kind) -> Result<(), E> {
        self.depth += 1;
        if self.depth > MAX_DEPTH { Err(E::custom(TOO_DEEP)) } else { self.note(kind, 1) }
    }
}

impl<'de> DeserializeSeed<'de> for &mut Survey {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! note_scalars {
    ($($method:ident($($type:ty)?) => $kind:ident,)*) => {$(
        fn $method<E: de::Error>(self $(, _: $type)?) -> Result<(), E> {
            self.note(Kind::$kind, 1)
        }
    )*};
}

impl<'de> Visitor<'de> for &mut Survey {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value without a tag (quote text that starts with `!`)")
    }

    note_scalars! {
        visit_unit() => Null,
        visit_bool(bool) => Bool,
        visit_i64(i64) => Int,
        visit_u64(u64) => Int,
        visit_i128(i128) => Int,
        visit_u128(u128) => Int,
        visit_f64(f64) => Float,
    }

    /// A file with no document at all, for which the second reading will find no kind.
    fn visit_none<E: de::Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.note(Kind::Text, text.len() + 1)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.enter(Kind::List)?;
        while items.next_element_seed(&mut *self)?.is_some() {}
        self.depth -= 1;
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut pairs: A) -> Result<(), A::Error> {
        self.enter(Kind::Map)?;
        while pairs.next_key_seed(&mut *self)?.is_some() {
            pairs.next_value_seed(&mut *self)?;
        }
        self.depth -= 1;
        Ok(())
    }
}

/// The second reading.
struct Builder<'a> {
    text: &'a str,
    kinds: std::vec::IntoIter<Kind>,
    last: Place,
}

impl<'a> DeserializeSeed<'a> for &mut Builder<'a> {
    type Value = Node<'a>;

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<Node<'a>, D::Error> {
        let kind = match self.kinds.next() {
            Some(Kind::List | Kind::Map) => return deserializer.deserialize_any(self),
            Some(kind) => kind,
            None => {
                return Ok(Node { place: self.last, value: Value::Scalar(Kind::Null, "".into()) });
            }
        };
        let mut copied = None;
        let text = match deserializer.deserialize_str(Spelling(&mut copied)) {
            Ok(slice) => {
                self.last = Place::Offset(slice.as_ptr().addr() - self.text.as_ptr().addr());
                Cow::Borrowed(slice)
            }
            Err(error) => {
                self.last = place_in(&error.to_string()).unwrap_or(self.last);
                Cow::Owned(copied.ok_or(error)?)
            }
        };
        Ok(Node { place: self.last, value: Value::Scalar(kind, text) })
    }
}

impl<'a> Visitor<'a> for &mut Builder<'a> {
    type Value = Node<'a>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list or a map")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut access: A) -> Result<Node<'a>, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(&mut *self)? {
            items.push(item);
        }
        let place = items.first().map_or(self.last, |item| item.place);
        Ok(Node { place, value: Value::List(items) })
    }

    fn visit_map<A: MapAccess<'a>>(self, mut access: A) -> Result<Node<'a>, A::Error> {
        let mut pairs = Vec::with_capacity(2);
        while let Some(key) = access.next_key_seed(&mut *self)? {
            pairs.push((key, access.next_value_seed(&mut *self)?));
        }
        let place = pairs.first().map_or(self.last, |(key, _)| key.place);
        Ok(Node { place, value: Value::Map(pairs) })
    }
}

/// Takes a scalar. Most are slices of the file, which gives their place. One with escapes or line
/// breaks is copied out and then refused, because only an error carries a place.
struct Spelling<'c>(&'c mut Option<String>);

impl<'a> Visitor<'a> for Spelling<'_> {
    type Value = &'a str;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a scalar")
    }

    fn visit_borrowed_str<E: de::Error>(self, slice: &'a str) -> Result<&'a str, E> {
        Ok(slice)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<&'a str, E> {
        *self.0 = Some(text.to_owned());
        Err(E::custom(""))
    }
}

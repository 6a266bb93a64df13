//! From YAML text to a tree, within the limits. This is the only module that knows the parser.

use std::borrow::Cow;
use std::collections::HashMap;

pub use granit_parser::ScalarKind as Style;
use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, Span, StrInput, options};

use super::tree::{Fault, Node, Scalar, Source, Value};
use super::{MAX_ALIASED_BYTES, MAX_DEPTH};

const TOO_DEEP: &str = "values are nested deeper than the limit of 32";
const TOO_LARGE: &str = "written out, the aliases add more to the file than the limit of 16 MiB";

/// The documents of a file, without the empty ones.
pub fn documents<'a>(source: &Source<'a>) -> Result<Vec<Node<'a>>, Fault> {
    let text = source.text;
    if let Some(place) = text.find(|c: char| c.is_control() && !"\t\n\r\u{85}".contains(c)) {
        let cause = "a control character: save the file as UTF-8, and write raw bytes as \"\\x00\"";
        return Err(Fault::new(place, cause));
    }
    let options = options! { block_scalar_eof_without_line_feed: true };
    let parser = Parser::new_from_str_with_options(text, options);
    let mut builder = Builder { source, parser, anchors: HashMap::new(), size: 0, deepest: 0 };
    let mut documents = Vec::new();
    loop {
        match builder.event()?.0 {
            Event::DocumentStart { .. } => {
                documents.extend(builder.node(0)?.filter(|node| !node.is_null()));
            }
            Event::StreamEnd { .. } => return Ok(documents),
            _ => {}
        }
    }
}

struct Builder<'s, 'a> {
    source: &'s Source<'a>,
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Anchored<'a>>,
    /// The fewest bytes that could spell what has been read, without aliases.
    size: usize,
    /// The greatest depth reached so far within the current node.
    deepest: usize,
}

/// A node that aliases may name, and what each use of it counts towards the limits.
#[derive(Clone)]
struct Anchored<'a> {
    node: Node<'a>,
    size: usize,
    height: usize,
}

impl<'a> Builder<'_, 'a> {
    fn event(&mut self) -> Result<(Event<'a>, Span), Fault> {
        let next = self.parser.next_event().expect("reading stops at the end of the stream");
        next.map_err(|error| explain(&error, self.source))
    }

    /// The next node, inside `depth` lists and maps, or nothing at the end of the innermost.
    fn node(&mut self, depth: usize) -> Result<Option<Node<'a>>, Fault> {
        let (event, span) = self.event()?;
        let place = span.start.byte_offset().unwrap_or_default();
        let tag = event.tag().map(|tag| tag.core_suffix());
        if !matches!(
            tag,
            None | Some(Some("str" | "int" | "float" | "bool" | "null" | "seq" | "map"))
        ) {
            let place = span.tag_start().and_then(|tag| tag.byte_offset()).unwrap_or(place);
            let cause = "YAML takes this for a tag, which has no meaning here: quote text that \
                         starts with `!`, and write raw bytes as \"\\xff\"";
            return Err(Fault::new(place, cause));
        }
        let tagged_as_text = tag.map(|tag| tag == Some("str"));
        let (anchor, size_before) = (event.anchor_id(), self.size);
        let deepest_before = std::mem::replace(&mut self.deepest, depth);
        let node = match event {
            Event::Scalar { value, style, .. } => {
                let written = span.slice(self.source.text).unwrap_or_default();
                let omitted = matches!(style, ScalarStyle::Plain { implicit: true, .. });
                let style = style.kind();
                let (text, written) = if omitted { ("".into(), "") } else { (value, written) };
                self.count(text.len() + 1, depth, place)?;
                let is_text = tagged_as_text.unwrap_or(style != Style::Plain);
                Some(Node { place, value: Value::Scalar(Scalar { text, written, style, is_text }) })
            }
            Event::SequenceStart { .. } => {
                self.count(1, depth + 1, place)?;
                let mut items = Vec::new();
                while let Some(item) = self.node(depth + 1)? {
                    items.push(item);
                }
                let place = items.first().map_or(place, |item| item.place);
                Some(Node { place, value: Value::List(items.into()) })
            }
            Event::MappingStart { .. } => {
                self.count(1, depth + 1, place)?;
                let mut pairs = Vec::new();
                while let Some(key) = self.node(depth + 1)? {
                    pairs.extend(self.node(depth + 1)?.map(|value| (key, value)));
                }
                let place = pairs.first().map_or(place, |(key, _)| key.place);
                Some(Node { place, value: Value::Map(pairs.into()) })
            }
            Event::Alias { anchor_id, .. } => {
                let circular = || Fault::new(place, "this alias stands inside what it names");
                let named = self.anchors.get(&anchor_id).cloned().ok_or_else(circular)?;
                self.count(named.size, depth + named.height, place)?;
                Some(named.node)
            }
            _ => None,
        };
        if let (Some(anchor), Some(node)) = (anchor, &node) {
            let (size, height) = (self.size - size_before, self.deepest - depth);
            self.anchors.insert(anchor, Anchored { node: node.clone(), size, height });
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(node)
    }

    fn count(&mut self, size: usize, depth: usize, place: usize) -> Result<(), Fault> {
        self.size += size;
        self.deepest = depth;
        if depth > MAX_DEPTH {
            Err(Fault::new(place, TOO_DEEP))
        } else if self.size > self.source.text.len() + MAX_ALIASED_BYTES {
            Err(Fault::new(place, TOO_LARGE))
        } else {
            Ok(())
        }
    }
}

/// The bytes of a scalar. In double quotes `\xff` is one byte, as it is in a command.
///
/// The parser takes that escape for the character U+00FF. To tell which characters were written
/// so, the scalar is parsed again with the first digit of each such escape changed.
pub fn bytes<'s>(scalar: &'s Scalar) -> Cow<'s, [u8]> {
    let Scalar { text, written, style, .. } = scalar;
    if *style != Style::DoubleQuoted || text.is_ascii() || !written.contains("\\x") {
        return text.as_bytes().into();
    }
    let mut changed = (*written).to_owned();
    for (at, _) in written.match_indices("\\x") {
        if written[at + 2..].starts_with(|digit: char| digit.is_ascii_hexdigit()) {
            changed.replace_range(at + 2..at + 3, "0");
        }
    }
    let mut events = Parser::new_from_str(&changed).map_while(Result::ok);
    let other = events.find_map(|(event, _)| Some(event.scalar()?.0.to_owned()));
    let mut bytes = Vec::with_capacity(text.len());
    for (c, other) in text.chars().zip(other.as_deref().unwrap_or(text).chars()) {
        if c == other {
            bytes.extend(c.encode_utf8(&mut [0; 4]).bytes())
        } else {
            bytes.push(c as u8)
        }
    }
    bytes.into()
}

fn explain(error: &ScanError, source: &Source) -> Fault {
    let place = error.marker().byte_offset().unwrap_or_default();
    let cause = match error.kind() {
        ErrorKind::RecursionLimitExceeded => TOO_DEEP.to_owned(),
        ErrorKind::UnclosedQuotedScalar | ErrorKind::DocumentIndicatorInQuotedScalar => {
            "this quote is never closed".to_owned()
        }
        ErrorKind::TabInPlainScalar => {
            "the line after this has a tab in its indent: indent with spaces".to_owned()
        }
        _ => {
            let line = source.line_of(place);
            // A slip often shows only once the next line is read.
            let slip =
                [line, line.max(2) - 1].into_iter().find_map(|n| likely_slip(source.line(n)));
            format!("not valid YAML{}: {}", slip.unwrap_or_default(), error.info())
        }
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

//! The checks that stand on a step.

use ttlsim_engine::{Bytes, Db, Event, Propagated};

use super::line;
use super::saves::SavedNames;
use super::steps::Counter;
use super::tree::{Fault, Fields, Node, Source, Value};
use crate::scenario::checks::{Checks, Stream};
use crate::scenario::expect::Expect;

pub const FORMS: &[&str] =
    &["int", "text", "error", "between", "one_of", "exactly", "saved", "field"];

pub fn checks(
    fields: Fields,
    source: &Source,
    saved: &SavedNames,
    i: Counter,
) -> Result<Option<Box<Checks>>, Fault> {
    let reply = match (fields.get("expect"), fields.get("error")) {
        (Some(_), Some(error)) => {
            return Err(error.fault("a step has `expect` or `error`, not both"));
        }
        (Some(value), None) => Some(expect(value, saved, i)?),
        (None, Some(start)) => Some(form("error", start, saved, i)?),
        (None, None) => None,
    };
    let pushes = fields.get("pushes").map(|list| pushes(list, source, i)).transpose()?;
    let events = fields.get("events").map(|list| events(list, source, i)).transpose()?;
    let propagates = fields.get("propagates").map(|list| stream(list, source, i)).transpose()?;
    let checks = Checks { reply, pushes, events, propagates, node: None };
    Ok((checks != Checks::default()).then(|| Box::new(checks)))
}

fn expect(node: &Node, saved: &SavedNames, i: Counter) -> Result<Expect, Fault> {
    const WANTED: &str = "a reply (`null` for nil, `\"\"` for the empty string)";
    match &node.value {
        Value::Scalar(_) if node.is_null() && !node.is_blank() => Ok(Expect::Nil),
        Value::Scalar(_) => i.data(node, WANTED).map(Expect::Scalar),
        Value::List(items) => all(items, saved, i).map(Expect::List),
        Value::Map(_) => match node.fields(WANTED, FORMS)?.iter().collect::<Vec<_>>()[..] {
            [(name, _, value)] => form(name, value, saved, i),
            _ => Err(node.fault("this needs exactly one key, as in `{int: 6}`")),
        },
    }
}

fn all(items: &[Node], saved: &SavedNames, i: Counter) -> Result<Vec<Expect>, Fault> {
    items.iter().map(|item| expect(item, saved, i)).collect()
}

fn form(name: &str, value: &Node, saved: &SavedNames, i: Counter) -> Result<Expect, Fault> {
    let integer = |node: &Node| {
        i.fill(&node.literal("an integer")?.text)
            .parse::<i64>()
            .map_err(|_| node.unexpected("an integer"))
    };
    Ok(match name {
        "int" => Expect::Int(integer(value)?),
        "text" => Expect::Text(i.data(value, "text")?),
        "error" => Expect::Error(i.data(value, "text")?),
        "exactly" => Expect::Exactly(i.fill(&value.literal("text")?.text).into_owned()),
        "saved" => Expect::Saved(saved.recall(value, i)?),
        "field" => match value.list("`[NAME, REPLY]`")? {
            [name, inner] => {
                Expect::Field(i.data(name, "a field's name")?, expect(inner, saved, i)?.into())
            }
            _ => return Err(value.fault("`field` takes a name and what is expected of it")),
        },
        "one_of" => match value.list("a list of replies")? {
            [] => return Err(value.fault("`one_of` is empty, so nothing would match")),
            items => Expect::OneOf(all(items, saved, i)?),
        },
        _ => match value.list("`[LOW, HIGH]`")? {
            [low, high] if integer(low)? <= integer(high)? => {
                Expect::Between(integer(low)?, integer(high)?)
            }
            _ => return Err(value.fault("`between` takes two integers, the lower one first")),
        },
    })
}

/// The words of a list's item: a line to split, or already a list.
fn item_words(item: &Node, wanted: &str, source: &Source, i: Counter) -> Result<Vec<Bytes>, Fault> {
    match &item.value {
        Value::List(words) => words.iter().map(|word| i.data(word, wanted)).collect(),
        _ => line::words(item, wanted, source, i),
    }
}

fn pushes(list: &Node, source: &Source, i: Counter) -> Result<Vec<Vec<Bytes>>, Fault> {
    let push = |item| item_words(item, "a push, as `invalidate KEY`", source, i);
    list.list("a list of pushes (`[]` for none)")?.iter().map(push).collect()
}

fn events(list: &Node, source: &Source, i: Counter) -> Result<Vec<Event>, Fault> {
    const WANTED: &str = "an event, as `EVENT KEY` or `EVENT KEY DB`";
    let event = |item: &Node| {
        let (name, key, db) = match &item_words(item, WANTED, source, i)?[..] {
            [name, key] => (name.clone(), key.clone(), Some(Db(0))),
            [name, key, number] => (name.clone(), key.clone(), Db::parse(number)),
            _ => return Err(item.unexpected(WANTED)),
        };
        Ok(Event { name, key, db: db.ok_or_else(|| item.unexpected(WANTED))? })
    };
    list.list("a list of events (`[]` for none)")?.iter().map(event).collect()
}

fn stream(list: &Node, source: &Source, i: Counter) -> Result<Stream, Fault> {
    const WANTED: &str = "a command";
    let mut stream = Stream::default();
    let mut selected = Db(0);
    for item in list.list("a list of commands (`[]` for none)")? {
        let args = item_words(item, WANTED, source, i)?;
        match &args[..] {
            [] => return Err(item.unexpected(WANTED)),
            [name, number] if name.is("SELECT") => {
                selected =
                    Db::parse(number).ok_or_else(|| item.unexpected("`SELECT` and a number"))?;
                stream.pins_databases = true;
            }
            _ => stream.commands.push(Propagated { db: selected, args }),
        }
    }
    Ok(stream)
}

//! What a step saves, and the names that later steps use for it.

use std::collections::HashSet;

use super::steps::Counter;
use super::tree::{Fault, Node, Value, brief};
use crate::scenario::part::{Part, Save};

/// `save: NAME`, or `save: {NAME: PATH, ...}`.
pub fn saves(node: &Node, i: Counter) -> Result<Vec<Save>, Fault> {
    const WANTED: &str = "a name for the reply, or a map of names to its parts";
    if !matches!(node.value, Value::Map(_)) {
        return Ok(vec![Save::whole(i.fill(node.spelling(WANTED)?))]);
    }
    let save = |(name, _, path): (&str, _, &Node)| {
        let path = path.one_or_more().iter().map(|one| part(one, i)).collect::<Result<_, _>>()?;
        Ok(Save { name: i.fill(name).into_owned(), path })
    };
    let all: Vec<_> = node.map(WANTED)?.iter().map(save).collect::<Result<_, Fault>>()?;
    if all.is_empty() { Err(node.fault("`save` is empty")) } else { Ok(all) }
}

fn part(node: &Node, i: Counter) -> Result<Part, Fault> {
    const WANTED: &str = "the number of an item, from 0, or the name of a field";
    let scalar = node.literal(WANTED)?;
    match i.fill(&scalar.text).parse::<i64>() {
        Ok(number) if !scalar.is_text => {
            usize::try_from(number).map(Part::Item).map_err(|_| node.unexpected(WANTED))
        }
        _ => i.data(node, WANTED).map(Part::Field),
    }
}

/// The names under which the steps so far have saved values.
#[derive(Default)]
pub struct SavedNames(pub HashSet<String>);

impl SavedNames {
    /// The `NAME` of a `{saved: NAME}`.
    pub fn recall(&self, name: &Node, i: Counter) -> Result<String, Fault> {
        let filled = i.fill(name.spelling("a name")?).into_owned();
        match self.0.contains(&filled) {
            true => Ok(filled),
            false => Err(name.fault(format!("no earlier step has `save: {}`", brief(&filled)))),
        }
    }
}

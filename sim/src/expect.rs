//! What a scenario may expect of a reply, and whether a reply meets it.

use std::collections::HashMap;

use ttlsim_engine::{Bytes, Reply};

use crate::normalise::Layout;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expect {
    /// Any scalar with this text: `6` is the integer or the string.
    Scalar(Bytes),
    /// Either kind of nil.
    Nil,
    /// An array, a set, or a map's keys and values in turn.
    List(Vec<Expect>),
    Int(i64),
    /// A string or a status, never a number.
    Text(Bytes),
    /// An error that starts with this.
    Error(Bytes),
    /// An integer, or the text of one, with both ends included.
    Between(i64, i64),
    OneOf(Vec<Expect>),
    /// The reply as a transcript shows it, which tells every type and byte apart.
    Exactly(String),
}

/// The text of a reply that is a single value.
pub fn scalar_text(reply: &Reply) -> Option<Bytes> {
    match reply {
        Reply::Status(text) | Reply::Bulk(text) | Reply::Double(text) => Some(text.clone()),
        Reply::Int(number) => Some((*number).into()),
        Reply::Bool(truth) => Some(truth.to_string().into()),
        _ => None,
    }
}

/// The replies inside a reply, if it is one that holds others.
pub fn items(reply: &Reply) -> Option<Vec<&Reply>> {
    match reply {
        Reply::Array(items) | Reply::Set(items) => Some(items.iter().collect()),
        Reply::Map(pairs) => Some(pairs.iter().flat_map(|(key, value)| [key, value]).collect()),
        _ => None,
    }
}

impl Expect {
    /// The plainest expectation that this reply meets and, as far as scalars go, no other does.
    pub fn exact(reply: &Reply) -> Self {
        match reply {
            Reply::Int(number) => Self::Int(*number),
            _ => Self::Exactly(reply.to_string()),
        }
    }

    pub fn matches(&self, reply: &Reply, layout: &Layout) -> bool {
        match (self, reply) {
            (Self::Scalar(text), _) => scalar_text(reply).as_ref() == Some(text),
            (Self::Nil, Reply::Nil | Reply::NilArray) => true,
            (Self::Int(wanted), Reply::Int(number)) => wanted == number,
            (Self::Text(wanted), Reply::Bulk(text) | Reply::Status(text)) => wanted == text,
            (Self::Error(start), Reply::Error(text)) => text.starts_with(start),
            (Self::Between(low, high), _) => scalar_text(reply)
                .and_then(|text| str::from_utf8(&text).ok()?.parse().ok())
                .is_some_and(|number: i64| (*low..=*high).contains(&number)),
            (Self::OneOf(options), _) => options.iter().any(|one| one.matches(reply, layout)),
            (Self::Exactly(text), _) => reply.to_string() == *text,
            (Self::List(wanted), _) => items(reply)
                .filter(|items| items.len() == wanted.len())
                .is_some_and(|items| match layout.open_group(reply) {
                    Some(size) => match_in_any_order(wanted, &items, size),
                    None => (wanted.iter().zip(items).enumerate())
                        .all(|(at, (wanted, item))| wanted.matches(item, layout.of_item(at))),
                }),
            _ => false,
        }
    }

    /// Whether an error is what this asks for.
    pub fn is_error(&self) -> bool {
        match self {
            Self::Error(_) => true,
            Self::Exactly(text) => text.starts_with("(error)"),
            Self::OneOf(options) => options.iter().any(Self::is_error),
            _ => false,
        }
    }
}

/// Whether the groups of `size` expectations and of `size` items can be paired off. Plain scalars
/// are looked up, so that a long list costs no more than its length; finer forms need a search.
fn match_in_any_order(wanted: &[Expect], items: &[&Reply], size: usize) -> bool {
    let mut by_text = HashMap::<_, Vec<_>>::new();
    for group in items.chunks(size) {
        let texts: Option<Vec<_>> = group.iter().map(|item| scalar_text(item)).collect();
        by_text.entry(texts).or_default().push(group);
    }
    let mut finer = Vec::new();
    for group in wanted.chunks(size) {
        let text =
            |one: &Expect| if let Expect::Scalar(text) = one { Some(text.clone()) } else { None };
        let texts: Option<Vec<_>> = group.iter().map(text).collect();
        if texts.is_none() {
            finer.push(group);
        } else if by_text.get_mut(&texts).and_then(Vec::pop).is_none() {
            return false;
        }
    }
    let left: Vec<_> = by_text.into_values().flatten().collect();
    let fits = |want: usize, item: usize| {
        finer[want].iter().zip(left[item]).all(|(one, item)| one.matches(item, &Layout::Fixed))
    };
    let mut owners = vec![None; left.len()];
    (0..finer.len()).all(|want| claim(want, &fits, &mut owners, &mut vec![false; left.len()]))
}

/// Finds `want` an item, moving that item's owner to another if need be.
fn claim(
    want: usize,
    fits: &impl Fn(usize, usize) -> bool,
    owners: &mut [Option<usize>],
    tried: &mut [bool],
) -> bool {
    let free = (0..owners.len()).find(|&item| owners[item].is_none() && fits(want, item));
    let found = free.or_else(|| {
        (0..owners.len()).find(|&item| {
            fits(want, item)
                && !std::mem::replace(&mut tried[item], true)
                && owners[item].is_some_and(|owner| claim(owner, fits, owners, tried))
        })
    });
    found.inspect(|&item| owners[item] = Some(want)).is_some()
}

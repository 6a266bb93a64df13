//! Whether a reply meets what a scenario expects of it.

use std::collections::HashMap;

use ttlsim_engine::Reply;

use crate::run::normalise::Layout;
use crate::scenario::expect::{Expect, items, scalar_text};
use crate::scenario::part::Part;

/// `layout` says which parts of the reply may come in any order.
pub fn matches(expected: &Expect, reply: &Reply, layout: &Layout) -> bool {
    match (expected, reply) {
        (Expect::Scalar(text), _) => scalar_text(reply).as_ref() == Some(text),
        (Expect::Nil, Reply::Nil | Reply::NilArray) => true,
        (Expect::Int(wanted), Reply::Int(number)) => wanted == number,
        (Expect::Text(wanted), Reply::Bulk(text) | Reply::Status(text)) => wanted == text,
        (Expect::Error(start), Reply::Error(text)) => text.starts_with(start),
        (Expect::Between(low, high), _) => scalar_text(reply)
            .and_then(|text| str::from_utf8(&text).ok()?.parse().ok())
            .is_some_and(|number: i64| (*low..=*high).contains(&number)),
        (Expect::OneOf(options), _) => options.iter().any(|one| matches(one, reply, layout)),
        (Expect::Exactly(text), _) => reply.to_string() == *text,
        (Expect::Field(name, wanted), _) => (Part::Field(name.clone()).of(reply))
            .is_some_and(|value| matches(wanted, &value, &Layout::Fixed)),
        (Expect::List(wanted), _) => items(reply)
            .filter(|items| items.len() == wanted.len())
            .is_some_and(|items| match layout.open_group(reply) {
                Some(size) => match_in_any_order(wanted, &items, size),
                None => (wanted.iter().zip(items).enumerate())
                    .all(|(at, (wanted, item))| matches(wanted, item, layout.of_item(at))),
            }),
        _ => false,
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
        finer[want].iter().zip(left[item]).all(|(one, item)| matches(one, item, &Layout::Fixed))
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

//! What `XREAD` and `XREADGROUP` do with `BLOCK`.

use super::GroupAt;
use super::reads::{Request, read_one, reply_of};
use crate::blocking::{Awaited, Wait};
use crate::context::Context;
use crate::errors::{Fallible, err};
use crate::numbers::parse_int;
use crate::store::{Stream, StreamId};
use crate::{Behaviour, Bytes, Reply, UnixMs};

/// The most entries that a client without a `COUNT` gets, in a release that serves it directly.
const DEFAULT_COUNT: usize = 1000;

/// The deadline that the word after `BLOCK` gives. `name` is the command as the client spelt it.
pub fn deadline(cx: &mut Context, name: &Bytes, word: &Bytes) -> Fallible<Option<UnixMs>> {
    if cx.script.is_some() && cx.meets(Behaviour::ScriptsRefuseBlockOption) {
        return Err(err(&format!("{name} command is not allowed with BLOCK option from scripts")));
    }
    let millis = parse_int(word).ok_or_else(|| err("timeout is not an integer or out of range"))?;
    cx.wait_deadline(millis)
}

/// Waits for entries after the ids in `starts`.
pub fn wait(cx: &mut Context, args: &[Bytes], request: &Request, starts: &[StreamId]) -> Fallible {
    let Some(deadline) = request.deadline else { return Ok(cx.nil_array()) };
    // `$` keeps the meaning that it has now.
    let mut args = args.to_vec();
    for (word, &start) in args.iter_mut().rev().zip(starts.iter().rev()) {
        if word.is("$") {
            *word = start.into();
        }
    }
    let (keys, in_group) = (request.keys.to_vec(), request.reader.is_some());
    cx.block(Wait { args, keys, awaited: Awaited::Stream, in_group, deadline })
}

/// Serves a blocked client from the one stream that is ready, or leaves it waiting.
pub fn read_offered(cx: &mut Context, args: &[Bytes], request: Request, key: &Bytes) -> Fallible {
    let slot = cx.keys().find(key).expect("an offered key is stored");
    let place = request.keys.iter().position(|it| it == key).expect("the client named the key");
    let (start, read_up_to) = match request.reader {
        None => super::ids::id(&request.ids[place]).map(|id| (id, id))?,
        Some((group, _)) => {
            let at = GroupAt::within(cx, Some(slot), key, group)?.ok_or_else(|| {
                Reply::error(
                    "NOGROUP the consumer group this client was blocked on no longer exists",
                )
            })?;
            (StreamId::MAX, at.get(cx).last_id)
        }
    };
    if cx.at::<Stream>(slot)?.last_id <= read_up_to {
        return wait(cx, args, &request, &[]);
    }
    let count = if request.count == usize::MAX { DEFAULT_COUNT } else { request.count };
    let request = Request { count, ..request };
    let entries = read_one(cx, &request, key, start)?;
    if entries.is_none() && request.reader.is_some() {
        cx.doubt("waking a consumer for entries that have been deleted");
    }
    Ok(reply_of(cx, vec![(key.into(), entries.unwrap_or(Reply::Array(Vec::new())))]))
}

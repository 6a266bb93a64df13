//! Adding, listing and removing a stream's entries.

use super::{entry_reply, ids, lag};
use crate::commands::Arg::{
    self, Count, Field, Id, IdBound, Key, NewId, OneOf, Optional, Options, Repeat, Seq, Token,
    Value,
};
use crate::commands::{Command, Flags, read, write};
use crate::context::{Access, Context, Origin};
use crate::errors::{self, Fallible, err};
use crate::numbers::int;
use crate::store::{Slot, Stream, StreamId, Threshold, ValueType};
use crate::{Behaviour, Bytes, Reply};

const EXACT: Arg = Optional(&[Token("=")]);
const LIMIT: Arg = Optional(&[Token("LIMIT"), Count]);
const TRIM: Arg = OneOf(&[
    Seq(&[Token("MAXLEN"), OneOf(&[Seq(&[Token("~"), Count, LIMIT]), Seq(&[EXACT, Count])])]),
    Seq(&[Token("MINID"), OneOf(&[Seq(&[Token("~"), Id, LIMIT]), Seq(&[EXACT, Id])])]),
]);
const XADD: &[Arg] = &[Key, Options(&[Token("NOMKSTREAM"), TRIM]), NewId, Repeat(&[Field, Value])];
const RANGE: &[Arg] = &[Key, IdBound, IdBound, Optional(&[Token("COUNT"), Count])];
const COUNTS: Arg =
    Options(&[Seq(&[Token("ENTRIESADDED"), Count]), Seq(&[Token("MAXDELETEDID"), Id])]);

pub const COMMANDS: &[Command] = &[
    write("XADD", -5, XADD, xadd).since(5, 0),
    write("XTRIM", -4, &[Key, TRIM], xtrim).since(5, 0).with(Flags::FREES),
    write("XDEL", -3, &[Key, Repeat(&[Id])], xdel).since(5, 0).with(Flags::FREES),
    write("XSETID", -3, &[Key, Id, COUNTS], xsetid)
        .since(5, 0)
        .extended_by(Behaviour::StreamsCountEntries),
    read("XLEN", 2, &[Key], |cx, args| Ok(cx.read(&args[1])?.map_or(0, Stream::len).into()))
        .since(5, 0),
    read("XRANGE", -4, RANGE, |cx, args| range(cx, args, false)).since(5, 0),
    read("XREVRANGE", -4, RANGE, |cx, args| range(cx, args, true)).since(5, 0),
];

/// How many entries a trim with `~` and no `LIMIT` removes at most.
const DEFAULT_LIMIT: usize = 10_000;

/// Options of Redis 8.
const UNMODELLED: [&str; 5] = ["KEEPREF", "DELREF", "ACKED", "IDMP", "IDMPAUTO"];

#[derive(Clone, Copy, Default)]
enum WantedId {
    #[default]
    Clock,
    NextIn(u64),
    Exactly(StreamId),
}

/// The options of `XADD` or `XTRIM`.
#[derive(Default)]
struct Request {
    /// With the place of its word.
    threshold: Option<(Threshold, usize)>,
    /// Present for a trim with `~`.
    limit: Option<usize>,
    is_approximate: bool,
    must_exist: bool,
    id: WantedId,
    id_place: usize,
}

fn not_negative(word: &Bytes, option: &str) -> Fallible<usize> {
    int(word)?.try_into().map_err(|_| err(&format!("The {option} argument must be >= 0.")))
}

fn wanted_id(cx: &mut Context, word: &Bytes) -> Fallible<WantedId> {
    match word.strip_suffix(b"-*").filter(|ms| !ms.contains(&b'-')).map(ids::id) {
        _ if word.is("*") => Ok(WantedId::Clock),
        Some(Ok(id)) if cx.meets(Behaviour::StreamsCountEntries) => Ok(WantedId::NextIn(id.ms)),
        _ => ids::id(word).map(WantedId::Exactly),
    }
}

fn parse(cx: &mut Context, args: &[Bytes], adds: bool) -> Fallible<Request> {
    let (mut request, mut limit, mut place) = (Request::default(), None, 2);
    while let Some([word, rest @ ..]) = args.get(place..) {
        if (word.is("MAXLEN") || word.is("MINID")) && !rest.is_empty() {
            if request.threshold.is_some() {
                return Err(err(
                    "syntax error, MAXLEN and MINID options at the same time are not compatible",
                ));
            }
            let has_sign = rest.len() > 1 && (rest[0].is("~") || rest[0].is("="));
            request.is_approximate = has_sign && rest[0].is("~");
            place += 1 + usize::from(has_sign);
            let threshold = match word.is("MAXLEN") {
                true => Threshold::MaxLen(not_negative(&args[place], "MAXLEN")?),
                false => Threshold::MinId(ids::id(&args[place])?),
            };
            request.threshold = Some((threshold, place));
        } else if word.is("LIMIT") && !rest.is_empty() {
            limit = Some(not_negative(&rest[0], "LIMIT")?);
            place += 1;
        } else if UNMODELLED.iter().any(|option| word.is(option)) {
            return Err(cx.unmodelled(format!("{} {word}", cx.name())));
        } else if !adds {
            return Err(errors::syntax());
        } else if word.is("NOMKSTREAM") {
            request.must_exist = true;
        } else {
            request.id = wanted_id(cx, word)?;
            break;
        }
        place += 1;
    }
    request.id_place = place;
    let refusal = match (request.threshold, limit) {
        (None, Some(1..)) => "LIMIT cannot be used without specifying a trimming strategy",
        (None, _) if !adds => "XTRIM must be called with a trimming strategy",
        // A primary propagates `~` as `=`, and leaves `LIMIT` in.
        (_, Some(_)) if !request.is_approximate && cx.origin == Origin::Client => {
            "LIMIT cannot be used without the special ~ option"
        }
        _ => {
            let limit =
                limit.map_or(DEFAULT_LIMIT, |most| if most == 0 { usize::MAX } else { most });
            return Ok(Request { limit: request.is_approximate.then_some(limit), ..request });
        }
    };
    Err(err(&format!("syntax error, {refusal}")))
}

/// Trims as asked, and says how many entries went. `echo` gets an exact trim in place of `~`.
fn trim(cx: &mut Context, slot: Slot, request: &Request, echo: &mut [Bytes]) -> Fallible<usize> {
    let Some((threshold, place)) = request.threshold else { return Ok(0) };
    if matches!(threshold, Threshold::MinId(_))
        && !cx.has(Behaviour::StreamsCountEntries)
        && cx.at::<Stream>(slot)?.has_wide_block()
    {
        return Err(cx.unmodelled("MINID on ids far apart, which this release cuts to 32 bits"));
    }
    let stream = cx.at::<Stream>(slot)?;
    let removed = stream.trim(threshold, request.limit);
    if request.is_approximate {
        echo[place - 1] = "=".into();
        echo[place] = match threshold {
            Threshold::MaxLen(_) => (stream.len() as i64).into(),
            Threshold::MinId(_) => stream.first_block_id().unwrap_or(StreamId::MAX).into(),
        };
    }
    if removed > 0 {
        cx.notify("xtrim", &echo[1]);
    }
    Ok(removed)
}

fn xadd(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let request = parse(cx, args, true)?;
    let words = args.get(request.id_place + 1..).unwrap_or_default();
    if words.is_empty() || words.len() % 2 == 1 {
        let is_bare = cx.meets(Behaviour::BareCommandNames);
        return Err(if is_bare {
            err("wrong number of arguments for XADD")
        } else {
            errors::arity("XADD")
        });
    }
    if matches!(request.id, WantedId::Exactly(StreamId::MIN)) {
        return Err(err("The ID specified in XADD must be greater than 0-0"));
    }
    let slot = match cx.find_as::<Stream>(&args[1], Access::Write)? {
        Some(slot) => slot,
        None if request.must_exist => return Ok(Reply::Nil),
        None => cx.insert(&args[1], Stream::default().into_value()),
    };
    let last = cx.at::<Stream>(slot)?.last_id;
    let next = last.next().ok_or_else(|| {
        err("The stream has exhausted the last possible ID, unable to add more items")
    })?;
    let id = match request.id {
        WantedId::Clock => next.max(StreamId { ms: cx.now.0 as u64, seq: 0 }),
        WantedId::NextIn(ms) if ms != last.ms => StreamId { ms, seq: 0 },
        WantedId::NextIn(ms) if ms == next.ms => next,
        WantedId::NextIn(_) => return Err(cx.unmodelled("XADD past the last sequence number")),
        WantedId::Exactly(id) => id,
    };
    if id <= last {
        return Err(err(
            "The ID specified in XADD is equal or smaller than the target stream top item",
        ));
    }
    cx.at::<Stream>(slot)?.append(id, words);
    cx.wrote(&args[1], "xadd");
    cx.signal(&args[1]);
    let mut echo = args.to_vec();
    trim(cx, slot, &request, &mut echo)?;
    if !matches!(request.id, WantedId::Exactly(_))
        || (args[request.id_place] != id.into() && !cx.meets(Behaviour::StreamsCountEntries))
    {
        echo[request.id_place] = id.into();
    }
    cx.propagate_as(echo);
    Ok(id.into())
}

fn xtrim(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let request = parse(cx, args, false)?;
    let Some(slot) = cx.find_as::<Stream>(&args[1], Access::Write)? else {
        return Ok(Reply::Int(0));
    };
    let mut echo = args.to_vec();
    let removed = trim(cx, slot, &request, &mut echo)?;
    if removed > 0 {
        cx.touch(&args[1]);
        cx.propagate_as(echo);
    }
    Ok(removed.into())
}

fn xdel(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let Some(stream) = cx.write::<Stream>(&args[1])? else { return Ok(Reply::Int(0)) };
    let doomed = args[2..].iter().map(|word| ids::id(word)).collect::<Fallible<Vec<_>>>()?;
    let removed = doomed.into_iter().filter(|&id| stream.remove(id)).count();
    cx.removed(&args[1], removed, "xdel")
}

fn xsetid(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let too_small = |than: &str| err(&format!("The ID specified in XSETID is smaller than {than}"));
    let id = ids::id(&args[2]);
    if id.is_err() && !cx.meets(Behaviour::StreamsCountEntries) {
        cx.write::<Stream>(&args[1])?.ok_or_else(errors::no_such_key)?;
    }
    let (id, mut added, mut max_deleted) = (id?, None, StreamId::MIN);
    for option in args[3..].chunks(2) {
        match option {
            [name, count] if name.is("ENTRIESADDED") => {
                if *added.insert(lag::count(cx, count)?) < 0 {
                    return Err(err("entries_added must be positive"));
                }
            }
            [name, word] if name.is("MAXDELETEDID") => {
                max_deleted = ids::id(word)?;
                if id < max_deleted {
                    return Err(too_small("the provided max_deleted_entry_id"));
                }
            }
            _ => return Err(errors::syntax()),
        }
    }
    let slot = cx.find_as::<Stream>(&args[1], Access::Write)?.ok_or_else(errors::no_such_key)?;
    if id < cx.at::<Stream>(slot)?.max_deleted && cx.meets(Behaviour::XsetidRespectsDeletions) {
        return Err(too_small("current max_deleted_entry_id"));
    }
    let stream = cx.at::<Stream>(slot)?;
    if Some(id) < stream.top_id() {
        return Err(too_small("the target stream top item"));
    } else if added.is_some_and(|added| added < stream.len() as i64) {
        return Err(err(
            "The entries_added specified in XSETID is smaller than the target stream length",
        ));
    }
    (stream.last_id, stream.added) = (id, added.unwrap_or(stream.added));
    if max_deleted != StreamId::MIN {
        stream.max_deleted = max_deleted;
    }
    cx.notify("xsetid", &args[1]);
    cx.changed();
    Ok(Reply::ok())
}

fn range(cx: &mut Context, args: &[Bytes], reverse: bool) -> Fallible {
    let (from, to) = if reverse { (&args[3], &args[2]) } else { (&args[2], &args[3]) };
    let (first, last, mut count) = (ids::start(from)?, ids::end(to)?, usize::MAX);
    for option in args[4..].chunks(2) {
        match option {
            [name, number] if name.is("COUNT") => count = int(number)?.max(0) as usize,
            _ => return Err(errors::syntax()),
        }
    }
    let nil = cx.nil_array();
    let Some(stream) = cx.read::<Stream>(&args[1])? else { return Ok(Reply::Array(Vec::new())) };
    let entries = stream.range(first, last).map(entry_reply);
    Ok(match reverse {
        _ if count == 0 => nil,
        true => entries.rev().take(count).collect(),
        false => entries.take(count).collect(),
    })
}

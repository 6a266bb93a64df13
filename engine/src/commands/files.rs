//! Commands that write or load the node's files. A save in the background is over at once.

use super::Arg::{Optional, Token};
use super::{Command, Flags, Timing, read};
use crate::context::Context;
use crate::errors::Fallible;
use crate::{AofRequest, Behaviour, Bytes, Reply, Source};

const FILES: Flags = Flags::KEYSPACE.union(Flags::ADMIN);

pub const COMMANDS: &[Command] = &[
    read("SAVE", 1, &[], save).timing(Timing::Outside).with(FILES),
    read("BGSAVE", -1, &[Optional(&[Token("SCHEDULE")])], bgsave).with(FILES.union(Flags::FORKS)),
    read("BGREWRITEAOF", 1, &[], bgrewriteaof).with(FILES.union(Flags::FORKS)),
];

fn save(cx: &mut Context, _: &[Bytes]) -> Fallible {
    if cx.place_in_exec.is_some() {
        // It resets the count of changes, by which the server decides whether to propagate `EXEC`.
        return Err(cx.unmodelled("SAVE in a transaction"));
    }
    cx.node.saved = Some(cx.node.save());
    Ok(Reply::ok())
}

/// A served node has no files, and in a transaction a server puts the work off.
fn require_files(cx: &mut Context, what: &str) -> Fallible<()> {
    match cx.place_in_exec {
        _ if cx.serving.is_some() => Err(cx.unmodelled(what)),
        Some(_) => Err(cx.unmodelled(format!("{what} in a transaction"))),
        None => Ok(()),
    }
}

/// Whom a load wakes or sends invalidations, and when, depends on how the server reads its connections.
fn require_quiet_load(cx: &mut Context, what: &str) -> Fallible<()> {
    if cx.node.blocking.is_used() {
        return Err(cx.unmodelled(format!("{what} while a client is blocked")));
    }
    if cx.node.tracking.has_tracker() {
        return Err(cx.unmodelled(format!("{what} while a client tracks keys")));
    }
    require_files(cx, what)
}

fn bgsave(cx: &mut Context, args: &[Bytes]) -> Fallible {
    require_files(cx, "BGSAVE")?;
    cx.fork()?;
    if args.len() > 2 || args.get(1).is_some_and(|word| !word.is("SCHEDULE")) {
        return Err(cx.unmodelled(Bytes::line(args)));
    }
    cx.node.saved = Some(cx.node.save());
    Ok(Reply::Status("Background saving started".into()))
}

fn bgrewriteaof(cx: &mut Context, _: &[Bytes]) -> Fallible {
    require_files(cx, "BGREWRITEAOF")?;
    cx.fork()?;
    cx.node.aof_request = cx.node.keeps_aof.then_some(AofRequest::Rewrite);
    Ok(Reply::Status("Background append only file rewriting started".into()))
}

/// `DEBUG RELOAD`. Replicas and the AOF are not told of the dead keys that it drops.
pub fn reload(cx: &mut Context) -> Fallible {
    require_quiet_load(cx, "DEBUG RELOAD")?;
    let image = cx.node.save();
    cx.node.load(cx.now, &image, Source::Rdb);
    cx.node.saved = Some(image);
    Ok(Reply::ok())
}

/// `DEBUG LOADAOF`.
pub fn load_aof(cx: &mut Context) -> Fallible {
    require_quiet_load(cx, "DEBUG LOADAOF")?;
    if !cx.node.keeps_aof || cx.node.pause.is_some() {
        return Err(cx.unmodelled("DEBUG LOADAOF without `persistence: aof`, or during a pause"));
    }
    cx.node.aof_request = Some(AofRequest::Load);
    if cx.node.aof_is_empty && cx.meets(Behaviour::EmptyAofFailsToLoad) {
        return Err(Reply::error("ERR"));
    }
    Ok(Reply::ok())
}

//! Keeping a server that we start away from data that we did not write.
//!
//! Every scenario begins by erasing its server. So a new server must be empty, and must not save
//! over anyone's files.

use std::path::{Path, PathBuf};
use std::{fs, io};

use ttlsim_engine::{Db, Reply};

use super::{Address, Scratch, os};
use crate::resp::{self, Connection};
use crate::target::settings::value_of;

const ADVICE: &str = "ttlsim erases the servers that it starts, so have it keep its files in \
                      the folder that it is given: `{dir}` in a `cmd:`, or else `--dir`";

/// Whether Redis would take this entry of its folder for its own.
fn is_redis_file(path: &Path) -> bool {
    path.ends_with("appendonlydir") || path.extension().is_some_and(|x| x == "rdb" || x == "aof")
}

/// The folder for a shell command that has no `{dir}`, if the current one will not do.
///
/// Redis reads and writes its files in the current folder, from before it can be asked anything. So
/// where the command names Redis, or such files are there, it runs in a stand-in: a folder of links
/// to everything else. The folders above have stand-ins too, so that `..` leads where it did.
pub fn stand_in(command: &str, current: PathBuf, scratch: &Scratch) -> io::Result<Option<PathBuf>> {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let mut words = command.split([' ', '/', '"', '\'']);
    let names_redis = words.any(|word| matches!(word, "redis-server" | "valkey-server"));
    if !names_redis && !entries(&current).any(|entry| is_redis_file(&entry.path())) {
        return Ok(None);
    }
    let root = scratch.join("root");
    let twin = |path: &Path| root.join(path.strip_prefix("/").unwrap_or(path));
    fs::create_dir_all(twin(&current))?;
    for path in current.ancestors().flat_map(entries).map(|entry| entry.path()) {
        let is_data = path.parent() == Some(&current) && is_redis_file(&path);
        if !is_data && !current.starts_with(&path) {
            let link = twin(&path);
            os::symlink(path.as_path(), link.as_path())?;
        }
    }
    Ok(Some(twin(&current)))
}

/// Refuses a new server that has someone's data, and stops one from saving outside `scratch`.
pub fn protect(address: &Address, scratch: &Scratch) -> Result<(), String> {
    if holds_keys(address)? {
        return Err(format!("it already holds keys. {ADVICE}"));
    }
    let setting = |name| value_of(name, |args| ask(address, &[args]));
    let folder = setting("dir")?.map(PathBuf::from);
    let Some(folder) = folder.filter(|dir| dir.is_absolute() && !scratch.contains(dir)) else {
        return Ok(());
    };
    // A server that starts from an AOF has not loaded this file, and `SAVE` would replace it.
    if let Some(file) = setting("dbfilename")?.map(|name| folder.join(name)).filter(|f| f.is_file())
    {
        return Err(format!("it would overwrite {}. {ADVICE}", file.display()));
    }
    ask(address, &[&["CONFIG", "SET", "save", ""], &["CONFIG", "SET", "appendonly", "no"]])
        .map(drop)
}

/// Asks in several ways, because a server may lack any of them, or answer from stale statistics.
fn holds_keys(address: &Address) -> Result<bool, String> {
    let info = ask(address, &[&["INFO", "keyspace"]])?;
    let info = resp::lossy_text(&info);
    if info.split(":keys=").skip(1).any(|count| !count.starts_with('0')) {
        return Ok(true);
    }
    let covers_all_databases = info.contains("# Keyspace");
    for db in (0..if covers_all_databases { 1 } else { Db::COUNT }).map(|db| db.to_string()) {
        let select = ["SELECT", &db];
        let is_first = db == "0";
        if !is_first && ask(address, &[&select])? != Reply::ok() {
            break;
        }
        let in_db = |command: &[&str]| ask(address, &[&select, command][usize::from(is_first)..]);
        if resp::number(&in_db(&["DBSIZE"])?) > Some(0)
            || !resp::items(&in_db(&["KEYS", "*"])?).is_empty()
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The reply to the last of the commands, on a connection of their own. Some servers hang up at a
/// command that they lack, which gives nil.
fn ask(address: &Address, commands: &[&[&str]]) -> Result<Reply, String> {
    let replies =
        address.connect().and_then(|socket| Connection::new(socket).pipeline(commands.to_vec()));
    match replies {
        Ok(mut replies) => Ok(replies.pop().unwrap_or(Reply::Nil)),
        Err(error)
            if matches!(error.kind(), io::ErrorKind::TimedOut | io::ErrorKind::InvalidData) =>
        {
            Err(format!("it cannot be asked whether it holds data: {error}"))
        }
        Err(_) => Ok(Reply::Nil),
    }
}

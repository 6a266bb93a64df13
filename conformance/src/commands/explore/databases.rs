//! Finding every key that an application has stored.

use std::collections::BTreeSet;

use ttlsim_engine::commands::{self, Arg};
use ttlsim_engine::{Bytes, Db, ExpiryInfo};

use super::item::Item;
use crate::exit::Error;
use crate::resp;
use crate::serving::lockstep::{Inspector, Unit};

/// The databases that commands have run in or named, for a server whose `INFO` does not list them.
#[derive(Default)]
pub struct Databases(BTreeSet<Db>);

impl Databases {
    pub fn note(&mut self, unit: &Unit) {
        self.0.insert(unit.db);
        for &args in &unit.commands {
            let roles = commands::find_real(&args[0]).into_iter().flat_map(|row| row.roles(args));
            let named = roles.zip(args).filter(|(role, _)| *role == Some(Arg::Db));
            self.0.extend(
                named.filter_map(|(_, word)| Db::parse(word)).filter(|db| db.0 < Db::COUNT),
            );
        }
    }

    /// The keys of those databases, and of any other that the server lists. A script may select one too.
    pub fn keys(&self, inspector: &mut Inspector) -> Result<Vec<Item>, Error> {
        let info = inspector.call(Db(0), &["INFO".into(), "keyspace".into()])?;
        let info = ExpiryInfo::parse(resp::text(&info).unwrap_or_default());
        let listed = BTreeSet::from_iter(info.fields().filter_map(|field| field.db));
        let mut keys = Vec::new();
        for &db in self.0.union(&listed) {
            keys.extend(keys_in(db, inspector)?);
        }
        Ok(keys)
    }
}

fn keys_in(db: Db, inspector: &mut Inspector) -> Result<Vec<Item>, Error> {
    let (mut cursor, mut items) = (Bytes::from("0"), Vec::new());
    loop {
        let reply = inspector.call(db, &["SCAN".into(), cursor, "COUNT".into(), "1000".into()])?;
        let [next, keys] = resp::items(&reply) else {
            return Err(Error::unavailable(format!(
                "the server cannot list its keys: `SCAN` gives {reply}"
            )));
        };
        let keys = resp::items(keys).iter().filter_map(resp::text);
        items.extend(keys.map(|key| Item { db, key: key.into(), field: None }));
        match resp::text(next) {
            None | Some(b"0") => return Ok(items),
            Some(next) => cursor = next.into(),
        }
    }
}

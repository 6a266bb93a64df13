//! Setting back what a scenario changes with `CONFIG SET`.

use ttlsim_engine::{Bytes, Reply};

use crate::resp;

/// Settings with the values that they had before a scenario changed them.
#[derive(Default)]
pub struct SavedSettings(pub Vec<(Bytes, Bytes)>);

impl SavedSettings {
    /// Saves a setting that is about to change. Returns false if the server does not tell its value.
    pub fn save<E>(
        &mut self,
        name: &Bytes,
        call: impl FnOnce([&[u8]; 3]) -> Result<Reply, E>,
    ) -> Result<bool, E> {
        if self.0.iter().all(|saved| saved.0 != *name) {
            let reply = call([b"CONFIG", b"GET", name])?;
            let Some(value) = resp::setting(&reply) else { return Ok(false) };
            self.0.push((name.clone(), value.into()));
        }
        Ok(true)
    }

    /// The commands that restore them, last first, because one setting may have two names.
    pub fn undo(&self) -> impl Iterator<Item = Vec<Bytes>> {
        let saved = self.0.iter().rev().cloned();
        saved.map(|(name, value)| vec!["CONFIG".into(), "SET".into(), name, value])
    }
}

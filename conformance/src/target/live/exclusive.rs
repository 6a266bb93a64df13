//! Running one scenario alone on a disposable server, which is emptied, configured and then
//! restored.

use std::io;

use ttlsim_engine::{Bytes, Reply};
use ttlsim_sim::run::target::TargetError;
use ttlsim_sim::scenario::{ActiveExpiry, Scenario};

use super::Live;
use super::dial::Link;
use crate::resp;
use crate::target::class::{self, CommandClass, calls};
use crate::target::events::EVENT_CLASSES;
use crate::target::settings::SavedSettings;

/// Why the scenario cannot run even with the server to itself, if it cannot.
pub fn refusal(scenario: &Scenario) -> Option<String> {
    if scenario.sets(EVENT_CLASSES) {
        return Some(format!(
            "`{EVENT_CLASSES}` cannot be set on real time: recording depends on it"
        ));
    }
    calls(scenario).find_map(|args| match args {
        [name, verb, ..] if name.is("ACL") && !verb.is("CAT") => {
            Some("what ACL changes cannot be undone on real time".to_owned())
        }
        [name, ..] if class::classify(args) == CommandClass::SavesInBackground => {
            Some(format!("`{name}` would outlast its step on real time"))
        }
        args => class::refusal(args),
    })
}

/// What sets the server back.
#[derive(Default)]
pub struct Undo {
    commands: Vec<Vec<Bytes>>,
    settings: SavedSettings,
}

fn words<const N: usize>(words: [&str; N]) -> Vec<Bytes> {
    words.map(Bytes::from).into()
}

impl Undo {
    /// Prepares the server, or says what it refuses.
    pub fn prepare(
        &mut self,
        link: &mut Link,
        scenario: &Scenario,
        stops_background: bool,
    ) -> io::Result<Option<String>> {
        let mut commands = vec![words(["FLUSHALL"])];
        let settings = scenario.setup.config.iter();
        commands.extend(settings.map(|(name, value)| words(["CONFIG", "SET", name, value])));
        if stops_background && scenario.setup.active_expiry == ActiveExpiry::Off {
            commands.push(words(["DEBUG", "SET-ACTIVE-EXPIRE", "0"]));
        }
        self.commands.push(words(["FLUSHALL"]));
        for args in commands.iter().map(Vec::as_slice).chain(calls(scenario)) {
            match class::classify(args) {
                CommandClass::Configures => {
                    for name in class::settings_in(args) {
                        self.settings.save(name, |args| link.call(args))?;
                    }
                }
                CommandClass::SwitchesExpiry(_) => {
                    self.commands.push(words(["DEBUG", "SET-ACTIVE-EXPIRE", "1"]));
                }
                _ => {}
            }
        }
        // The scenario may read the server's counters, so they are reset if the server allows it.
        link.call(["CONFIG", "RESETSTAT"])?;
        let replies = link.pipeline(&commands)?;
        let refused = commands.iter().zip(replies).find(|(_, reply)| *reply != Reply::ok());
        Ok(refused.map(|(args, _)| format!("the server refuses `{}`", Bytes::line(args))))
    }

    pub fn commands(&self) -> Vec<Vec<Bytes>> {
        self.commands.iter().cloned().chain(self.settings.undo()).collect()
    }

    /// Ends the run if a setting did not go back, since later scenarios would be judged under it.
    pub fn verify(&self, live: &Live) -> Result<(), TargetError> {
        for (name, value) in &self.settings.0 {
            let found = live.send(&[vec!["CONFIG".into(), "GET".into(), name.clone()]])?;
            if resp::setting(&found[0]) != Some(value) {
                let message = format!("the server would not set `{name}` back to `{value}`");
                return Err(live.lost.get_or_init(|| TargetError::Unavailable(message)).clone());
            }
        }
        Ok(())
    }
}

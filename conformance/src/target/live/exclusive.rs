//! Having a disposable server to one scenario: emptied, set up as it asks, and set back afterwards.

use std::io;

use ttlsim_engine::{Bytes, Reply};
use ttlsim_sim::run::target::TargetError;
use ttlsim_sim::scenario::{ActiveExpiry, Scenario};

use super::Live;
use super::dial::Link;
use crate::resp;

/// Why the scenario cannot run even so, if it cannot.
pub fn refusal(scenario: &Scenario) -> Option<String> {
    let mut calls = scenario.steps.iter().filter_map(|step| step.action.call());
    let mut settings = scenario.setup.config.iter();
    settings.find_map(|(name, _)| crate::target::class::setting_refusal(name.as_bytes())).or_else(
        || {
            calls.find_map(|call| match &call.args[..] {
                [name, verb, ..] if name.is("ACL") && !verb.is("CAT") => {
                    Some("what ACL changes cannot be undone on real time".to_owned())
                }
                args => crate::target::class::refusal(args),
            })
        },
    )
}

/// The commands that set the server back.
#[derive(Default)]
pub struct Undo(Vec<Vec<Bytes>>);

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
        self.0.push(words(["FLUSHALL"]));
        let own = scenario.steps.iter().filter_map(|step| Some(&step.action.call()?.args));
        for args in commands.iter().chain(own) {
            self.foresee(link, args)?;
        }
        // The server's counters are the scenario's to read, where they can be reset.
        link.call(["CONFIG", "RESETSTAT"])?;
        let replies = link.pipeline(&commands)?;
        let refused = commands.iter().zip(replies).find(|(_, reply)| *reply != Reply::ok());
        Ok(refused.map(|(args, _)| format!("the server refuses `{}`", Bytes::line(args))))
    }

    fn foresee(&mut self, link: &mut Link, args: &[Bytes]) -> io::Result<()> {
        match args {
            [name, verb, settings @ ..] if name.is("CONFIG") && verb.is("SET") => {
                for setting in settings.iter().step_by(2) {
                    let found = link.call([b"CONFIG", &b"GET"[..], setting])?;
                    let value = resp::items(&found).get(1).and_then(resp::text);
                    let undo = |value: &[u8]| {
                        vec![name.clone(), verb.clone(), setting.clone(), value.into()]
                    };
                    self.0.extend(value.map(undo));
                }
            }
            [name, verb, _] if name.is("DEBUG") && verb.is("SET-ACTIVE-EXPIRE") => {
                self.0.push(words(["DEBUG", "SET-ACTIVE-EXPIRE", "1"]));
            }
            _ => {}
        }
        Ok(())
    }

    pub fn commands(&self) -> Vec<Vec<Bytes>> {
        self.0.clone()
    }

    /// Ends the run if a setting did not go back, since later scenarios would be judged under it.
    pub fn verify(&self, live: &Live) -> Result<(), TargetError> {
        for command in &self.0 {
            let [config, _, name, value] = &command[..] else { continue };
            let found = live.send(&[vec![config.clone(), "GET".into(), name.clone()]])?;
            if resp::items(&found[0]).get(1).and_then(resp::text) != Some(value) {
                let message = format!("the server would not set `{name}` back to `{value}`");
                return Err(live.lost.get_or_init(|| TargetError::Unavailable(message)).clone());
            }
        }
        Ok(())
    }
}

//! Keeping a run going when the server that all cases share crashes or hangs.
//!
//! Many cases are in flight at a crash, and any of them may have caused it. So their verdicts are
//! discarded, the server is started again, and they are rerun one at a time until one crashes it
//! alone. That one fails, and the rest go back to running together. If none does, the run fails.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use ttlsim_engine::Span;
use ttlsim_sim::judge::fit::{Answer, Probe};
use ttlsim_sim::judge::{Failure, Judge, Verdict, realtime};
use ttlsim_sim::run::target::TargetError;
use ttlsim_sim::scenario::Scenario;
use ttlsim_sim::suite::Case;

use super::attempts::Attempts;
use super::{Live, Options, locked};
use crate::exit::{Error, Exit};
use crate::output::terminal::count;
use crate::resp::url::Url;
use crate::target::Program;

/// How long a server at a URL is given to come back, and how often it is tried meanwhile.
const COMEBACK: Duration = Duration::from_secs(3);
const BETWEEN_TRIES: Duration = Duration::from_millis(50);

/// A server that dies this often with no case in flight is given up, or the run might never end.
const MAX_IDLE_CRASHES: usize = 3;

/// Where a server on real time comes from.
pub enum Origin {
    Program(Program),
    /// `shown` is the URL as messages may have it.
    Url {
        url: Url,
        shown: String,
    },
}

/// A server on real time that any number of threads can judge cases on.
pub struct Supervisor {
    origin: Origin,
    options: Options,
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    live: Arc<Live>,
    /// Whether `live` has crashed, and must be replaced before the next case.
    is_stale: bool,
    /// How many cases are running together.
    running: usize,
    /// While there is one, no new case starts.
    incident: Option<Incident>,
    idle_crashes: usize,
    /// Why there is no server any more, once that is so.
    gone: Option<String>,
    /// The crashes that no case was found to cause.
    unexplained: Vec<String>,
}

/// A crash whose cause is being looked for.
struct Incident {
    crash: TargetError,
    in_flight: Vec<String>,
    /// The cases still to be rerun, by how long they wait and their place in `in_flight`.
    queue: BTreeSet<(Span, usize)>,
    is_explained: bool,
}

/// The result of playing a scenario, and the crash that may have spoiled it.
struct Played<T> {
    result: T,
    crash: Option<TargetError>,
    has_begun: bool,
}

impl Origin {
    fn open(&self, options: &Options) -> Result<Live, Error> {
        match self {
            Self::Program(program) => Live::start(program, options),
            Self::Url { url, shown } => Live::connect(url, shown, options),
        }
    }

    fn reopen(&self, options: &Options) -> Result<Live, String> {
        if matches!(self, Self::Url { .. }) && !options.disposable {
            return Err("is left alone, since finding the cause would crash it again; --disposable allows that".into());
        }
        let began = Instant::now();
        loop {
            match (self.open(options), self) {
                (Ok(live), _) => return Ok(live),
                (Err(why), Self::Program(_)) => return Err(format!("did not start again: {why}")),
                (Err(why), _) if began.elapsed() > COMEBACK => {
                    return Err(format!("did not come back: {why}"));
                }
                _ => std::thread::sleep(BETWEEN_TRIES),
            }
        }
    }
}

impl Supervisor {
    pub fn open(origin: Origin, options: &Options) -> Result<Self, Error> {
        let state = Mutex::new(State {
            live: Arc::new(origin.open(options)?),
            is_stale: false,
            running: 0,
            incident: None,
            idle_crashes: 0,
            gone: None,
            unexplained: Vec::new(),
        });
        Ok(Self { origin, options: options.clone(), state, changed: Condvar::new() })
    }

    /// The server as it was last started or reached.
    pub fn current(&self) -> Arc<Live> {
        locked(&self.state).live.clone()
    }

    /// Whether the server has crashed or hung, and could not be brought back.
    pub fn is_lost(&self) -> bool {
        locked(&self.state).gone.is_some()
    }

    /// Fails if the server [is lost](Self::is_lost), which leaves the case without a verdict.
    pub fn judge(&self, judge: &Judge, case: &Case) -> Result<Verdict, Error> {
        // A generated scenario has no file.
        let id = Some(case.id()).filter(|id| !id.is_empty());
        self.supervise(id.as_ref().unwrap_or(&case.scenario.name), &case.scenario, |live| {
            let mut attempts = Attempts::new(live, &case.scenario);
            let mut verdict = realtime::judge(judge, case, &mut attempts);
            // A case that passed had ended before any crash.
            let lost = live.crash().filter(|_| !verdict.passed());
            if let (Some(lost), None) = (&lost, verdict.crash()) {
                verdict.fail(Failure::Halted(lost.clone()));
            }
            let crash = lost.or_else(|| verdict.crash().cloned());
            Played { result: verdict, crash, has_begun: attempts.has_begun }
        })
    }

    /// Fails if the server [is lost](Self::is_lost).
    pub fn answer(&self, probe: &Probe) -> Result<Answer, Error> {
        let name = format!("the probe for {}", probe.behaviour.name());
        self.supervise(&name, &probe.scenario, |live| {
            let mut attempts = Attempts::new(live, &probe.scenario);
            // On real time a step is sent only once the step before it has been answered.
            let transcript = match probe.scenario.steps.iter().any(|step| step.may_block()) {
                true => Default::default(),
                false => attempts.once(&probe.scenario),
            };
            let crash = transcript.halt.clone().filter(TargetError::is_crash);
            let result = Answer { transcript, blind: live.conditions().blind, is_driven: false };
            Played { result, crash, has_begun: attempts.has_begun }
        })
    }

    /// Plays a scenario until it meets no crash, or meets one while it has the server to itself.
    fn supervise<T>(
        &self,
        name: &str,
        scenario: &Scenario,
        play: impl Fn(&Live) -> Played<T>,
    ) -> Result<T, Error> {
        loop {
            let mut state = self.wait_until(locked(&self.state), |state| state.incident.is_none());
            let Some(live) = self.revive(&mut state) else { return Err(state.error()) };
            state.running += 1;
            drop(state);
            let Played { result, crash, has_begun } = play(&live);
            drop(live);

            let mut state = locked(&self.state);
            state.running -= 1;
            let result = match crash {
                None => Some(result),
                Some(crash) => {
                    let ticket = state.report(crash, has_begun.then_some((name, scenario)));
                    let is_due = |state: &State| state.running == 0 && state.next() == ticket;
                    self.changed.notify_all();
                    state = self.wait_until(state, |state| ticket.is_none() || is_due(state));
                    ticket.and_then(|_| self.rerun_alone(&mut state, &play))
                }
            };
            if state.incident.is_some() {
                state.conclude();
                self.changed.notify_all();
            }
            if let Some(result) = result {
                return Ok(result);
            }
        }
    }

    /// Gives nothing if the crash has been explained already, or there is no server.
    fn rerun_alone<T>(&self, state: &mut State, play: impl Fn(&Live) -> Played<T>) -> Option<T> {
        let incident = state.incident.as_mut()?;
        incident.queue.pop_first();
        if incident.is_explained {
            return None;
        }
        let live = self.revive(state)?;
        live.lockstep.store(true, Ordering::Relaxed);
        let played = play(&live);
        live.lockstep.store(false, Ordering::Relaxed);
        if played.crash.is_some() {
            (state.is_stale, state.incident.as_mut()?.is_explained) = (true, true);
        }
        Some(played.result)
    }

    fn revive(&self, state: &mut State) -> Option<Arc<Live>> {
        if state.is_stale && state.gone.is_none() {
            match self.origin.reopen(&self.options) {
                Ok(live) => (state.live, state.is_stale) = (Arc::new(live), false),
                Err(why) => state.gone = Some(why),
            }
        }
        state.gone.is_none().then(|| state.live.clone())
    }

    fn wait_until<'a>(
        &self,
        state: MutexGuard<'a, State>,
        is_ready: impl Fn(&State) -> bool,
    ) -> MutexGuard<'a, State> {
        let waited = self.changed.wait_while(state, |state| !is_ready(state));
        waited.expect("no thread panics with the lock")
    }

    /// Looks at the server once more after the last case. Fails if it has crashed, hung or restarted
    /// at any time without a case failing for that.
    pub fn finish(&self) -> Result<(), Error> {
        let mut state = locked(&self.state);
        match if state.is_stale { Ok(()) } else { state.live.finish() } {
            Err(error) if error.exit == Exit::Difference => state.unexplained.push(error.message),
            other => other?,
        }
        if state.unexplained.is_empty() && state.gone.is_none() {
            Ok(())
        } else {
            Err(state.error())
        }
    }
}

impl State {
    /// Notes a crash, and queues the case that was in flight at it.
    fn report(
        &mut self,
        crash: TargetError,
        suspect: Option<(&str, &Scenario)>,
    ) -> Option<(Span, usize)> {
        self.is_stale = true;
        let (in_flight, queue, is_explained) = Default::default();
        let incident =
            self.incident.get_or_insert(Incident { crash, in_flight, queue, is_explained });
        let (name, scenario) = suspect?;
        let ticket = (scenario.total_wait(), incident.in_flight.len());
        incident.in_flight.push(name.to_owned());
        incident.queue.insert(ticket);
        Some(ticket)
    }

    fn next(&self) -> Option<(Span, usize)> {
        self.incident.as_ref()?.queue.first().copied()
    }

    /// Closes the incident if no case is left to rerun.
    fn conclude(&mut self) {
        let is_over = self.running == 0 && self.next().is_none();
        let closed = self.incident.take_if(|_| is_over).filter(|incident| !incident.is_explained);
        let Some(Incident { crash, mut in_flight, .. }) = closed else { return };
        in_flight.sort();
        let (cases, names) = (count(in_flight.len(), "scenario"), in_flight.join("\n  "));
        let finding = if in_flight.is_empty() {
            self.idle_crashes += 1;
            "no scenario was in flight".to_owned()
        } else if self.gone.is_some() {
            format!("the cause may be any of the {cases} in flight:\n  {names}")
        } else {
            format!(
                "it did not happen again when the {cases} in flight ran one at a time:\n  {names}"
            )
        };
        self.unexplained.push(format!("{}\n{finding}", crash.with_log()));
        if self.idle_crashes == MAX_IDLE_CRASHES {
            self.gone.get_or_insert_with(|| "keeps dying by itself".to_owned());
        }
    }

    fn error(&self) -> Error {
        let gone = self.gone.iter().map(|why| format!("the server {why}"));
        let message = Vec::from_iter(self.unexplained.iter().cloned().chain(gone)).join("\n");
        Error { exit: Exit::Difference, message }
    }
}

//! Standing between the commands of a run: to bring about its fault, and to see what comes of that.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{ControlFlow, Range};

use ttlsim_engine::server::Trace;
use ttlsim_engine::{Bytes, Db, Reply, Span, UnixMs};
use ttlsim_sim::scenario::action::{Action, Client};
use ttlsim_sim::scenario::expect::Expect;
use ttlsim_sim::scenario::{Scenario, Setup, Step};
use ttlsim_sim::suite::Case;

use super::baseline::Baseline;
use super::checks;
use super::databases::Databases;
use super::faults::{Fault, Kind, Shape, flushes, may_acquire};
use super::finding::{Finding, Harm};
use super::item::{Item, State};
use crate::exit::Error;
use crate::serving::lockstep::{Inspector, Observer, Unit};
use crate::serving::scribe::{Scribe, checked, expectation};
use crate::traffic;

const RIVAL: &str = "rival";
const OBSERVER: &str = "observer";

/// The rival gives up its lock when the application has tried this often to take it, or that would wait for ever.
const PATIENCE: u8 = 2;

pub struct Probe<'a> {
    baseline: &'a Baseline,
    fault: &'a Fault,
    start: UnixMs,
    scribe: Scribe,
    steps: Vec<Step>,
    /// The databases that the scenario's own two clients have selected.
    selected: BTreeMap<&'static str, Db>,
    ran: Vec<Ran>,
    /// Each item that has been named, with the one that the undisturbed run names in its place.
    named: BTreeMap<Item, Item>,
    databases: Databases,
    /// What happened, in words, and its steps, once it has.
    struck: Option<(String, Range<usize>)>,
    rival: Option<Rival>,
    pub divergence: Option<String>,
    pub findings: Vec<Finding>,
}

/// A command, a transaction or a script of the application.
struct Ran {
    shape: Shape,
    items: Vec<Item>,
    steps: Range<usize>,
}

struct Rival {
    lock: Item,
    deadline: UnixMs,
    attempts: u8,
}

impl<'a> Probe<'a> {
    pub fn new(baseline: &'a Baseline, fault: &'a Fault, start: UnixMs) -> Self {
        let (scribe, steps, selected, ran, named, databases, struck, rival, divergence, findings) =
            Default::default();
        Self {
            baseline,
            fault,
            start,
            scribe,
            steps,
            selected,
            ran,
            named,
            databases,
            struck,
            rival,
            divergence,
            findings,
        }
    }

    /// Judges what the application has left.
    pub fn finish(&mut self, checks: &[Case], inspector: &mut Inspector) -> Result<(), Error> {
        if self.struck.is_none() {
            self.diverge("it ended");
            return Ok(());
        }
        self.find_permanent(inspector)?;
        for mut breach in checks::breaches(checks, inspector)? {
            let failing = breach.steps.pop().expect("it has the check's step");
            let action = failing.action.to_string();
            breach.steps.push(checked(failing, expectation(&breach.reply)));
            for step in &mut breach.steps {
                if let Action::Call(call) = &mut step.action {
                    call.client = Client("check".into());
                }
            }
            let (expected, actual) = (breach.unmet.expected, breach.unmet.actual);
            self.find(Harm::Breach { place: breach.place, action, expected, actual }, breach.steps);
        }
        Ok(())
    }

    fn diverge(&mut self, instead: &str) {
        if let Some(point) = self.baseline.points.get(self.ran.len()) {
            let number = self.ran.len() + 1;
            self.divergence.get_or_insert(format!(
                "its command {number} was {} at first, and then {instead}",
                point.shape
            ));
        }
    }

    /// The steps with which one of the scenario's own clients sends a command.
    fn steps_of(&self, client: &'static str, db: Db, args: Vec<Bytes>, reply: Expect) -> Vec<Step> {
        let (selected, client) =
            (self.selected.get(client).copied().unwrap_or_default(), Client(client.into()));
        let select = (selected != db)
            .then(|| traffic::step(&client, vec!["SELECT".into(), i64::from(db.0).into()]));
        select.into_iter().chain([checked(traffic::step(&client, args), reply)]).collect()
    }

    fn record(&mut self, client: &'static str, db: Db, args: Vec<Bytes>, reply: Expect) {
        self.steps.extend(self.steps_of(client, db, args, reply));
        self.selected.insert(client, db);
    }

    fn send_as_rival(
        &mut self,
        db: Db,
        args: Vec<Bytes>,
        inspector: &mut Inspector,
    ) -> Result<Reply, Error> {
        let reply = inspector.call(db, &args)?;
        self.record(RIVAL, db, args, expectation(&reply));
        Ok(reply)
    }

    /// Lets time pass until the item has just died, and returns how long that took.
    fn outlive(&mut self, item: &Item, inspector: &mut Inspector) -> Result<Option<Span>, Error> {
        let (State::Volatile, left) = item.inspect(inspector)? else { return Ok(None) };
        // The check keeps the steps that give the item its timeout, when the scenario is shrunk.
        self.record(OBSERVER, item.db, item.query(), item.ttl_between(0, left.as_millis()));
        // A deadline beyond the clock's range never passes.
        if inspector.can_advance(left + Span::millis(1)) {
            let passage = Action::Advance(left + Span::millis(1));
            inspector.take(passage.clone())?;
            self.steps.push(passage.into());
        }
        Ok(Some(left))
    }

    /// Brings the fault about before the command that names these items. Returns what happened.
    fn strike(
        &mut self,
        shape: &Shape,
        items: &[Item],
        inspector: &mut Inspector,
    ) -> Result<Option<String>, Error> {
        let since = |item: Option<&Item>| {
            let last =
                self.ran.iter().rfind(|ran| item.is_none_or(|item| ran.items.contains(item)));
            last.map_or(format!("before {shape}"), |last| {
                format!("between {} and {shape}", last.shape)
            })
        };
        Ok(match self.fault.kind {
            Kind::Death => Some(format!("the application dies {}", since(None))),
            Kind::Deadline(place) => {
                let (item, when) = (&items[place], since(Some(&items[place])));
                self.outlive(item, inspector)?.map(|_| format!("{item} expires {when}"))
            }
            Kind::AllDeadlines => {
                let (when, mut latest) = (since(None), None);
                for item in self.all_items(inspector)? {
                    latest = latest.max(Some((item.inspect(inspector)?.1, item)));
                }
                latest.map(|(_, item)| self.outlive(&item, inspector)).transpose()?;
                Some(format!("all timeouts run out {when}"))
            }
            Kind::Rival(place) => {
                let (lock, when) = (items[place].clone(), since(Some(&items[place])));
                let Some(left) = self.outlive(&lock, inspector)? else { return Ok(None) };
                // With a lease of the application's own length, a renewal would change nothing.
                let lease = Span::millis(left.as_millis() / 2 + 1);
                let take = vec![
                    "SET".into(),
                    lock.key.clone(),
                    RIVAL.into(),
                    "NX".into(),
                    "PX".into(),
                    lease.as_millis().into(),
                ];
                let what = format!("the lease on {lock} lapses {when} and a rival takes it");
                if self.send_as_rival(lock.db, take, inspector)? == Reply::ok() {
                    self.rival =
                        Some(Rival { lock, deadline: inspector.now() + lease, attempts: 0 });
                }
                Some(what)
            }
        })
    }

    fn all_items(&self, inspector: &mut Inspector) -> Result<Vec<Item>, Error> {
        let mut items =
            Vec::from_iter(self.named.keys().filter(|item| item.field.is_some()).cloned());
        items.extend(self.databases.keys(inspector)?);
        items.sort();
        Ok(items)
    }

    fn find_permanent(&mut self, inspector: &mut Inspector) -> Result<(), Error> {
        let mut patterns = BTreeSet::new();
        for item in self.all_items(inspector)? {
            let usual = self.named.get(&item).unwrap_or(&item);
            if self.baseline.gives_timeout(usual)
                && item.inspect(inspector)?.0 == State::Permanent
                && patterns.insert(usual.pattern())
            {
                let ending =
                    self.steps_of(OBSERVER, item.db, item.query(), item.ttl_between(-1, -1));
                self.find(Harm::Permanent { pattern: usual.pattern(), item }, ending);
            }
        }
        Ok(())
    }

    fn watch_rival(&mut self, inspector: &mut Inspector) -> Result<(), Error> {
        let Some(Rival { lock, deadline, .. }) =
            self.rival.as_ref().filter(|it| it.deadline > inspector.now())
        else {
            return Ok(());
        };
        let (lock, due) = (lock.clone(), *deadline - inspector.now());
        let get = vec!["GET".into(), lock.key.clone()];
        let (deed, query) = match (lock.inspect(inspector)?, lock.value(inspector)?) {
            ((State::Absent, _), _) => ("deletes", get),
            (_, value) if value != Some(RIVAL.into()) => ("overwrites", get),
            ((State::Volatile, left), _) if left == due => return Ok(()),
            ((State::Volatile, left), _) if left < due => ("shortens", lock.query()),
            _ => ("extends", lock.query()),
        };
        let reply = expectation(&inspector.call(lock.db, &query)?);
        let ending = self.steps_of(OBSERVER, lock.db, query, reply);
        let by = self.ran.last().expect("a command has just run").shape.to_string();
        let pattern = self.named.get(&lock).unwrap_or(&lock).pattern();
        self.rival = None;
        self.find(Harm::Lock { lock, pattern, by, deed }, ending);
        Ok(())
    }

    /// Keeps a finding, with the steps that tell its story: the fault, and the commands around it that name the item.
    fn find(&mut self, harm: Harm, ending: Vec<Step>) {
        let (cause, fault_steps) = self.struck.clone().expect("only a fault has findings");
        let (before, after) = self.ran.split_at(self.fault.point);
        let names_it = |ran: &&Ran| harm.item().is_none_or(|item| ran.items.contains(item));
        let culprit = after.last().filter(|_| matches!(harm, Harm::Lock { .. }));
        let around = [before.iter().rfind(names_it), after.iter().find(names_it), culprit];
        let steps = [self.steps.clone(), ending].concat();
        let essential = around.into_iter().flatten().flat_map(|ran| ran.steps.clone());
        let essential = essential.chain(fault_steps).chain(self.steps.len()..steps.len()).collect();
        let setup = Setup {
            clock: self.start,
            protocol: self.scribe.protocol.unwrap_or_default(),
            ..Setup::default()
        };
        let scenario = Scenario { steps, setup, errors_allowed: true, ..Scenario::default() };
        self.findings.push(Finding::new(
            &harm,
            self.fault.kind == Kind::Death,
            &cause,
            scenario,
            essential,
        ));
    }
}

impl Observer for Probe<'_> {
    fn before(&mut self, unit: &Unit, inspector: &mut Inspector) -> Result<ControlFlow<()>, Error> {
        let (shape, items) = (Shape::of(unit), Item::named_by(unit));
        self.databases.note(unit);
        if self.struck.is_none() {
            let usual = &self.baseline.points[self.ran.len()];
            if usual.shape != shape || usual.items.len() != items.len() {
                self.diverge(&if usual.shape == shape {
                    "it had other keys".to_owned()
                } else {
                    shape.to_string()
                });
                return Ok(ControlFlow::Break(()));
            }
            self.named.extend(
                items.iter().cloned().zip(usual.items.iter().map(|(item, _)| item.clone())),
            );
        }
        if self.ran.len() == self.fault.point {
            let first = self.steps.len();
            let Some(what) = self.strike(&shape, &items, inspector)? else {
                self.diverge("its key had no timeout");
                return Ok(ControlFlow::Break(()));
            };
            self.struck = Some((what, first..self.steps.len()));
            if self.fault.kind == Kind::Death {
                return Ok(ControlFlow::Break(()));
            }
        }
        items
            .iter()
            .for_each(|item| _ = self.named.entry(item.clone()).or_insert_with(|| item.clone()));
        if self.struck.is_some() && flushes(unit) {
            self.rival = None;
            self.find_permanent(inspector)?;
        }
        let is_tired = |rival: &mut Rival| {
            rival.attempts += u8::from(items.contains(&rival.lock) && may_acquire(unit));
            rival.attempts == PATIENCE
        };
        if let Some(Rival { lock, .. }) = self.rival.take_if(is_tired) {
            self.send_as_rival(lock.db, vec!["DEL".into(), lock.key], inspector)?;
        }
        self.ran.push(Ran { shape, items, steps: self.steps.len()..self.steps.len() });
        Ok(ControlFlow::Continue(()))
    }

    fn after(&mut self, inspector: &mut Inspector) -> Result<(), Error> {
        self.ran.last_mut().expect("a command has just run").steps.end = self.steps.len();
        self.watch_rival(inspector)
    }

    fn trace(&mut self, trace: Trace) {
        self.steps.extend(self.scribe.steps(&trace));
    }

    fn clock(&mut self, action: &Action) {
        self.steps.push(action.clone().into());
    }
}

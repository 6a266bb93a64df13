//! The loop that plays a workload, and the count of dead keys that it keeps.

use std::collections::BTreeMap;

use ttlsim_engine::{Span, UnixMs};

use super::findings::{Census, Findings, Tally};
use super::traffic::Traffic;
use super::{Operation, START, Subject, Workload};
use crate::run::target::TargetError;

/// How many commands or ticks pass between two reports of progress.
const REPORT_EVERY: u64 = 1 << 10;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Target(#[from] TargetError),
    /// The server reclaimed or kept keys in a way that no cycle may, so its figures would mean
    /// nothing.
    #[error("{1}, {0} into the run")]
    Misbehaved(Span, String),
}

/// Plays a workload that has passed its [check](Workload::check). `progress` is told now and then
/// how much of its time has passed.
pub fn play(
    workload: &Workload,
    subject: &mut dyn Subject,
    mut progress: impl FnMut(Span),
) -> Result<Findings, Failure> {
    let mut steps = 0;
    let mut step = |now: UnixMs| {
        steps += 1;
        if steps % REPORT_EVERY == 0 {
            progress(now - START);
        }
    };
    let mut traffic = Traffic::new(workload);
    let mut ledger = Ledger::new(workload.period());
    let mut tally = Tally::new(workload);
    let (mut expired, mut reads) = (Vec::new(), Vec::new());
    let mut initial = traffic.initial();

    let mut tick = 1;
    while tick <= workload.ticks() {
        let (before, now) = (ledger.time_of(tick - 1), ledger.time_of(tick));
        // These go out together, each with the deadline that it would have had at its own time.
        while let Some((key, operation)) =
            initial.next().or_else(|| traffic.next_before(now - START))
        {
            match operation {
                Operation::Write(_) => ledger.enter(key.deadline),
                Operation::Delete => ledger.withdraw(key.deadline),
                Operation::Refresh(_) => {}
                Operation::Read => {
                    reads.push(key);
                    continue;
                }
            }
            subject.apply(before, key, operation)?;
            step(before);
        }
        for key in reads.drain(..).chain(std::iter::from_fn(|| traffic.read_at(now - START))) {
            subject.apply(now, key, Operation::Read)?;
            step(now);
        }
        let stored = subject.tick(now, &mut expired)?;
        step(now);

        let misbehaved = |what| Failure::Misbehaved(now - START, what);
        let peak = ledger.pass(tick);
        for deadline in expired.drain(..) {
            tally.delay(ledger.strike(deadline, tick).map_err(misbehaved)?);
        }
        let (dead, volatile) = (ledger.dead, ledger.dead + ledger.alive);
        if stored != volatile {
            return Err(misbehaved(format!(
                "{stored} keys are stored where the writes and the `expired` events leave {volatile}"
            )));
        }
        tally.count(Census { dead, peak, volatile }, 1);

        // While no key is dead, nothing happens until one dies or is written.
        let next_write = traffic.next_time().map(|time| ledger.tick_after(START + time));
        let events = [next_write, ledger.next_death(), Some(workload.ticks() + 1)];
        let next = events.into_iter().flatten().min().filter(|_| dead == 0).unwrap_or(tick + 1);
        tally.count(Census { dead, peak: dead, volatile }, next - tick - 1);
        tick = next;
    }
    Ok(tally.findings())
}

/// The keys that should be stored. Ticks are numbered from 1.
struct Ledger {
    period: Span,
    /// How many of the living keys are first dead at each tick.
    deaths: BTreeMap<u64, u64>,
    alive: u64,
    dead: u64,
}

impl Ledger {
    fn new(period: Span) -> Self {
        Self { period, deaths: BTreeMap::new(), alive: 0, dead: 0 }
    }

    fn time_of(&self, tick: u64) -> UnixMs {
        START + Span::millis(self.period.as_millis() * tick as i64)
    }

    fn tick_after(&self, time: UnixMs) -> u64 {
        ((time - START).as_millis() / self.period.as_millis()) as u64 + 1
    }

    fn enter(&mut self, deadline: UnixMs) {
        let tick = self.tick_after(deadline);
        match self.deaths.last_entry().filter(|last| *last.key() == tick) {
            // With one timeout, nearly every key dies at the same tick as the key before it.
            Some(last) => *last.into_mut() += 1,
            None => *self.deaths.entry(tick).or_default() += 1,
        }
        self.alive += 1;
    }

    fn withdraw(&mut self, deadline: UnixMs) {
        self.deaths.entry(self.tick_after(deadline)).and_modify(|dying| *dying -= 1);
        self.alive -= 1;
    }

    fn next_death(&self) -> Option<u64> {
        self.deaths.keys().next().copied()
    }

    /// Lets keys die up to a tick, and returns how many are then dead.
    fn pass(&mut self, tick: u64) -> u64 {
        let died = self.deaths.remove(&tick).unwrap_or(0);
        self.alive -= died;
        self.dead += died;
        self.dead
    }

    /// Removes the key of an `expired` event, and returns how late the event is.
    fn strike(&mut self, deadline: UnixMs, tick: u64) -> Result<Span, String> {
        let unknown = || "there are more `expired` events than keys that died".to_owned();
        let delay = self.time_of(tick) - deadline;
        let count = match delay.as_millis() {
            ..0 => return Err(format!("a key expired {} before its deadline", -delay)),
            // Some releases reclaim a key in its last millisecond.
            0 => {
                let dying = self.deaths.get_mut(&(tick + 1)).ok_or_else(unknown)?;
                *dying = dying.checked_sub(1).ok_or_else(unknown)?;
                &mut self.alive
            }
            1.. => &mut self.dead,
        };
        *count = count.checked_sub(1).ok_or_else(unknown)?;
        Ok(delay)
    }
}

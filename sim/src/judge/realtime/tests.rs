//! The judge against a simulated server, whose delays and background cycle are chance.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use ttlsim_engine::{Behaviour, Profile, Reply};

use super::*;
use crate::fuzz::generate::{Generator, Plan};
use crate::judge::check::Unmet;
use crate::judge::tests::{spoil, stand_in};
use crate::model::simulated::{Background, Simulated};
use crate::run::runner;
use crate::scenario::read;

/// The server's clock is years from the scenario's, and at no round number.
const NOW: UnixMs = UnixMs(1_893_456_000_437);

pub struct Noisy {
    /// What it is, whatever it claims.
    profile: Profile,
    /// The most that a wait overruns, in milliseconds, and the least.
    lateness: std::ops::RangeInclusive<i64>,
    /// Changes a reply, given the number of the attempt and the step.
    tamper: fn(usize, usize, &mut Reply),
    pub sees_events: bool,
    /// A step that is answered wrongly in every attempt.
    pub wrong_at: Option<usize>,
    rng: ChaCha8Rng,
    attempts: usize,
}

impl Noisy {
    pub fn new(seed: u64) -> Self {
        let (profile, rng) = (Profile::default(), ChaCha8Rng::seed_from_u64(seed));
        Self {
            profile,
            lateness: 0..=3,
            tamper: |_, _, _| {},
            sees_events: false,
            wrong_at: None,
            rng,
            attempts: 0,
        }
    }

    /// The verdict in a word, and its reason or its first failure.
    fn verdict(&mut self, steps: &str) -> String {
        let scenario = read::scenarios(format!("steps: [{steps}]").as_bytes()).unwrap().remove(0);
        let verdict = judge(&Judge::default(), &Case { scenario, ..Case::default() }, self);
        match (verdict.failures.first(), verdict.skipped) {
            (Some(Failure::Check(Unmet { step, actual, .. })), None) => {
                format!("wrong at {step}: {actual}")
            }
            (None, Some(Skip::Limit(why))) => why.to_string().replace(" on real time:", ":"),
            (None, None) => "passed".to_owned(),
            other => panic!("{other:?}"),
        }
    }
}

impl Stage for Noisy {
    fn conditions(&self) -> Conditions {
        let events = (!self.sees_events).then(|| "unseen".to_owned());
        Conditions {
            release: Profile::default().release(),
            blind: BlindSpots { events, propagated: Some("unseen".into()) },
            now: NOW,
            tells_time: true,
            stops_background: false,
            max_wait: Span::secs(3),
        }
    }

    fn refusal(&self, _: &Scenario) -> Option<Limit> {
        None
    }

    fn attempt(&mut self, scenario: &Scenario) -> Attempt {
        let rebased = Anchor::of(scenario).rebase(scenario, NOW);
        let (mut instants, mut timings, mut now) = (Vec::new(), Vec::new(), rebased.setup.clock);
        for step in &rebased.steps {
            now += match step.action {
                Action::Advance(span) => {
                    span + Span::millis(self.rng.random_range(self.lateness.clone()))
                }
                _ => Span::millis(self.rng.random_ratio(1, 4).into()),
            };
            let [stated, measured] = [0, 3].map(|most| {
                let [before, after] =
                    [(); 2].map(|()| Span::millis(self.rng.random_range(0..=most)));
                Window { earliest: now - before, latest: now + after }
            });
            instants.push(now);
            timings.push(Timing { measured, stated });
        }
        // The background cycle runs at random.
        let mut server =
            Simulated::new(self.profile).at_instants(&instants).hooked(|engine, action| {
                let ticks = action.call().is_none() && self.rng.random_ratio(1, 3);
                engine.background = Some(if ticks { Background::Eager } else { Background::Idle });
                engine.act(&stand_in(action))
            });
        let mut transcript = runner::run(&rebased, &mut server);
        if let Some(step) = self.wrong_at {
            transcript
                .entries
                .get_mut(step)
                .into_iter()
                .for_each(|entry| spoil(&mut entry.seen, 20));
        }
        for (step, entry) in transcript.entries.iter_mut().enumerate() {
            entry.seen.reply.iter_mut().for_each(|reply| (self.tamper)(self.attempts, step, reply));
        }
        self.attempts += 1;
        Attempt { rebased, transcript, timings }
    }

    fn probe(&mut self, scenario: &Scenario) -> Transcript {
        let (wrong_at, attempts) = (self.wrong_at.take(), self.attempts);
        let transcript = self.attempt(scenario).transcript;
        (self.wrong_at, self.attempts) = (wrong_at, attempts);
        transcript
    }

    fn has_time(&self) -> bool {
        true
    }
}

#[track_caller]
fn always(steps: &str, verdict: &str, adjust: impl Fn(&mut Noisy)) {
    for seed in 0..20 {
        let mut server = Noisy::new(seed);
        adjust(&mut server);
        let found = server.verdict(steps);
        assert!(found.starts_with(verdict), "seed {seed}: {found}");
    }
}

#[test]
fn a_right_server_never_fails_however_late() {
    let permits = |args: &[ttlsim_engine::Bytes]| !args[0].is("RANDOMKEY") && !args[0].is("SCAN");
    let generator =
        Generator::new(Plan { real_time: Some(permits), ..Plan::new(Profile::default()) });
    let mut decided = 0;
    for seed in 0..60 {
        let case = Case { scenario: generator.generate(seed).scenario, ..Case::default() };
        let lateness = 0..=[2, 30, 300][seed as usize % 3];
        let mut server = Noisy { lateness, sees_events: seed % 2 == 0, ..Noisy::new(seed) };
        let verdict = judge(&Judge::default(), &case, &mut server);
        assert_eq!(verdict.failures, [], "seed {seed}");
        decided += verdict.transcript.entries.len();
    }
    assert!(decided >= 300, "only {decided} steps were decided");
}

#[test]
fn milliseconds_within_the_window_pass_and_absolute_times_move() {
    always("SET k v PX 10000, advance: 10ms, {cmd: PTTL k, expect: 9990}", "passed", |_| {});
    always("SET k v EXAT 1700000060, {cmd: EXPIRETIME k, expect: 1700000060}", "passed", |_| {});
    always("SET k v PX 9, SET k v EXAT 1, {cmd: EXISTS k, expect: 0}", "passed", |_| {});
    always("MULTI, SET k v PX 900, PTTL k, TIME, EXEC", "passed", |_| {});
}

#[test]
fn milliseconds_outside_the_window_fail() {
    let steps = "SETEX k 60 v, {cmd: PTTL k, expect: 60000}";
    always(steps, "wrong at 1", |server| {
        server.profile = server.profile.toggled(Behaviour::WholeSeconds)
    });
    always(steps, "wrong at 1: 60001", |server| {
        server.tamper =
            |_, step, reply| *reply = if step == 1 { Reply::Int(60001) } else { Reply::ok() };
    });
}

#[test]
fn a_wrong_check_fails_even_where_lateness_would_satisfy_it() {
    let steps = "SET k v PX 10000, advance: 10ms, {cmd: PTTL k, expect: {between: [9980, 9989]}}";
    always(steps, "wrong at 2: 9990", |server| server.lateness = 2..=2);
    always("SET k v PX 50, {cmd: GET k, expect: w}, advance: 50ms, GET k", "wrong at 1", |_| {});
}

#[test]
fn what_turns_on_an_instant_is_never_decided() {
    for steps in [
        "SET k v PX 100, advance: 100ms, {cmd: GET k, expect: v}",
        "SET k v PX 100, advance: 101ms, {cmd: GET k, expect: null}",
        "SET k v PX 1500, {cmd: TTL k, expect: 2}",
        "SET k v EX 60, {cmd: EXPIRE k 60 GT, expect: 0}",
    ] {
        always(steps, "inconclusive: a reply turns on a few milliseconds", |server| {
            server.lateness = 0..=0
        });
    }
    let steps = "HSET h f 1 g 2, HPEXPIRE h 10 FIELDS 1 f, advance: 40ms, {cmd: HLEN h, expect: 2}";
    always(steps, "inconclusive: a reply turns on when the background cycle", |_| {});
}

#[test]
fn a_field_whose_sweep_was_booked_late_may_be_gone_all_the_same() {
    let steps =
        "HSET h f 1 g 2, HPEXPIRE h 20 FIELDS 1 f, HPEXPIRE h 1000 FIELDS 1 f, advance: 40ms,
        HPEXPIRE h 20 FIELDS 1 f, advance: 40ms, HSET h f 3";
    always(steps, "inconclusive: a reply turns on when the background cycle", |_| {});
}

#[test]
fn a_late_run_proves_neither_life_nor_death() {
    let late = |server: &mut Noisy| server.lateness = 200..=200;
    always(
        "SET k v PX 100, advance: 50ms, {cmd: GET k, expect: v}",
        "inconclusive: no attempt",
        late,
    );
    always(
        "SET k v PX 100, advance: 150ms, {cmd: GET k, expect: null}",
        "inconclusive: no attempt",
        late,
    );
    always("SET k v PX 100, advance: 900ms, {cmd: GET k, expect: null}", "passed", late);
}

#[test]
fn a_key_that_outlives_its_window_fails_even_on_an_edge() {
    always("SET k v PX 100, advance: 101ms, GET k", "wrong at 2: OK", |server| {
        server.lateness = 20..=20;
        server.tamper = |_, step, reply| {
            if step == 2 {
                *reply = Reply::ok();
            }
        };
    });
}

#[test]
fn one_wrong_reply_is_neither_a_failure_nor_a_pass() {
    always("SET k v, {cmd: GET k, expect: v}", "a reply was wrong once", |server| {
        server.tamper = |attempt, step, reply| {
            if (attempt, step) == (0, 1) {
                *reply = Reply::Nil;
            }
        };
    });
}

#[test]
fn what_the_server_will_not_take_or_show_is_skipped() {
    always("GETEX k", "the server lacks GETEX", |server| {
        server.tamper = |_, _, reply| *reply = Reply::error("ERR unknown command 'getex'");
    });
    always("SET k v", "the server refuses commands with OOM", |server| {
        server.tamper = |_, _, reply| *reply = Reply::error("OOM command not allowed");
    });
    always("{cmd: SET k v, events: [set k]}", "it checks events: unseen", |_| {});
    always("jump: 1s, GET k", "a `jump` needs a held clock", |_| {});
    always("advance: 2s, advance: 2s, GET k", "it waits longer than --max-wait, 3s", |_| {});
}

#[test]
fn events_are_judged_whenever_the_cycle_comes() {
    let steps = "SET k v PX 10, advance: 40ms, {cmd: GET k, events: [expired k]}";
    always(steps, "passed", |server| server.sees_events = true);
    let steps =
        "HSET h f 1, PEXPIRE h 100, HPEXPIRE h 10 FIELDS 1 f, advance: 70ms, advance: 70ms, TTL h";
    for seed in 0..40 {
        let verdict = Noisy { sees_events: true, ..Noisy::new(seed) }.verdict(steps);
        assert!(!verdict.contains("wrong"), "seed {seed}: {verdict}");
    }
    always("SET k v, EXPIRE k 0", "wrong at 1: [expired k]", |server| {
        server.sees_events = true;
        server.profile = server.profile.toggled(Behaviour::PastDeadlineExpires);
    });
}

#[test]
fn past_the_model_a_reading_is_placed_by_its_deadline_and_not_by_its_check() {
    let steps = |left| {
        format!("PFCOUNT h, SET k v PX 9000, advance: 20ms, {{cmd: PTTL k, expect: {left}}}")
    };
    always(&steps(8980), "passed", |server| server.lateness = 2..=2);
    always(&steps(8979), "wrong at 3: 8980", |server| server.lateness = 1..=1);
    always(&steps(8980), "wrong at 3", |server| server.wrong_at = Some(3));
    let rounding = "PFCOUNT h, SET k v PX 1500, {cmd: TTL k, expect: 2}";
    always(rounding, "inconclusive: a reply turns on a few milliseconds", |_| {});
}

#[test]
fn the_steps_before_an_unmodelled_one_are_held_to_the_engine() {
    let steps = "SET k v PX 9000, GET k, {cmd: PFCOUNT h, expect: h}";
    always(steps, "passed", |_| {});
    always(steps, "wrong at 1", |server| server.wrong_at = Some(1));
}

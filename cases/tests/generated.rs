//! The variants and the large cases catch faults that the cases in files cannot.
//!
//! The engine stands in for the server, and loses a key's timeout in one setting only.

use ttlsim_engine::{Bytes, Db, Profile, UnixMs};
use ttlsim_sim::judge::Judge;
use ttlsim_sim::model::simulated::Simulated;
use ttlsim_sim::scenario::action::{Action, Call, NodeId};
use ttlsim_sim::scenario::wrapper::unwrapped;
use ttlsim_sim::suite::{self, Case, large, variants};

type Setting = fn(&Simulated, &Call) -> bool;

/// Whether the case fails a server that ignores `PEXPIRE` and `PEXPIREAT` in this setting.
fn catches(case: &Case, is_faulty: Setting) -> bool {
    let mut server = Simulated::new(Profile::default()).hooked(|engine, action| {
        let Some(call) = action.call().filter(|call| is_faulty(engine, call)) else {
            return engine.act(action);
        };
        let (mut args, own) = (call.args.clone(), unwrapped(&call.args));
        if let [name, _, _] = own
            && name.starts_with(b"PEXPIRE")
        {
            *args.last_mut().unwrap() = Bytes::from(i64::MAX / 4);
        }
        engine.act(&Action::Call(Call { args, ..call.clone() }))
    });
    !Judge::default().on_server(case, &mut server).failures.is_empty()
}

#[test]
fn each_variant_catches_a_fault_that_its_case_and_the_other_variants_pass() {
    let settings: [(&str, Setting); 5] = [
        ("multi", |engine, call| {
            let client = engine.connection(call.node, &call.client);
            client.is_some_and(|id| engine.node(call.node).in_transaction(id))
        }),
        ("script", |_, call| call.args[0].is("EVAL")),
        ("long", |_, call| call.args.get(1).is_some_and(|key| key.len() > 100)),
        ("counted", |engine, call| {
            let client = engine.connection(call.node, &call.client);
            client.is_some_and(|id| engine.node(call.node).selected(id) != Db(0))
        }),
        ("long", |engine, call| engine.topology().node(call.node).clock > UnixMs((1 << 31) * 1000)),
    ];
    let cases = suite::load_built_in(ttlsim_cases::FILES).unwrap();
    let case = cases.iter().find(|case| case.id() == "cases/in-place/spop").unwrap();
    for (label, setting) in settings {
        assert!(!catches(case, setting));
        let caught_by = variants::of(case).filter(|variant| catches(variant, setting));
        let ids = Vec::from_iter(caught_by.map(|variant| variant.id()));
        assert_eq!(ids, [format!("cases/in-place/spop+{label}")]);
    }
}

#[test]
fn lowered_thresholds_change_the_encoding_that_a_case_meets() {
    let cases = suite::load_built_in(ttlsim_cases::FILES).unwrap();
    let id = "cases/dead-fields/hscan-and-hrandfield-at-the-deadline";
    let mut case = cases.into_iter().find(|case| case.id() == id).unwrap();
    // Redis calls a field missing in its last millisecond, but only in a small hash.
    let yaml = b"steps: [HSET h f 1, HPEXPIRE h 10 FIELDS 1 f, advance: 10ms, HPTTL h FIELDS 1 f]";
    case.scenario = ttlsim_sim::scenario::read::scenarios(yaml).unwrap().remove(0);
    let last_reply = |case: &Case| {
        let mut run = ttlsim_sim::model::predict(&case.scenario, &Profile::default().into());
        run.transcript.entries.pop().unwrap().seen.reply.unwrap().to_string()
    };
    let variant = variants::of(&case).find(|it| it.stem.ends_with("+thresholds")).unwrap();
    assert_eq!([last_reply(&case), last_reply(&variant)], ["[-2]", "[0]"]);
}

#[test]
fn a_large_case_catches_a_fault_that_needs_a_thousand_volatile_keys() {
    let is_crowded: Setting = |engine, _| engine.node(NodeId::PRIMARY).key_counts(Db(0)).1 >= 1000;
    let of_keys = large::cases().into_iter().filter(|case| case.stem.contains("-keys-"));
    let ids = Vec::from_iter(of_keys.filter(|case| catches(case, is_crowded)).map(|it| it.id()));
    assert_eq!(ids, ["large/2000-keys-spread"]);
}

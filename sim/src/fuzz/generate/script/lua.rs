//! Commands inside Lua: one in a wrapper, or a few in a script or a function.

use ttlsim_engine::commands::{self, Flags, Order};
use ttlsim_engine::script::sha1_hex;
use ttlsim_engine::{Behaviour, Bytes, Protocol};

use super::Script;
use crate::fuzz::generate::dice::Dice;
use crate::fuzz::generate::repertoire::Repertoire;
use crate::fuzz::generate::{Ability, Law, Plan};
use crate::scenario::wrapper::{CallStyle, wrap};

/// One scenario in this many has scripts.
const SCRIPT_ODDS: u32 = 5;

/// The names of functions, and of their libraries.
const FUNCTIONS: [&str; 2] = ["f", "g"];

/// How one scenario uses Lua.
pub struct LuaMix {
    /// Dice of its own, so that a seed without scripts gives the same scenario on every server.
    dice: Dice,
    /// In percent of commands: those in a wrapper, and those that give way to a longer script.
    wrapped_share: u32,
    script_share: u32,
    /// An `EVALSHA` for each script so far, and an `FCALL` for each function.
    calls: Vec<Vec<Bytes>>,
}

impl LuaMix {
    pub fn draw(plan: &Plan, repertoire: &Repertoire, seed: u64) -> Self {
        let mut dice = Dice::new(seed.rotate_left(32) ^ 0x6c7561);
        let (wrapped_share, script_share) = match plan.law {
            _ if plan.real_time.is_some() || repertoire.find("EVAL").is_none() => (0, 0),
            Some(Law::Script) => (dice.pick(&[20, 50, 90]), 0),
            None if dice.one_in(SCRIPT_ODDS) => dice.pick(&[(60, 0), (20, 10), (5, 25)]),
            _ => (0, 0),
        };
        Self { dice, wrapped_share, script_share, calls: Vec::new() }
    }

    pub fn wants_script(&mut self) -> bool {
        self.script_share > 0 && self.dice.percent(self.script_share)
    }
}

impl Script<'_> {
    /// Sends the command, perhaps inside a wrapper.
    pub(super) fn call_or_wrap(&mut self, args: Vec<Bytes>) {
        let (plan, LuaMix { dice, wrapped_share, .. }) = (self.plan, &mut self.lua);
        if *wrapped_share == 0 || !dice.percent(*wrapped_share) {
            return self.call(args);
        }
        let is_lawful = plan.law.is_some();
        let resp3 = !is_lawful && plan.can(Ability::Resp3) && dice.one_in(4);
        let protocol = if resp3 { Protocol::Resp3 } else { Protocol::Resp2 };
        let style = CallStyle { is_protected: dice.one_in(3), protocol };
        // A script refuses a wrong number of words in words of its own, and only when it runs.
        let is_admitted =
            commands::find(&args[0]).is_some_and(|it| it.takes(plan.profile, args.len()));
        match wrap(&args, style).filter(|_| is_admitted || !is_lawful) {
            Some(mut wrapped) => {
                if !is_lawful
                    && self.lua.dice.one_in(12)
                    && self.repertoire.find("EVAL_RO").is_some()
                {
                    wrapped[0] = "EVAL_RO".into();
                }
                self.call(wrapped);
            }
            None => self.call(args),
        }
    }

    /// Runs a new script or function, runs an earlier one again, or changes what the server has loaded.
    pub(super) fn any_script(&mut self) {
        let LuaMix { dice, calls, .. } = &mut self.lua;
        let earlier = (!calls.is_empty()).then(|| calls[dice.below(calls.len())].clone());
        let function = dice.pick(&FUNCTIONS);
        let args = match (dice.below(40), earlier) {
            (0, _) => vec!["SCRIPT".into(), "FLUSH".into()],
            (1, _) => vec!["FUNCTION".into(), "FLUSH".into()],
            (2, _) => vec!["FUNCTION".into(), "DELETE".into(), function.into()],
            (3, Some(call)) => vec!["SCRIPT".into(), "EXISTS".into(), call[1].clone()],
            (4..=15, Some(call)) => call,
            (16..=23, _) if self.repertoire.find("FCALL").is_some() => self.new_function(function),
            _ => self.new_script(),
        };
        self.call_scripting(args);
    }

    fn call_scripting(&mut self, mut args: Vec<Bytes>) {
        let read_only = format!("{}_RO", args[0]);
        if self.lua.dice.one_in(10) && self.repertoire.find(&read_only).is_some() {
            args[0] = read_only.into();
        }
        if self.repertoire.find(&args[0].to_string()).is_some() {
            self.call(args);
        }
    }

    fn new_script(&mut self) -> Vec<Bytes> {
        let (body, words) = self.body();
        let profiles = [Some(self.plan.profile), self.plan.peer];
        let takes_flags =
            profiles.into_iter().flatten().all(|it| it.has(Behaviour::ScriptsTakeFlags));
        let shebang = self.lua.dice.pick(&["", "", "", "", "#!lua\n", "#!lua flags=no-writes\n"]);
        let source = Bytes::from(format!("{}{body}", if takes_flags { shebang } else { "" }));
        let by_sha = [&["EVALSHA".into(), sha1_hex(&source)[..].into()], &words[..]].concat();
        self.lua.calls.push(by_sha.clone());
        if self.lua.dice.one_in(4) {
            self.call_scripting(vec!["SCRIPT".into(), "LOAD".into(), source]);
            return by_sha;
        }
        [&["EVAL".into(), source], &words[..]].concat()
    }

    fn new_function(&mut self, name: &str) -> Vec<Bytes> {
        let (body, words) = self.body();
        let flags = if self.lua.dice.one_in(5) { "'no-writes'" } else { "" };
        let code = format!(
            "#!lua name={name}\nredis.register_function{{function_name='{name}', flags={{{flags}}}, \
             callback=function(KEYS, ARGV) {body} end}}"
        );
        self.call_scripting(vec!["FUNCTION".into(), "LOAD".into(), "REPLACE".into(), code.into()]);
        let call = [&["FCALL".into(), name.into()], &words[..]].concat();
        // The words of the function that this one replaces mean something else to it.
        self.lua.calls.retain(|earlier| earlier[1] != call[1]);
        self.lua.calls.push(call.clone());
        call
    }

    /// Lua that runs a few commands and returns their replies, and the words that it is called with.
    fn body(&mut self) -> (String, Vec<Bytes>) {
        let (mut calls, mut keys, mut argv) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..self.lua.dice.pick(&[1, 2, 2, 3, 4]) {
            let known = self.dice.pick(&self.mix.commands);
            let (command, args) = (known.command, self.words(&known.types).command(known.command));
            // The engine does not model a script that could see chance or an unspecified order.
            let is_open = Flags::NO_SCRIPT | Flags::OPAQUE | Flags::RANDOM | Flags::WALKS;
            if command.is(is_open)
                || command.order != Order::Fixed
                || command.name == "SORT"
                || !self.plan.allows(&args)
            {
                continue;
            }
            let places = command.keys(&args);
            let mut words = vec![format!("'{}'", command.name)];
            for (place, word) in args.into_iter().enumerate().skip(1) {
                let (table, list) =
                    if places.contains(&place) { ("KEYS", &mut keys) } else { ("ARGV", &mut argv) };
                list.push(word);
                words.push(format!("{table}[{}]", list.len()));
            }
            let function = if self.lua.dice.one_in(3) { "call" } else { "pcall" };
            calls.push(format!("redis.{function}({})", words.join(", ")));
        }
        let count = Bytes::from(keys.len() as i64);
        (format!("return {{{}}}", calls.join(", ")), [vec![count], keys, argv].concat())
    }
}

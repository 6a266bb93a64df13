//! Scripts, where the built-in suite does not reach: the libraries, the sandbox and the limits.

use ttlsim_engine::{Bytes, Profile, Reply};

use crate::Session;

impl Session {
    fn say(&mut self, words: &[&str]) -> Reply {
        self.send(&Vec::from_iter(words.iter().map(|&word| Bytes::from(word))))
    }

    fn eval(&mut self, script: &str) -> String {
        self.say(&["EVAL", script, "0"]).to_string()
    }
}

fn session(profile: &str) -> Session {
    Session::new(profile.parse().unwrap(), 0)
}

/// The file has lines of `SCRIPT => REPLY`, each as the release in the heading above it answered.
#[test]
fn scripts_get_the_replies_that_servers_give() {
    let mut current = session("redis-8.8");
    for line in include_str!("scripts.txt").lines().filter(|line| !line.is_empty()) {
        match line.split_once(" => ") {
            Some((script, reply)) => assert_eq!(current.eval(script), reply, "{script}"),
            None => current = session(line.trim_start_matches("# ")),
        }
    }
}

#[test]
fn what_would_depend_on_the_interpreter_or_on_chance_is_not_modelled() {
    let mut session = session("redis-8.8");
    session.call("SADD s a b");
    for (script, what) in [
        ("return os.execute('true')", "`os`"),
        ("return loadstring('return 1')", "`loadstring`"),
        ("return tostring({})", "the address"),
        ("for _ in pairs({[{}] = 1, [{}] = 2}) do end", "keys are objects"),
        ("return cjson.encode({a = 1, b = 2})", "the order of a Lua table"),
        ("return next({a = 1, b = 2})", "the order of a Lua table"),
        ("return redis.call('SMEMBERS', 's')[1]", "chance in SMEMBERS"),
        ("return redis.call('SPOP', 's')", "chance in SPOP"),
        ("pcall(redis.pcall, 'PFADD', 'h') return 1", "PFADD"),
        ("table.insert(string, 1)", "a table that scripts share"),
        ("return ('a'):rep(1e5):find(('a?'):rep(1e5))", "a Lua pattern"),
        ("return unpack({}, -2, 2147483647)", "`unpack`"),
        ("return cjson.decode(('['):rep(999))", "nested tables"),
        ("local t = {} t.t = t return cjson.encode(t)", "nested tables"),
        ("return cmsgpack.unpack(('\\145'):rep(999))", "nested tables"),
        ("local t = {} t[1] = t return t", "nested tables"),
        ("pcall(string.rep, ('a'):rep(1e6), 300) return 1", "256 MiB"),
    ] {
        session.eval(script);
        let unmodelled = session.effects.unmodelled.clone().unwrap_or_default();
        assert!(unmodelled.contains(what), "{script}: {unmodelled}");
    }
    session.eval("for _ in pairs({1, 2}) do end return next({a = 1})");
    assert_eq!(session.effects.unmodelled, None);
}

#[test]
fn no_handler_outlasts_the_limit_on_instructions() {
    // The large argument uses up most of the limit at little cost.
    let script = "local big = ('a'):rep(1e3):rep(4e4) \
                  for _ = 1, 9 do struct.unpack('', big) end \
                  local function spin() while true do end end \
                  while true do pcall(coroutine.resume, coroutine.create(function() xpcall(spin, spin) end)) end";
    let mut session = session("redis-8.8");
    assert!(session.eval(script).ends_with("a script that runs over 100 million instructions"));
    assert_eq!(session.eval("return 1"), "1");
}

#[test]
fn a_script_leaves_nothing_for_another_node() {
    for profile in ["redis-6.2", "redis-8.8"] {
        for change in [
            "math.pi = 3",
            "rawset(math, 'pi', 3)",
            "math = {pi = 3}",
            "setmetatable(math, {__index = {pi = 3}})",
            "getmetatable('').__index.upper = string.lower",
            "math.randomseed(7)",
        ] {
            let look = "return {math.pi * 100, ('a'):upper(), math.random(1000)}";
            let before = session(profile).eval(look);
            session(profile).eval(change);
            assert_eq!(session(profile).eval(look), before, "{profile}: {change}");
        }
    }
}

#[test]
fn a_library_keeps_its_variables_for_its_own_node() {
    let code =
        "#!lua name=l\nlocal n = 0 redis.register_function('f', function() n = n + 1 return n end)";
    let mut first = session("redis-8.8");
    first.say(&["FUNCTION", "LOAD", code]);
    let mut second = first.clone();
    assert_eq!([first.call("FCALL f 0"), first.call("FCALL f 0")], [1, 2].map(Reply::Int));
    assert_eq!(second.call("FCALL f 0"), Reply::Int(1));

    let mut late = first.clone();
    assert_eq!(first.call("FCALL f 0"), Reply::Int(3));
    late.call("FCALL f 0");
    assert!(late.effects.unmodelled.is_some());
}

#[test]
fn a_node_takes_its_scripts_to_another_thread() {
    let mut session = Session::new(Profile::default(), 0);
    let Reply::Bulk(sha) = session.say(&["SCRIPT", "LOAD", "return 7"]) else { panic!() };
    let call = move || session.call(&format!("EVALSHA {sha} 0"));
    assert_eq!(std::thread::scope(|scope| scope.spawn(call).join().unwrap()), Reply::Int(7));
}

#[test]
fn set_repl_keeps_writes_from_replicas() {
    let mut session = session("redis-8.8");
    session.eval(
        "redis.set_repl(redis.REPL_NONE) redis.call('SET', 'a', 1) \
         redis.set_repl(redis.REPL_ALL) redis.call('SET', 'b', 1)",
    );
    assert_eq!(
        Vec::from_iter(session.effects.propagated.iter().map(ToString::to_string)),
        ["SET b 1"]
    );
}

#[test]
fn a_call_that_would_crash_a_later_flush_is_named() {
    let code = "#!lua name=l\nredis.register_function('f', function() redis.pcall('GET', nil) end)";
    for (profile, is_fatal) in [("redis-7.4", true), ("redis-8.8", false)] {
        let mut session = session(profile);
        session.say(&["FUNCTION", "LOAD", code]);
        session.call("FCALL f 0");
        let unmodelled = session.effects.unmodelled.unwrap_or_default();
        assert_eq!(unmodelled.contains("bad-argument-crashes-flush"), is_fatal);
    }
}

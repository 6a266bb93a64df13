//! Starting and ending.

use super::{REDIS, Served, TARGETS};
use crate::support::Workdir;

#[test]
fn contradictory_options_are_refused() {
    for (args, message) in [
        ("--clock real --start 0", "`--start` sets a held clock"),
        ("--start yesterday", "such as 2030-01-01T00:00:00Z"),
        ("--target redis-8.8.0 --profile redis-7.2", "`--profile` is for the engine"),
        ("--target engine:redis-7.4 --profile redis-7.2", "disagree"),
    ] {
        let line = format!("serve --port 0 --control-port 0 {args}");
        Workdir::new().line(&line).exits(2).says(message);
    }
}

#[test]
fn it_listens_on_loopback_and_names_a_port_that_is_taken() {
    let served = Served::start(&[]);
    assert!(
        [&served.address, &served.control_address].iter().all(|at| at.starts_with("127.0.0.1:"))
    );
    let args = ["serve", "--port", "0", "--control-port", served.port(), "--record", "a.yaml"];
    let message = format!("cannot listen on {} for `--control-port`", served.address);
    served.workdir.ttlsim(&args).exits(3).says(&message);
    assert!(!served.workdir.path().join("a.yaml").exists());
}

#[test]
fn shutdown_ends_it() {
    for target in TARGETS {
        Served::on(target).shut_down().exits(0);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_crash_of_the_server_ends_it_with_the_log() {
    let mut served = Served::on(REDIS);
    assert!(served.client().0.call(["DEBUG", "PANIC"]).is_err());
    served.ended().exits(1).says("the server crashed").says("DEBUG PANIC");
}

#[cfg(target_os = "linux")]
#[test]
fn no_server_outlives_a_signal() {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::process::{Pid, PidfdFlags, Signal, kill_process, pidfd_open};

    for (signal, code) in [(Signal::INT, 0), (Signal::TERM, 0), (Signal::KILL, -1)] {
        let mut served = Served::on(REDIS);
        let info = ttlsim::internal::info(&served.client().0.call(["INFO"]).unwrap());
        let pid = Pid::from_raw(info.get("process_id").unwrap()).unwrap();
        let server = pidfd_open(pid, PidfdFlags::empty()).unwrap();
        kill_process(Pid::from_child(&served.child), signal).unwrap();
        served.ended().exits(code);
        let timeout = Timespec { tv_sec: 30, tv_nsec: 0 };
        assert_eq!(poll(&mut [PollFd::new(&server, PollFlags::IN)], Some(&timeout)), Ok(1));
        // The folder is removed only once the server has been killed.
        let began = std::time::Instant::now();
        while served.workdir.path().read_dir().unwrap().count() > 0 {
            assert!(began.elapsed().as_secs() < 30, "the scratch folder is left");
            std::thread::yield_now();
        }
    }
}

#[test]
fn each_refusal_is_said_once_and_strict_makes_it_the_exit_code() {
    for (options, code) in [(&[][..], 0), (&["--strict"], 5)] {
        let mut served = Served::start(options);
        let swallowed = r#"EVAL "redis.pcall('GEOPOS', 'k', 'm') return 1" 0"#;
        served.client().say(&format!("PFADD k a;PFADD k b;{swallowed};GET k;INCR"));
        let ran = served.shut_down();
        let refused = ran.exits(code).stderr.lines().filter_map(|it| it.split("not model ").nth(1));
        assert_eq!(Vec::from_iter(refused), ["PFADD", "GEOPOS"]);
    }
    let mut served = Served::start(&["--strict"]);
    served.client().say("CLIENT MAINT_NOTIFICATIONS ON;SET k v;INCR k");
    served.shut_down().exits(0);
}

#[cfg(target_os = "linux")]
#[test]
fn a_command_shares_the_held_clock_and_gives_its_exit_code() {
    let cli = crate::support::real_server(REDIS).with_file_name("redis-cli");
    let script = format!(
        "date +%s; {cli:?} -u $TTLSIM_CONTROL_URL ADVANCE 1h; sleep 0.01; date +%s; {cli:?} -u $REDIS_URL TIME; exit 7"
    );
    for (target, hold) in TARGETS.iter().zip(["preload", "trace"]) {
        let ran = Workdir::new().ttlsim(&[
            "serve",
            "-t",
            target,
            "--hold",
            hold,
            "--start",
            "1800000000000",
            "--",
            "sh",
            "-c",
            &script,
        ]);
        assert_eq!(ran.exits(7).stdout, "1800000000\n1800003600000\n1800003600\n1800003600\n0\n");
    }
    Workdir::new().ttlsim(&["serve", "--", "sh", "-c", "kill -9 $$"]).exits(137);
    Workdir::new().line("serve -- no-such-program").exits(2).says("not an executable file");
}

//! Passwords are taken in the usual ways, and shown in none.

use ttlsim::internal::{Address, Process, Program};

use super::*;

#[track_caller]
fn assert_hidden(workdir: &Workdir, ran: &Ran) {
    for output in outputs(workdir, ran) {
        assert!(!output.contains("ter2"), "{output}");
    }
}

#[test]
fn no_spelling_of_a_target_shows_its_password() {
    let workdir = Workdir::with("a.yaml", RIGHT);
    for target in [
        "127.0.0.1:6380,password=hunter2",
        "127.0.0.1:6380,ssl=True,Password=hun..ter2,abortConnect=False",
        "127.0.0.1:6380:hunter2",
        "127.0.0.1 6380 hunter2",
        "hunter2@127.0.0.1",
        "me:hunter2@127.0.0.1:6380",
        "host=127.0.0.1 password=hunter2",
        "Host=127.0.0.1;Pwd=hunter2;",
        r#"{"host": "127.0.0.1", "password": "hunter2"}"#,
        "redis-cli -h 127.0.0.1 -a hunter2",
        "redis://127.0.0.1:6380,password=hunter2",
        "REDIS_URL=redis://:hunter2@127.0.0.1",
        "cmd:echo {port} --requirepass 'my hunter2'",
        "cmd:DB_PASSWORD=hunter2 printenv DB_PASSWORD # {port}",
    ] {
        let target = shell_words::quote(target);
        for line in [
            format!("run a.yaml {REPORTS} --target={target}"),
            format!("run a.yaml --target {target} --clock real"),
            format!("matrix engine {target} --cases a.yaml --json r.json --html r.html"),
            format!("fuzz --target {target}"),
            format!("study --rate 1 --ttl 1s --target {target}"),
            format!("serve --port 0 --control-port 0 --target {target}"),
        ] {
            let ran = workdir.line(&line);
            assert!(matches!(ran.code, 2 | 3), "{line}: {ran:?}");
            assert_hidden(&workdir, &ran);
        }
    }
}

#[test]
fn the_forms_of_redis_cli_and_redis_py_log_in() {
    let redis = redis_command();
    let workdir = Workdir::with("a.yaml", RIGHT);
    workdir.write("b.yaml", "steps: [{cmd: CONFIG GET requirepass, expect: []}]");
    let socket = workdir.path().join("socket").display().to_string();
    let line = format!("{redis} --dir {{dir}} --unixsocket {socket}");
    let mut process = Process::start(&Program::Command(line.into()), &[]).unwrap();
    let &Address::Tcp(at) = process.address() else { unreachable!() };
    let run = |args: &str, url: &str, ambient: &str| {
        let mut command = workdir.command(&["run", "--allow-skips", "--target", url]);
        command.args(args.split(' ').chain(REPORTS.split(' '))).env("REDISCLI_AUTH", ambient);
        let ran = Ran::of(&mut command);
        assert_hidden(&workdir, &ran);
        ran
    };
    run("a.yaml", &format!("redis://{at}"), "meant-for-another-ter2").exits(0);

    let mut owner = process.connect().unwrap();
    owner.call(["ACL", "SETUSER", "me", "on", ">my-hunter2", "~*", "+@all"]).unwrap();
    owner.call(["CONFIG", "SET", "requirepass", "hun/#ter2"]).unwrap();
    for (url, ambient) in [
        (format!("redis://{at}"), "hun/#ter2"),
        (format!("redis://me@{at}/1"), "my-hunter2"),
        (format!("redis://hun/#ter2@{at}"), ""),
        (format!("REDIS://default:hun%2F%23ter2@{at}/"), "wrong-ter2"),
        (format!("valkey://{at}?db=2&username=me&password=my-hunter2&socket_timeout=5"), ""),
        (format!("unix://me:my-hunter2@{socket}?db=1"), ""),
        (format!("unix://me@{socket}?password=my-hunter2"), ""),
    ] {
        run("a.yaml", &url, ambient).exits(0).says("1 passed");
    }
    let url = format!("redis://{at}");
    run("a.yaml", &url, "wrong-ter2").exits(3).says("it refuses the password");
    run("a.yaml", &url, "").exits(3).says("REDISCLI_AUTH");
    run("b.yaml --disposable --transcript", &url, "hun/#ter2").exits(1).says("***");
    run("a.yaml", "cmd:printenv REDISCLI_AUTH # {port}", "hunter2").exits(3).says("***");
}

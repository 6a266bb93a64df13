//! Reaching a server: passwords, TLS, and what is said when that fails.

use super::*;

#[track_caller]
fn keeps_the_secret(ran: &Ran) -> &Ran {
    assert!(!format!("{ran:?}").contains("cret"), "{ran:?}");
    ran
}

#[test]
fn a_password_is_used_and_never_shown() {
    let workdir = Workdir::new();
    let socket = workdir.path().join("socket");
    let mut server = Hosted::start(&format!("--unixsocket {}", socket.display()));
    server.call("CONFIG SET requirepass se/cret");
    server.call("ACL SETUSER app on >app-secret ~ttlsim:* +@all -@dangerous -time");
    server.call("ACL SETUSER narrow on >app-secret ~app:* +@all");
    let at = server.address;
    workdir.write(
        "s.yaml",
        "steps: [SET k v EX 60, {cmd: TTL k, expect: 60}]\n---\nsteps: [{cmd: GET k, expect: v}]",
    );
    for url in [
        format!("redis://:se%2Fcret@{at}/2"),
        format!("redis://app:app-secret@{at}"),
        format!("unix://{}?pass=se%2Fcret", socket.display()),
    ] {
        let ran = workdir
            .ttlsim(&["run", "s.yaml", "-t", &url, "--junit", "x", "--json", "j", "--html", "h"]);
        keeps_the_secret(&ran).exits(1).closes_with("1 passed, 1 failed, 0 skipped");
        assert!(
            ["x", "j", "h"]
                .map(|name| workdir.read(name))
                .iter()
                .all(|report| !report.contains("cret"))
        );
    }
    for (login, exit, message) in [
        ("", 3, "it needs a password"),
        (":wrong-secret@", 3, "it refuses the password: WRONGPASS"),
        ("narrow:app-secret@", 3, "it would not let us remove our own keys"),
        (":%ffsecret@", 2, "bad URL `redis://***`"),
        ("secret@", 3, "it refuses the password"),
    ] {
        keeps_the_secret(&run(SIMPLE, &format!("redis://{login}{at}"), &[]))
            .exits(exit)
            .says(message);
    }
}

#[test]
fn a_url_in_the_wrong_place_keeps_its_password_too() {
    let url = "redis://me:secret@127.0.0.1:1";
    for line in [
        "URL",
        "run URL",
        "run --profile URL",
        "run --profile=URL",
        "run --node replica=URL",
        "run --node URL",
        "run --shard URL",
        "run --known URL",
        "run -t URL --clock held",
        "run -t URL --update .",
        "schema URL",
        "matrix URL engine",
        "run -jURL",
    ] {
        let line = line.replace("URL", url);
        keeps_the_secret(&Workdir::new().line(&line)).exits(2);
    }
}

#[test]
fn a_closed_port_and_another_protocol_are_told_apart() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("redis://:secret@{}", listener.local_addr().unwrap());
    let answering = thread::spawn(move || {
        // The first connection only tries the address.
        for mut client in listener.incoming().flatten().take(2) {
            let _ = client
                .read(&mut [0; 100])
                .and_then(|_| client.write_all(b"HTTP/1.1 400 secret\r\n"));
        }
    });
    keeps_the_secret(&run(SIMPLE, &url, &[])).exits(3).says("it does not speak RESP");
    answering.join().unwrap();
    keeps_the_secret(&run(SIMPLE, &url, &[])).exits(3).says("Connection refused");
}

#[test]
fn tls_needs_a_trusted_certificate_for_the_host() {
    let workdir = Workdir::new();
    let [own, other] =
        [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap());
    let certificate = workdir.write("own.pem", own.cert.pem());
    let key = workdir.write("key.pem", own.signing_key.serialize_pem());
    workdir.write("other.pem", other.cert.pem());
    workdir.write("s.yaml", SIMPLE);
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let (certificate, key) = (certificate.display(), key.display());
    let tls = format!(
        "--tls-port {port} --tls-cert-file {certificate} --tls-key-file {key} --tls-auth-clients no"
    );
    let _server = Hosted::start(&tls);
    let run = |start: &str, trusted: &str| {
        let mut command =
            workdir.command(&["run", "s.yaml", "--allow-skips", "-t", &format!("{start}:{port}")]);
        Ran::of(command.env("SSL_CERT_FILE", trusted).env_remove("SSL_CERT_DIR"))
    };
    run("rediss://127.0.0.1", "own.pem").exits(0);
    run("rediss://127.0.0.1", "other.pem").exits(3).says("its certificate is not trusted");
    let url = format!("rediss://127.0.0.1:{port}?ssl_ca_certs=own.pem");
    workdir.ttlsim(&["run", "s.yaml", "--allow-skips", "-t", &url]).exits(0);
    run("rediss://localhost", "own.pem").exits(3).says("not valid for name");
    run("redis://127.0.0.1", "own.pem").exits(3).says("write rediss://");
}

//! The servers and clients that the tests drive, installed on first use. A test that cannot have one
//! fails, with a message that says what to install.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

const PYTHON_PACKAGES: [&str; 4] =
    ["redis==8.2.1", "fakeredis==2.42.1", "limits==5.8.0", "sortedcontainers==2.4.0"];

/// The binary of a release such as `redis-8.8.0`.
#[track_caller]
pub fn real_server(release: &str) -> PathBuf {
    ttlsim::internal::install(release.parse().unwrap()).unwrap_or_else(|error| panic!("{error}"))
}

/// A Python that has redis-py, fakeredis and limits.
pub fn python() -> PathBuf {
    python_with("python", &[])
}

/// The same with more packages, in an environment of this name.
pub fn python_with(name: &str, more: &[&str]) -> PathBuf {
    let packages = [&PYTHON_PACKAGES, more].concat().join(" ");
    let recipe = format!(r#"python3 -m venv "$1" && "$1/bin/python3" -m pip install {packages}"#);
    environment(name, "Python 3 with its venv module", &recipe).join("bin/python3")
}

/// The server in `fixtures/server.go`, built with Go from conda-forge.
pub fn go_server() -> PathBuf {
    let go = from_conda("go-nocgo", "1.26").join("bin/go");
    // The source is part of the recipe, so that a change to it builds the server again.
    let source = shell_words::quote(include_str!("../fixtures/server.go"));
    let build = format!(
        r#"mkdir "$1" && cd "$1" && printf %s {source} > server.go &&
        GOROOT= CGO_ENABLED=0 {go:?} build server.go"#
    );
    environment("go-server", "Go", &build).join("server")
}

/// A folder with Node.js in `node/bin`, and BullMQ and ioredis in `node_modules`.
pub fn node_project() -> PathBuf {
    let node = from_conda("nodejs", "22");
    let recipe = format!(
        r#"mkdir "$1" && cd "$1" && ln -s {node:?} node && echo '{{}}' > package.json &&
        PATH="$1/node/bin:$PATH" npm install --no-audit bullmq@6.9.0 ioredis@6.2.0"#
    );
    environment("node-project", "npm", &recipe)
}

/// The binary of Kvrocks, a server that keeps its data in RocksDB.
pub fn kvrocks() -> PathBuf {
    from_conda("kvrocks", "2.14.0").join("bin/kvrocks")
}

fn from_conda(package: &str, version: &str) -> PathBuf {
    let recipe = format!(
        r#"installer=$(command -v micromamba || command -v mamba || command -v conda) &&
        "$installer" create --yes --override-channels -c conda-forge --prefix "$1" {package}={version}"#
    );
    environment(package, "micromamba, mamba or conda", &recipe)
}

/// The folder that the shell command `recipe` makes at the path `$1`, with the tools that `needs`
/// names. The recipe runs under a lock, and again only if it has changed or did not finish.
fn environment(name: &str, needs: &str, recipe: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let lock = File::create(folder.with_added_extension("lock")).unwrap();
    lock.lock().unwrap();
    let stamp = folder.join(".recipe");
    if !fs::read_to_string(&stamp).is_ok_and(|finished| finished == recipe) {
        let _ = fs::remove_dir_all(&folder);
        let output = Command::new("sh").args(["-c", recipe, "sh"]).arg(&folder).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "cannot set up {name}, which needs {needs}:\n{said}");
        fs::write(stamp, recipe).unwrap();
    }
    folder
}

#[test]
#[should_panic = "which needs a tool"]
fn a_missing_prerequisite_fails_the_test_and_is_named() {
    environment("impossible", "a tool", "false");
}

//! Compiles the programs in `clock/` that hold a server's clocks, which the crate then embeds.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

fn var(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("cargo sets {name}"))
}

fn rustc(source: &str, options: &[&str], output: &Path) {
    let mut rustc = Command::new(var("RUSTC"));
    rustc.args([source, "--edition=2024", "--target", &var("TARGET")]).args(options);
    // Each program uses only a part of the files that they share.
    rustc.args(["-Copt-level=2", "-Cpanic=abort", "-Cstrip=symbols", "-Adead_code"]);
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    run(rustc.arg("-o").arg(output));
}

fn run(command: &mut Command) {
    assert!(command.status().is_ok_and(|status| status.success()), "{command:?} failed");
}

fn main() {
    println!("cargo::rerun-if-changed=clock");
    let [library, tracer, object, vdso] = ["clock.so", "tracer", "vdso.o", "vdso.so"]
        .map(|name| Path::new(&var("OUT_DIR")).join(name));
    // An empty file stands for "the clock cannot be held in that way here".
    for file in [&library, &tracer, &vdso] {
        fs::write(file, []).expect("OUT_DIR is writable");
    }
    if var("CARGO_CFG_TARGET_OS") != "linux" || var("CARGO_CFG_TARGET_POINTER_WIDTH") != "64" {
        return;
    }

    // musl targets link statically unless told otherwise, and then cannot make a shared library.
    rustc("clock/preload.rs", &["--crate-type=cdylib", "-Ctarget-feature=-crt-static"], &library);
    if var("CARGO_CFG_TARGET_ARCH") == "x86_64" {
        rustc("clock/tracer.rs", &[], &tracer);
        // rustc links a library with a list of symbols of its own, which rules out their versions.
        rustc("clock/vdso.rs", &["--crate-type=lib", "--emit=obj", "-Ccodegen-units=1"], &object);
        let mut link = Command::new(env::var("RUSTC_LINKER").unwrap_or("cc".to_owned()));
        link.args(["-shared", "-nostdlib", "-s", "-Wl,-T,clock/vdso.ld,-soname,linux-vdso.so.1"]);
        link.arg("-Wl,--hash-style=both,--build-id=none,--gc-sections,--no-undefined");
        run(link.arg(object).arg("-o").arg(vdso));
    }
}

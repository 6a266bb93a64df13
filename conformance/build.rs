//! Compiles the preloaded clock library, which the crate then embeds.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

const SOURCE: &str = "clock/preload.rs";

fn main() {
    println!("cargo::rerun-if-changed={SOURCE}");
    let var = |name| env::var(name).unwrap_or_else(|_| panic!("cargo sets {name}"));
    let library = Path::new(&var("OUT_DIR")).join("clock.so");

    if var("CARGO_CFG_TARGET_OS") != "linux" || var("CARGO_CFG_TARGET_POINTER_WIDTH") != "64" {
        // An empty library stands for "the clock cannot be held here".
        return fs::write(library, []).expect("OUT_DIR is writable");
    }

    let mut rustc = Command::new(var("RUSTC"));
    rustc.args([SOURCE, "--edition=2024", "--crate-type=cdylib", "--target", &var("TARGET")]);
    rustc.args(["-Copt-level=2", "-Cpanic=abort", "-Cstrip=symbols"]);
    // musl targets link statically unless told otherwise, and then cannot make a shared library.
    rustc.arg("-Ctarget-feature=-crt-static");
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    let status = rustc.arg("-o").arg(library).status().expect("rustc can be run");
    assert!(status.success(), "{SOURCE} did not compile");
}

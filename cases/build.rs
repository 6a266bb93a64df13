//! Lists every scenario and snapshot for the library to embed.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=.");
    let root = env::var("CARGO_MANIFEST_DIR").unwrap();
    let mut list = String::from("&[\n");
    for entry in walkdir::WalkDir::new(&root).max_depth(4).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "yaml" || extension == "snap") {
            let name = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
            let file = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {name:?})");
            writeln!(list, "(concat!(\"cases/\", {name:?}), include_bytes!({file})),").unwrap();
        }
    }
    fs::write(Path::new(&env::var("OUT_DIR").unwrap()).join("files.rs"), list + "]").unwrap();
}

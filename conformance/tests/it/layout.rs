//! The layout of the source: no subcommand imports another, and no folders import each other.
//!
//! A folder is `x.rs` with everything under `x/`. It imports a sibling if any path in its code leads
//! there, directly or through a `use` in some other module. Single files may import each other,
//! and unit tests may import anything.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};

use crate::support::Workdir;

/// A module's path from the root of its crate, written as a file's path: `commands/run`.
type Module = PathBuf;

#[derive(Default)]
struct Source {
    modules: BTreeSet<Module>,
    /// Each path as it is written, with the module that it is written in.
    paths: Vec<(Module, Vec<String>)>,
    /// The path for which a `use` in a module makes a name, or `*`, stand.
    names: BTreeMap<(Module, String), Vec<String>>,
}

impl Source {
    fn read(root: &Path) -> Self {
        let mut source = Self::default();
        let files = walkdir::WalkDir::new(root).into_iter().map(|file| file.unwrap().into_path());
        for file in files.filter(|file| file.extension() == Some("rs".as_ref())) {
            let mut module = file.strip_prefix(root).unwrap().with_extension("");
            if module == Path::new("lib") || module.ends_with("mod") {
                module.pop();
            }
            if !module.ends_with("tests") {
                source.scan(
                    &module,
                    std::fs::read_to_string(file).unwrap().parse().unwrap(),
                    &[],
                    false,
                );
                source.modules.insert(module);
            }
        }
        source
    }

    /// Collects the paths in the tokens. Within the braces of `use a::{b, c}`, `prefix` is `a`.
    fn scan(&mut self, module: &Path, tokens: TokenStream, prefix: &[String], mut in_use: bool) {
        let mut tokens = tokens.into_iter().peekable();
        let mut path = prefix.to_vec();
        while let Some(token) = tokens.next() {
            if let TokenTree::Group(group) = token {
                self.scan(module, group.stream(), if in_use { &path } else { &[] }, in_use);
                path = prefix.to_vec();
                continue;
            }
            let word = token.to_string();
            let is_punct =
                |next: &TokenTree, text| matches!(next, TokenTree::Punct(p) if p.as_char() == text);
            match word.as_str() {
                // `use<..>` in a return type is no import.
                "use" => in_use = !tokens.peek().is_some_and(|next| is_punct(next, '<')),
                ";" => in_use = false,
                "mod" => {
                    let inner = module.join(tokens.next().unwrap().to_string());
                    if let Some(TokenTree::Group(body)) = tokens.next()
                        && !inner.ends_with("tests")
                    {
                        self.scan(&inner, body.stream(), &[], false);
                        self.modules.insert(inner);
                    }
                }
                _ if matches!(token, TokenTree::Ident(_)) || (in_use && word == "*") => {
                    path.push(word);
                    let mut colon = || tokens.next_if(|next| is_punct(next, ':')).is_some();
                    if colon() && colon() {
                        continue;
                    }
                    if in_use {
                        let alias = tokens
                            .next_if(|next| next.to_string() == "as")
                            .and_then(|_| tokens.next());
                        let own = path.iter().rfind(|name| *name != "self").unwrap().clone();
                        let name = alias.map_or(own, |alias| alias.to_string());
                        self.names.insert((module.into(), name), path.clone());
                    }
                    if path.len() > 1 {
                        self.paths.push((module.into(), path));
                    }
                }
                _ => {}
            }
            path = prefix.to_vec();
        }
    }

    /// The module that a path names or, as the error, the module that defines the item that it names.
    /// `hops` bounds how many `use` lines are followed, since globs can lead round in a circle.
    fn resolve(&self, from: &Path, path: &[String], hops: u8) -> Result<Module, Module> {
        path.iter().try_fold(from.to_owned(), |at, name| {
            let used =
                |name: &str| self.names.get(&(at.clone(), name.to_owned())).filter(|_| hops > 0);
            match (name.as_str(), used(name), used("*")) {
                ("crate", ..) => Ok(Module::new()),
                ("self" | "*", ..) => Ok(at),
                ("super", ..) => Ok(at.parent().unwrap().into()),
                _ if self.modules.contains(&at.join(name)) => Ok(at.join(name)),
                (_, Some(path), _) => self.resolve(&at, path, hops - 1),
                (_, _, Some(glob)) => {
                    let found = self.resolve(
                        &at,
                        &[&glob[..], std::slice::from_ref(name)].concat(),
                        hops - 1,
                    );
                    // A name that the glob does not lead on from is taken to be the module's own.
                    found.map_err(|home| if at.starts_with(&home) { at } else { home })
                }
                _ => Err(at),
            }
        })
    }

    /// Each pair of sibling modules of which the first imports the second.
    fn imports(&self) -> BTreeSet<[Module; 2]> {
        let siblings = |(from, path): &(Module, Vec<String>)| {
            let (Ok(to) | Err(to)) = self.resolve(from, path, 8);
            let shared = from.iter().zip(&to).position(|(a, b)| a != b)?;
            Some([from, &to].map(|module| module.iter().take(shared + 1).collect()))
        };
        self.paths.iter().filter_map(siblings).collect()
    }
}

/// The imports under `root` that join two subcommands or put a folder in a cycle, each as `a -> b`.
fn violations(root: &Path) -> Vec<String> {
    let imports = Source::read(root).imports();
    assert!(!imports.is_empty(), "no import was found in {}", root.display());
    let leads_back = |[from, to]: &[Module; 2]| {
        let (mut reached, mut pending) = (BTreeSet::new(), vec![to]);
        while let Some(module) = pending.pop() {
            let next = imports.iter().filter(|[importer, _]| importer == module);
            pending.extend(next.map(|[_, imported]| imported).filter(|one| reached.insert(*one)));
        }
        reached.contains(from)
    };
    let is_forbidden = |pair: &&[Module; 2]| {
        let has_folder = pair.iter().any(|module| root.join(module).is_dir());
        pair[0].parent() == Some("commands".as_ref()) || (has_folder && leads_back(pair))
    };
    imports
        .iter()
        .filter(is_forbidden)
        .map(|[a, b]| format!("{} -> {}", a.display(), b.display()))
        .collect()
}

#[test]
fn no_subcommand_imports_another_and_no_folders_import_each_other() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let found = ["../sim/src", "src"].map(|source| violations(&root.join(source)));
    assert!(found.iter().all(Vec::is_empty), "in sim and in conformance: {found:#?}");
}

#[test]
fn a_forbidden_import_is_found_however_it_is_written() {
    let cycle = ["a -> b", "b -> c", "c -> a"];
    for (file, code, expected) in [
        (
            "c.rs",
            "// crate::a\nconst A: &str = \"crate::a::A\"; mod tests { use crate::a; }",
            &[][..],
        ),
        ("c.rs", "use crate::{a::{self, A}, commands};", &cycle),
        ("c/deep.rs", "fn f() { println!(\"{}\", super::super::a::A) }", &cycle),
        ("c.rs", "mod inline { fn f(x: crate::Exported) {} }", &cycle),
        ("c.rs", "use super::*; fn f() { a::f() }", &cycle),
        ("b/y.rs", "use super::x::X;", &["b/x -> b/y", "b/y -> b/x"]),
        (
            "commands/run.rs",
            "use crate::commands as all; type F = all::fuzz::F;",
            &["commands/run -> commands/fuzz"],
        ),
    ] {
        let workdir = Workdir::with("lib.rs", "pub use a::A as Exported;");
        workdir.write("a.rs", "use crate::b::B;");
        workdir.write("b/x.rs", "use super::y::Y; use crate::c::C;");
        for empty in
            ["b.rs", "b/y.rs", "b/y/z.rs", "c.rs", "c/deep.rs", "commands.rs", "commands/fuzz.rs"]
        {
            workdir.write(empty, "");
        }
        workdir.write(file, code);
        assert_eq!(violations(workdir.path()), expected, "{file}: {code}");
    }
}

//! Target files: how to start and steer one server, and what to expect of it, in YAML.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use ttlsim_engine::commands;
use ttlsim_sim::judge::lacks::Lacks;
use ttlsim_sim::judge::played::Gap;
use ttlsim_sim::scenario::Scenario;
use ttlsim_sim::scenario::read::tree::{Fault, Node, brief};
use ttlsim_sim::scenario::read::{self, MAX_FILE_BYTES, suggestion, yaml};

use super::process::Recipe;
use super::{NamedProfile, named_profile};
use crate::output::passwords;

pub const KEYS: &[&str] = &["name", "start", "follow", "advance", "profile", "lacks", "known"];

const FEATURE: &str = "a command or one of its options, such as `DUMP` or `SET IFEQ`";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TargetFile {
    pub path: PathBuf,
    pub name: Option<String>,
    pub recipe: Recipe,
    pub profile: Option<NamedProfile>,
    /// Commands and options, such as `DUMP` and `SET IFEQ`.
    pub lacks: Vec<String>,
    pub known: Option<PathBuf>,
}

impl TargetFile {
    pub fn is_named(path: &str) -> bool {
        let extension = Path::new(path).extension().unwrap_or_default();
        ["yaml", "yml"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    }

    pub fn read(path: &Path) -> Result<Self, String> {
        let (mut content, shown) = (Vec::new(), path.display());
        let absolute = File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut content))
            .and_then(|_| std::path::absolute(path))
            .map_err(|error| format!("cannot read the target file {shown}: {error}"))?;
        let parsed = read::with_text(&content, |source| match &yaml::documents(source)?[..] {
            [] => Err(Fault::new(0, "the file is empty; a target file needs `start`")),
            [document, rest @ ..] => {
                let file = Self::parse(document, path)?;
                rest.first()
                    .map_or(Ok(file), |next| Err(next.fault("a target file has one document")))
            }
        });
        // The message may quote the file.
        let mut file =
            parsed.map_err(|error| format!("{shown}:{}", passwords::mask(&error.to_string())))?;
        file.recipe.folder = absolute.parent().map(Path::to_owned);
        Ok(file)
    }

    /// Why the server cannot be given the scenario, if that needs something in `lacks`.
    pub fn gap(&self, scenario: &Scenario) -> Option<Gap> {
        let (_, limit) = Lacks::declared(&self.lacks).first_declared(scenario)?;
        Some(Gap::Limit(limit.to_string()))
    }

    fn parse(document: &Node, path: &Path) -> Result<Self, Fault> {
        const WANTED: &str = "a target file (a map with `start`)";
        if document.map(WANTED)?.get("steps").is_some() {
            return Err(document.fault(
                "this is a scenario, not a target file: a target file has `start`, and no `steps`",
            ));
        }
        let fields = document.fields(WANTED, KEYS)?;
        let given = |key| fields.get(key).filter(|value| !value.is_null());
        let start = fields.get("start").ok_or_else(|| {
            document.fault("the target file has no `start`, the command that starts the server")
        })?;
        let start = template(start, "start", &["{port}"])?.to_owned();
        let command = |key, needs| given(key).map(|value| words(value, key, needs)).transpose();
        let (follow, advance) = (command("follow", &["{port}"])?, command("advance", &["{ms}"])?);
        let name = given("name").map(|name| name.spelling("a name")).transpose()?;
        let name = name.map(|name| name.replace(char::is_control, " ").trim().to_owned());
        let profile = |value: &Node| {
            named_profile(value.spelling("a profile")?).map_err(|why| value.fault(why))
        };
        let known = given("known").map(|known| known.spelling("a file's path")).transpose()?;
        let lacks = given("lacks").map_or(&[][..], Node::one_or_more);
        Ok(Self {
            path: path.to_owned(),
            name: name.filter(|name| !name.is_empty()),
            recipe: Recipe { follow, advance, ..start.into() },
            profile: given("profile").map(profile).transpose()?,
            lacks: lacks
                .iter()
                .map(|item| feature(item.spelling(FEATURE)?).map_err(|why| item.fault(why)))
                .collect::<Result<_, _>>()?,
            known: known.map(|known| path.parent().unwrap_or(path).join(known)),
        })
    }
}

/// A command that must have these placeholders. Its passwords are hidden from here on.
fn template<'n>(value: &'n Node, key: &str, needs: &[&str]) -> Result<&'n str, Fault> {
    let text = value.spelling("a command as one piece of text")?.trim();
    passwords::remember(&format!("cmd:{text}"));
    match needs.iter().find(|placeholder| !text.contains(**placeholder)) {
        Some(missing) => {
            Err(value.fault(format!("`{key}` has no `{missing}` for ttlsim to fill in")))
        }
        None => Ok(text),
    }
}

/// A command that is sent to the server.
fn words(value: &Node, key: &str, needs: &[&str]) -> Result<Vec<String>, Fault> {
    let words = read::words(template(value, key, needs)?).map_err(|why| value.fault(why))?;
    let text =
        |word: &[u8]| String::from_utf8(word.to_vec()).map_err(|_| value.unexpected("UTF-8"));
    words.iter().map(|word| text(word)).collect()
}

/// Reads a command, or a command and one option. A name that no step could match is refused.
pub fn feature(text: &str) -> Result<String, String> {
    let text = text.to_uppercase();
    let words: Vec<_> = text.split_whitespace().collect();
    let (&[name] | &[name, _]) = &words[..] else {
        return Err(format!("expected {FEATURE}, found `{}`", brief(&text)));
    };
    let Some(command) = commands::find_real(name.as_bytes()) else {
        let hint = suggestion(name, commands::real().iter().map(|command| command.name));
        return Err(format!("unknown command `{}`{hint}", brief(name)));
    };
    let has = |option: &str| {
        command.simplest(Some(option), |_| "".into()).iter().skip(1).any(|word| word.is(option))
    };
    match words.get(1).filter(|option| !has(option)) {
        Some(option) => Err(format!("ttlsim knows no option `{}` of {name}", brief(option))),
        None => Ok(words.join(" ")),
    }
}

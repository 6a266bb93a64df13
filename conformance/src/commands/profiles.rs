//! `ttlsim profiles`: the releases that the engine models, and what differs between two.

use ttlsim_engine::{Behaviour, Profile, commands};

use crate::exit::{Error, Exit};
use crate::output::terminal::{BOLD, count, defect_mark, println};
use crate::target::{self, NamedProfile};

#[derive(clap::Args)]
pub struct Args {
    /// One profile, to list its behaviours, or two, to compare them
    #[arg(num_args = 0..=2, value_name = "PROFILE", value_parser = target::named_profile)]
    profiles: Vec<NamedProfile>,
}

pub fn main(args: Args) -> Result<Exit, Error> {
    match args.profiles[..] {
        [] => list(),
        [(_, one)] => {
            println!("{BOLD}{one}{BOLD:#}");
            behaviours(|behaviour| one.has(behaviour));
        }
        [(_, a), (_, b), ..] => {
            only_in(a, b);
            println!();
            only_in(b, a);
        }
    }
    Ok(Exit::Ok)
}

fn list() {
    for profile in Profile::all() {
        let defects = Behaviour::ALL.iter().filter(|one| one.is_defect() && profile.has(**one));
        let installable = Profile::installable().any(|release| release == profile.release());
        println!(
            "{:15} {:17} {}{}",
            profile.to_string(),
            count(defects.count(), "known defect"),
            if installable { "engine and real server" } else { "engine only" },
            if profile == Profile::default() { " (the default)" } else { "" },
        );
    }
}

fn only_in(this: Profile, other: Profile) {
    println!("{BOLD}In {this}, not in {other}:{BOLD:#}");
    let shown = behaviours(|behaviour| this.has(behaviour) && !other.has(behaviour));
    let own = commands::all().iter().filter(|one| one.exists_in(this) && !one.exists_in(other));
    let names: Vec<_> = own.map(|command| command.name).collect();
    if !names.is_empty() {
        println!("  commands: {}", names.join(", "));
    } else if shown == 0 {
        println!("  nothing");
    }
}

/// Prints the chosen behaviours, and says how many there were.
fn behaviours(chosen: impl Fn(Behaviour) -> bool) -> usize {
    let all: Vec<_> = Behaviour::ALL.iter().filter(|one| chosen(**one)).collect();
    for behaviour in &all {
        let mark = defect_mark(behaviour.is_defect());
        println!("  {}{mark}: {}", behaviour.name(), behaviour.summary());
    }
    all.len()
}

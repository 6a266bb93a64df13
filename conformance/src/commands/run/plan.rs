//! Which cases a run has: those that were selected, and then the generated ones.

use std::collections::HashSet;

use ttlsim_sim::parallel;
use ttlsim_sim::suite::{Case, large, variants};

use super::Args;
use crate::commands::load_cases;
use crate::exit::Error;
use crate::known;
use crate::selection::Excluded;
use crate::target::TargetKind;

pub struct Plan {
    pub cases: Vec<Case>,
    /// The large cases and the variants.
    pub generated: Vec<Case>,
    pub excluded: Excluded,
    /// The ids of the cases that `--filter`, `--exclude` or `--shard` left out.
    pub left_out: Vec<String>,
    /// A note on the entries of the known file that name no case.
    pub unused: Option<String>,
}

impl Plan {
    pub fn new(args: &Args, known: &known::File) -> Result<Self, Error> {
        let mut all = load_cases(&args.paths)?;
        // Generated cases are compared with the engine to the millisecond, which takes a held server.
        let is_engine = matches!(args.target.kind, TargetKind::Engine(_));
        if args.paths.is_empty() && !is_engine && !args.is_on_real_time() {
            let variants = parallel::map(all.iter(), |case| Vec::from_iter(variants::of(case)));
            all.extend(large::cases().into_iter().chain(variants.into_iter().flatten()));
        }
        let unused = known.note_on_unused_entries(&all);
        let family = |case: &Case| case.varies.clone().unwrap_or_else(|| case.id());
        let in_shard =
            |case: &Case| args.shard.is_none_or(|it| it.owns(stable_hash(&family(case))));
        let (selected, others, excluded) = args.selection.split(all, in_shard);
        let (generated, mut cases): (Vec<_>, Vec<_>) =
            selected.into_iter().partition(Case::is_generated);
        // A filter that names only a variant takes the case that it varies too.
        let varied = HashSet::<_>::from_iter(generated.iter().filter_map(|it| it.varies.as_ref()));
        let (needed, others): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|case| varied.contains(&case.id()));
        cases.extend(needed);
        let left_out = others.iter().map(Case::id).collect();
        Ok(Self { cases, generated, excluded, left_out, unused })
    }
}

/// FNV-1a, spelled out so that no release of a library or of Rust can move a case to another shard.
fn stable_hash(id: &str) -> u64 {
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    id.bytes().fold(0xcbf2_9ce4_8422_2325, mix)
}

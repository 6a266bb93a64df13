//! Scenarios that start with a crowd of timeouts, and go on changing it between their other commands.

use super::Script;
use crate::scenario::crowd::{Crowd, Members, Spacing};

/// One scenario in this many has a crowd.
const CROWD_ODDS: u32 = 40;

/// Most are just past the 16 deadlines that Redis keeps in a list, or past a listpack's 512 fields.
const SIZES: [usize; 10] = [17, 18, 20, 20, 35, 35, 50, 90, 150, 520];

impl Script<'_> {
    pub(super) fn gather_crowd(&mut self) -> Option<Crowd> {
        if self.plan.real_time.is_some() || self.plan.law.is_some() || !self.dice.one_in(CROWD_ODDS)
        {
            return None;
        }
        let members = match self.repertoire.find("HPEXPIREAT") {
            Some(_) => {
                self.dice.pick(&[Members::Keys, Members::Fields, Members::Fields, Members::Hashes])
            }
            None => Members::Keys,
        };
        let spacing =
            self.dice.pick(&[Spacing::Equal, Spacing::Tied, Spacing::Bunched, Spacing::Spread]);
        let (size, seed) = (self.dice.pick(&SIZES), self.dice.below(1 << 30) as u64);
        let mut crowd = Crowd::new(members, spacing, size, self.mix.setup.clock, seed);
        crowd.gather().into_iter().for_each(|args| self.call(args));
        if self.dice.one_in(4) {
            crowd
                .thin(self.dice.pick(&[0, 1, 3, size / 4]))
                .into_iter()
                .for_each(|args| self.call(args));
        }
        Some(crowd)
    }

    pub(super) fn stir_crowd(&mut self, crowd: &mut Crowd) {
        if self.guide.topology().node(self.node).running && self.dice.one_in(2) {
            crowd.stir(self.guide.now(self.node)).into_iter().for_each(|args| self.call(args));
        }
    }
}

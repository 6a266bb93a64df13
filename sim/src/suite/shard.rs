//! `--shard I/N`: one machine's part of some numbered work.

use std::fmt;
use std::str::FromStr;

/// The I-th of N parts, counted from 1. The N parts share no number and leave none out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    /// Whether the item with this number, or with this stable hash, is in this part.
    pub fn owns(self, number: u64) -> bool {
        number % u64::from(self.count) == u64::from(self.index - 1)
    }

    /// The numbers below `end` that are in this part.
    pub fn numbers(self, end: u64) -> impl Iterator<Item = u64> {
        (u64::from(self.index - 1)..end).step_by(self.count as usize)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
        match numbers {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err("write it as in `2/3`, for the second of three parts"),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_make_up_the_whole() {
        let parts = ["1/3", "2/3", "3/3"].map(|text| text.parse::<Shard>().unwrap());
        let mut all: Vec<u64> = parts.iter().flat_map(|part| part.numbers(10)).collect();
        all.sort();
        assert_eq!(all, Vec::from_iter(0..10));
        for part in parts {
            assert!(part.numbers(10).eq((0..10).filter(|&number| part.owns(number))));
        }
    }

    #[test]
    fn a_part_that_does_not_exist_is_refused() {
        for text in ["0/3", "4/3", "1/0", "2", "a/b", "-1/2", ""] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }
}

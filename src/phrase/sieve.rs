//! A set of words that is quick to ask. It may claim a word that it lacks, but never denies one that it holds.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

const ROWS: usize = 32;

#[derive(Debug, Clone, Copy)]
pub struct Digest {
    row: u8,
    column: u8,
}

#[derive(Debug, Default)]
pub struct Sieve([u64; ROWS]);

impl Digest {
    pub fn of(word: &str) -> Self {
        let [row, column, ..] = BuildHasherDefault::<DefaultHasher>::new().hash_one(word).to_le_bytes();
        Self { row: row % ROWS as u8, column: column % u64::BITS as u8 }
    }
}

impl Sieve {
    pub fn may_hold(&self, word: Digest) -> bool {
        self.0[usize::from(word.row)] & (1 << word.column) != 0
    }

    pub fn joined(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|row| self.0[row] | other.0[row]))
    }

    pub fn size(&self) -> u32 {
        self.0.iter().map(|row| row.count_ones()).sum()
    }
}

impl FromIterator<Digest> for Sieve {
    fn from_iter<Words: IntoIterator<Item = Digest>>(words: Words) -> Self {
        let mut sieve = Self::default();
        words.into_iter().for_each(|word| sieve.0[usize::from(word.row)] |= 1 << word.column);
        sieve
    }
}

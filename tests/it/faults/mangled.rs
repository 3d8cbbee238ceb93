//! A quick, seeded stand-in for the fuzzer: each parser's samples, cut and spliced at random.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::parsers::PARSERS;

const PIECES: [&str; 16] =
    ["\n", "\r", "\"", "'", "#", ": ", "- ", "  ", "\t", "|", "[", "{", ",", "é", "😀", "\u{feff}"];

#[test]
fn mangled_samples_keep_each_parsers_promises() {
    for parser in PARSERS {
        for seed in 0..400 {
            let rng = &mut StdRng::seed_from_u64(seed);
            let mut bytes = parser.samples.choose(rng).unwrap().as_bytes().to_vec();
            for _ in 0..rng.random_range(0..4) {
                let [at, from] = [(); 2].map(|()| rng.random_range(0..bytes.len()));
                let piece = match rng.random() {
                    true => PIECES.choose(rng).unwrap().as_bytes().to_vec(),
                    false => bytes[from..].iter().take(rng.random_range(0..20)).copied().collect(),
                };
                bytes.splice(at..(at + rng.random_range(0..3)).min(bytes.len()), piece);
            }
            let outcome = std::panic::catch_unwind(|| (parser.check)(&bytes));
            assert!(outcome.is_ok(), "{}: {:?}", parser.name, String::from_utf8_lossy(&bytes));
        }
    }
}

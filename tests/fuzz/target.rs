//! Fuzzes the parser that `PARSER` names, starting from its samples, in the folder that `CORPUS` names.
#![no_main]

#[path = "../it/faults/parsers.rs"]
mod parsers;

use std::sync::LazyLock;

use parsers::{PARSERS, Parser};

static PARSER: LazyLock<&Parser> = LazyLock::new(|| {
    let [name, corpus] = ["PARSER", "CORPUS"].map(|variable| std::env::var(variable).expect(variable));
    let parser = PARSERS.iter().find(|parser| parser.name == name).expect("PARSER names a parser");
    for (number, sample) in parser.samples.iter().enumerate() {
        std::fs::write(format!("{corpus}/sample-{number}"), sample).expect("CORPUS is a folder");
    }
    parser
});

libfuzzer_sys::fuzz_target!(init: LazyLock::force(&PARSER), |bytes: &[u8]| (PARSER.check)(bytes));

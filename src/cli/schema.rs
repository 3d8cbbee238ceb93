//! `casebook schema`.

use std::process::ExitCode;

use anyhow::Result;

use super::say;
use crate::case::schema;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// Cases, setups and teardowns
    Case,
    /// The files of _procedures/
    Procedure,
}

#[derive(clap::Args)]
pub struct Args {
    /// Which files the schema is for
    #[arg(value_enum, default_value_t = Kind::Case)]
    kind: Kind,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let schema = match args.kind {
        Kind::Case => schema::case(),
        Kind::Procedure => schema::procedure(),
    };
    say(format_args!("{schema:#}"))?;
    Ok(ExitCode::SUCCESS)
}

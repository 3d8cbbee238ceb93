//! A project's script: JSON on standard input, and its checks and values as JSON on standard output.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::process::Command;

use super::json;
use super::process::{self, LARGEST_OUTPUT};
use super::{Error, Result, within};
use crate::case::Node;

const FORM: &str = r#"{"checks": [{"name": "…", "passed": true}], "values": {"name": "…"}}"#;

pub struct Call<'a> {
    pub program: &'a Path,
    pub folder: &'a Path,
    pub arguments: &'a Node,
    /// The only environment variables that it gets beside `PATH`, `LANG`, `HOME` and `TMPDIR`.
    pub variables: Vec<(&'static str, String)>,
}

#[derive(Default)]
pub struct Answer {
    pub checks: Vec<Check>,
    pub values: Vec<(String, Node)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub name: String,
    pub passed: bool,
    pub expected: Option<serde_json::Value>,
    pub found: Option<serde_json::Value>,
}

/// An unknown key is refused, or `{"ok": false}` would pass.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Printed {
    #[serde(default)]
    checks: Vec<Check>,
    #[serde(default)]
    values: BTreeMap<String, Box<RawValue>>,
}

pub async fn run(call: Call<'_>, limit: Duration) -> Result<Answer> {
    let cannot_start = |error: std::io::Error| {
        Error::Blocked(format!("The script could not be started: {error}. Check the `#!` line that it starts with."))
    };
    let home = tempfile::TempDir::with_prefix("casebook-script-").map_err(cannot_start)?;
    let mut command = Command::new(call.program);
    command.current_dir(call.folder).env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command.env("LANG", "C.UTF-8").env("HOME", home.path()).env("TMPDIR", home.path()).envs(call.variables);
    let input = json::write(call.arguments) + "\n";
    let output =
        within(limit, "The script", async { process::run(command, &input).await.map_err(cannot_start) }).await?;
    if output.is_cut {
        return Err(Error::Blocked(format!("The script printed more than {} MiB.", LARGEST_OUTPUT >> 20)));
    }
    match answer_in(&output.stdout) {
        Ok(answer) if answer.checks.iter().any(|check| !check.passed) => Ok(answer),
        answer if output.status.success() => answer,
        _ => Err(Error::Failed(format!("The script ended with {}. {}", output.status, output.complaint()))),
    }
}

pub fn answer_in(output: &str) -> Result<Answer> {
    read(output).map_err(|error| {
        Error::Blocked(format!("The script's output could not be read: {error}. It must be empty, or like {FORM}."))
    })
}

fn read(printed: &str) -> serde_json::Result<Answer> {
    if printed.trim().is_empty() {
        return Ok(Answer::default());
    }
    // serde would also take a list for the struct.
    serde_json::from_str::<BTreeMap<String, &RawValue>>(printed)?;
    let Printed { checks, values } = serde_json::from_str(printed)?;
    let values = values.into_iter().map(|(name, raw)| Ok((name, json::read(raw.get())?)));
    Ok(Answer { checks, values: values.collect::<serde_json::Result<_>>()? })
}

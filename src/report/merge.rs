//! Joins the results of a run's shards, and only if they are the whole run.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use chrono::TimeDelta;

use super::json::Results;

/// Each part comes with the name by which to speak of it.
pub fn merge(parts: Vec<(String, Results)>) -> Result<Results> {
    ensure_whole(&parts)?;
    let parts: Vec<Results> = parts.into_iter().map(|(_, part)| part).collect();
    let started = parts.iter().map(|part| part.started).min().unwrap_or_default();
    let lasted = |part: &Results| (part.started - started).max(TimeDelta::zero()).num_milliseconds().unsigned_abs();
    let mut whole = Results { started, ..Results::default() };
    for part in parts {
        whole.duration_ms = whole.duration_ms.max(lasted(&part).saturating_add(part.duration_ms));
        whole.cancelled |= part.cancelled;
        whole.environment = part.environment;
        whole.cases.extend(part.cases);
    }
    let key = |case: &crate::run::CaseResult| format!("{} {}", case.file, case.id);
    whole.cases.sort_by(|a, b| crate::project::natural_cmp(&key(a), &key(b)));
    Ok(whole)
}

fn ensure_whole(parts: &[(String, Results)]) -> Result<()> {
    let mut seen = BTreeMap::new();
    let mut first = None;
    for (name, part) in parts {
        let share = part.shard.as_ref().with_context(|| format!("{name} is not from a run with `--shard`"))?;
        let (first_name, first_run) =
            *first.get_or_insert((name, (share.shard.of, &share.selection, &part.environment)));
        ensure!(
            first_run == (share.shard.of, &share.selection, &part.environment),
            "{first_name} and {name} are from different runs: their cases, environments or numbers of shards differ"
        );
        if let Some(other) = seen.insert(share.shard.number, name) {
            bail!("shard {} is there twice: in {other} and in {name}", share.shard);
        }
        ensure!(share.cases == part.cases.len(), "{name} has {} of its {} cases", part.cases.len(), share.cases);
    }
    let (_, (of, ..)) = first.context("there is nothing to merge")?;
    let missing: Vec<_> =
        (1..=of).filter(|it| !seen.contains_key(it)).take(10).map(|it| format!("{it}/{of}")).collect();
    ensure!(missing.is_empty(), "the results of shard {} are missing", missing.join(", "));
    Ok(())
}

//! How much one step, and one run or import, may use.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Error, Usage};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::Args, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The most model calls of one step
    #[arg(long = "model-step-turns", env = "CASEBOOK_MODEL_STEP_TURNS", value_name = "N", default_value_t = USUAL.step_turns)]
    pub step_turns: u32,
    /// The longest that one step waits for the model
    #[arg(long = "model-step-seconds", env = "CASEBOOK_MODEL_STEP_SECONDS", value_name = "N", default_value_t = USUAL.step_seconds)]
    pub step_seconds: u32,
    /// The most tokens of one step
    #[arg(long = "model-step-tokens", env = "CASEBOOK_MODEL_STEP_TOKENS", value_name = "N", default_value_t = USUAL.step_tokens)]
    pub step_tokens: u32,
    /// The most model calls of one run or import
    #[arg(long = "model-run-turns", env = "CASEBOOK_MODEL_RUN_TURNS", value_name = "N", default_value_t = USUAL.run_turns)]
    pub run_turns: u32,
    /// The longest that one run or import waits for the model, in all
    #[arg(long = "model-run-seconds", env = "CASEBOOK_MODEL_RUN_SECONDS", value_name = "N", default_value_t = USUAL.run_seconds)]
    pub run_seconds: u32,
    /// The most tokens of one run or import
    #[arg(long = "model-run-tokens", env = "CASEBOOK_MODEL_RUN_TOKENS", value_name = "N", default_value_t = USUAL.run_tokens)]
    pub run_tokens: u32,
}

const USUAL: Limits = Limits {
    step_turns: 15,
    step_seconds: 180,
    step_tokens: 200_000,
    run_turns: 1000,
    run_seconds: 7200,
    run_tokens: 5_000_000,
};

impl Default for Limits {
    fn default() -> Self {
        USUAL
    }
}

impl Limits {
    /// How long the next call may take, unless the step or the run has reached a limit.
    pub(super) fn time_left(&self, step: Usage, run: Usage) -> Result<Duration, Error> {
        let of_step = time_left("step", step, [self.step_turns, self.step_seconds, self.step_tokens])?;
        Ok(of_step.min(time_left("run", run, [self.run_turns, self.run_seconds, self.run_tokens])?))
    }
}

fn time_left(scope: &str, used: Usage, limits: [u32; 3]) -> Result<Duration, Error> {
    let amounts = [("turns", used.calls), ("seconds", used.duration_ms / 1000), ("tokens", used.tokens())];
    match amounts.into_iter().zip(limits).find(|((_, amount), limit)| *amount >= u64::from(*limit)) {
        Some(((unit, _), limit)) => Err(Error::Limit(format!(
            "The {scope} has reached its limit of {limit} model {unit}. \
             Raise it with `--model-{scope}-{unit}`, or under Settings, Models."
        ))),
        None => Ok(Duration::from_secs(limits[1].into()) - Duration::from_millis(used.duration_ms)),
    }
}

//! `casebook run`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use chrono::Utc;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::run_files::{Destinations, Files};
use super::run_mail::Mailing;
use super::run_progress::{Progress, say_totals};
use super::run_selection::{Selected, Selecting};
use super::run_watch::{Stale, Watch};
use super::{BAD_INPUT, complain, run_dry, say};
use crate::browser::{Grid, Supply};
use crate::report::json::Results;
use crate::run::{self, CaseResult, Evidence, Outcome, Plan, PlanOptions, Secrets, Settings};

const CASE_FAILED: u8 = 1;
/// Nothing failed, but not everything was verified.
const UNVERIFIED: u8 = 3;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selecting: Selecting,
    /// An environment of casebook.yaml [default: the plan's, TEST_ENVIRONMENT, or default_environment]
    #[arg(long, value_name = "NAME")]
    env: Option<String>,
    /// Where the application is, instead of the environment's and the cases' address
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Set a variable; may be repeated
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = assignment)]
    variables: Vec<(String, String)>,
    /// How many cases run at once [default: by the number of cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Try a failed case again up to N times; one that then passes is marked flaky [default: the environment's]
    #[arg(long, value_name = "N")]
    retries: Option<u8>,
    /// Use the Chrome nodes of this Selenium Grid
    #[arg(long, value_name = "URL", env = "CASEBOOK_GRID", hide_env_values = true)]
    grid: Option<Grid>,
    /// Show the browser's window, and run one case at a time unless --jobs is given
    #[arg(long)]
    headed: bool,
    /// Which steps get a picture
    #[arg(long, value_enum, default_value_t)]
    evidence: Evidence,
    /// Make each capture that is new or differs the baseline
    #[arg(long, conflicts_with = "watch")]
    accept_baselines: bool,
    /// List what would run, and run nothing
    #[arg(long, conflicts_with = "mail_to")]
    dry_run: bool,
    /// Keep running the cases that each change to the project touches
    #[arg(long, conflicts_with_all = ["shard", "mail_to"])]
    watch: bool,
    /// Replay traces, but call no model and write no trace
    #[arg(long, env = "CASEBOOK_FROZEN")]
    frozen: bool,
    #[command(flatten)]
    destinations: Destinations,
    #[command(flatten)]
    mailing: Mailing,
    #[command(flatten)]
    model: super::model::ModelArgs,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, _)) if name.starts_with("secrets.") => Err("give a secret as the variable CASEBOOK_SECRET_<NAME>"),
        Some((name, value)) if !name.is_empty() => Ok((name.to_owned(), value.to_owned())),
        _ => Err("write it as NAME=VALUE"),
    }
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let code = if args.watch { runtime.block_on(watch(args)) } else { runtime.block_on(once(args)) };
    code.map(ExitCode::from)
}

async fn once(args: &Args) -> Result<u8> {
    let Some(selected) = args.selecting.select(args.plan_options(), |_, _| true)? else { return Ok(BAD_INPUT) };
    ensure!(!selected.plan.cases.is_empty() || selected.share.is_some(), super::NO_CASES);
    let (results, code) = run_selected(args, selected, &mut Signals::listen()?).await?;
    // Its results are written all the same, so that the shards can be merged.
    ensure!(!results.cases.is_empty(), "this shard has no case; use fewer shards");
    Ok(code)
}

/// Runs the cases, and then those that each change touches, until a signal. Gives the last run's exit code.
async fn watch(args: &Args) -> Result<u8> {
    let mut watch = Watch::start(args.selecting.projects()?, args.destinations.paths().cloned().collect())?;
    let (mut signals, mut stale, mut code) = (Signals::listen()?, None::<Stale>, BAD_INPUT);
    loop {
        let is_stale = |project: &_, file: &_| stale.as_ref().is_none_or(|stale| stale.covers(project, file));
        match args.selecting.select(args.plan_options(), is_stale) {
            Ok(Some(selected)) if selected.plan.cases.is_empty() => {}
            Ok(Some(selected)) => match run_selected(args, selected, &mut signals).await? {
                (results, last) if results.cancelled => return Ok(last),
                (_, last) => code = last,
            },
            Ok(None) => code = BAD_INPUT,
            Err(error) => complain(format_args!("error: {error:#}")),
        }
        say("Waiting for changes. Press Ctrl+C to stop.")?;
        tokio::select! {
            changed = watch.next() => stale = Some(changed),
            () = signals.next() => return Ok(code),
        }
    }
}

/// Gives the results and the exit code.
async fn run_selected(args: &Args, selected: Selected, signals: &mut Signals) -> Result<(Results, u8)> {
    let Selected { plan, markers, about, share } = selected;
    let files = Files::prepare(&args.destinations)?;
    files.forget(plan.cases.iter().map(|case| case.file.as_str()))?;
    let mailer = args.mailing.prepare(about, files.pictures())?;
    let mut results =
        Results { environment: plan.environment.clone(), started: Utc::now(), shard: share, ..Results::default() };
    if args.dry_run {
        results.cases = run_dry::list(&plan)?;
        return files.write(&results).map(|()| (results, 0));
    }
    let cancel = CancellationToken::new();
    let mut progress = Progress::new(plan.cases.len(), files.pictures());
    let settings = args.settings(&plan, files.pictures())?;
    execute(plan, settings, &cancel, &mut progress, signals).await?;

    (results.cases, results.duration_ms) = progress.finish(&markers);
    results.cancelled = cancel.is_cancelled();
    say_totals(&results)?;
    files.write(&results)?;
    let code = exit_code(&results);
    let is_mailed = match mailer {
        Some(mailer) => mailer.send(&results, code == 0).await?,
        None => true,
    };
    Ok((results, if code == 0 && !is_mailed { UNVERIFIED } else { code }))
}

impl Args {
    fn plan_options(&self) -> PlanOptions {
        let variables = self.variables.iter().cloned().collect();
        let has_model = !self.frozen && self.model.settings().is_some();
        PlanOptions { env: self.env.clone(), base_url: self.base_url.clone(), variables, has_model }
    }

    fn settings(&self, plan: &Plan, pictures: PathBuf) -> Result<Settings> {
        let defaults = Settings::default();
        Ok(Settings {
            jobs: self.jobs.map_or(if self.headed { 1 } else { defaults.jobs }, NonZeroUsize::get),
            supply: Supply { grid: self.grid.clone(), is_headed: self.headed },
            evidence: self.evidence,
            evidence_dir: Some(pictures),
            secrets: Secrets::from_env(),
            retries: self.retries.unwrap_or(plan.retries).into(),
            model: if self.frozen { None } else { self.model.model()? },
            is_frozen: self.frozen,
            accepts_baselines: self.accept_baselines,
            ..defaults
        })
    }
}

pub struct Signals([Signal; 3]);

impl Signals {
    pub fn listen() -> Result<Self> {
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?, signal(SignalKind::hangup())?]))
    }

    pub async fn next(&mut self) {
        let [interrupt, terminate, hangup] = &mut self.0;
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {}, _ = hangup.recv() => {} }
    }
}

/// The first signal cancels the run, which still cleans up. The second ends it at once.
async fn execute(
    plan: Plan,
    settings: Settings,
    cancel: &CancellationToken,
    progress: &mut Progress,
    signals: &mut Signals,
) -> Result<()> {
    let (sender, mut events) = mpsc::unbounded_channel();
    let running = tokio::spawn(run::execute(plan, settings, sender, cancel.clone()));
    loop {
        tokio::select! {
            event = events.recv() => match event {
                Some(event) => progress.show(event),
                None => break,
            },
            () = signals.next() => {
                if cancel.is_cancelled() {
                    running.abort();
                } else {
                    progress.tell("Stopping after cleanup. Press Ctrl+C again to stop at once.");
                    cancel.cancel();
                }
            }
        }
    }
    match running.await {
        Err(error) if error.is_panic() => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn exit_code(Results { cases, cancelled, .. }: &Results) -> u8 {
    let worst = cases.iter().map(|case| case.verdict).fold(Outcome::Skipped, Outcome::worst);
    match worst {
        Outcome::Failed => CASE_FAILED,
        _ if worst.is_pass() && !cancelled && !cases.iter().any(CaseResult::has_unmet_precondition) => 0,
        _ => UNVERIFIED,
    }
}

//! `casebook run`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::run_files::{Destinations, Files};
use super::run_mail::{About, Mailing};
use super::run_plan::{self, Chosen};
use super::run_progress::Progress;
use super::{BAD_INPUT, complain, describe};
use crate::project::Selection;
use crate::run::{self, CaseResult, Evidence, Outcome, Plan, PlanOptions, Secrets, Settings};

const CASE_FAILED: u8 = 1;
/// Nothing failed, but not everything was verified.
const UNVERIFIED: u8 = 3;

#[derive(clap::Args)]
pub struct Args {
    /// Case files, folders, or FILE#ID
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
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
    /// Try a failed case again up to N times; one that then passes is marked flaky
    #[arg(long, value_name = "N", default_value_t = 0)]
    retries: u8,
    /// Which steps get a picture
    #[arg(long, value_enum, default_value_t)]
    evidence: Evidence,
    /// Run only what this plan of _plans/ picks, in its environment
    #[arg(long, value_name = "NAME")]
    plan: Option<String>,
    #[command(flatten)]
    destinations: Destinations,
    #[command(flatten)]
    mailing: Mailing,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, _)) if name.starts_with("secrets.") => Err("give a secret as the variable CASEBOOK_SECRET_<NAME>"),
        Some((name, value)) if !name.is_empty() => Ok((name.to_owned(), value.to_owned())),
        _ => Err("write it as NAME=VALUE"),
    }
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let Some((plan, about)) = plan(args)? else { return Ok(ExitCode::from(BAD_INPUT)) };
    let files = Files::prepare(&args.destinations, plan.environment.clone())?;
    let mailer = args.mailing.prepare(about, files.pictures())?;
    let defaults = Settings::default();
    let settings = Settings {
        jobs: args.jobs.map_or(defaults.jobs, NonZeroUsize::get),
        evidence: args.evidence,
        evidence_dir: Some(files.pictures()),
        secrets: Secrets::from_env(),
        retries: args.retries.into(),
        ..defaults
    };
    let cancel = CancellationToken::new();
    let mut progress = Progress::new(plan.cases.len(), files.pictures());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(execute(plan, settings, &cancel, &mut progress))?;

    let cases = progress.finish()?;
    files.write(&cases)?;
    let code = exit_code(&cases, cancel.is_cancelled());
    let is_mailed = mailer.map_or(Ok(true), |mailer| mailer.send(&cases, code == 0))?;
    Ok(ExitCode::from(if code == 0 && !is_mailed { UNVERIFIED } else { code }))
}

/// `None` once the problems of invalid cases have been printed.
fn plan(args: &Args) -> Result<Option<(Plan, About)>> {
    let Chosen { selections, plan: picker } = run_plan::choose(&args.paths, args.plan.as_deref())?;
    let env = args.env.clone().or_else(|| picker.as_ref()?.environment.clone());
    let env = env.or_else(|| std::env::var("TEST_ENVIRONMENT").ok().filter(|name| !name.is_empty()));
    let variables = args.variables.iter().cloned().collect();
    let options = PlanOptions { env, base_url: args.base_url.clone(), variables };
    let mut whole = Plan::default();
    for Selection { project, cases } in selections {
        let plan = Plan::prepare(&project, &cases, &options)?;
        let invalid = plan.cases.iter().filter(|case| !case.problems.is_empty());
        let mut told: Vec<String> = invalid.map(|case| describe(&project, &case.file, &case.problems)).collect();
        // The rows of `examples` share their problems.
        told.dedup();
        told.into_iter().for_each(complain);
        whole.environment = whole.environment.or(plan.environment);
        whole.cases.extend(plan.cases);
    }
    ensure!(!whole.cases.is_empty(), super::NO_CASES);
    let manual = run_plan::leave_manual(picker.as_ref(), &mut whole)?;
    let about = About { title: picker.map(|plan| plan.title), environment: whole.environment.clone(), manual };
    Ok(whole.cases.iter().all(|case| case.problems.is_empty()).then_some((whole, about)))
}

/// The first signal cancels the run, which still cleans up. The second ends it at once.
async fn execute(plan: Plan, settings: Settings, cancel: &CancellationToken, progress: &mut Progress) -> Result<()> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let (sender, mut events) = mpsc::unbounded_channel();
    let running = tokio::spawn(run::execute(plan, settings, sender, cancel.clone()));
    loop {
        tokio::select! {
            event = events.recv() => match event {
                Some(event) => progress.show(event),
                None => break,
            },
            () = async { tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} } } => {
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

fn exit_code(cases: &[CaseResult], was_cancelled: bool) -> u8 {
    let worst = cases.iter().map(|case| case.verdict).fold(Outcome::Skipped, Outcome::worst);
    match worst {
        Outcome::Failed => CASE_FAILED,
        _ if worst.is_pass() && !was_cancelled && !cases.iter().any(CaseResult::has_unmet_precondition) => 0,
        _ => UNVERIFIED,
    }
}

//! `casebook record`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail, ensure};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::run::Signals;
use super::{complain, counted, shown_path};
use crate::author::recording::{Outset, Placement, Recording, Seat, Status, Written, as_written};
use crate::browser::Supply;
use crate::case::{Node, Step};
use crate::formats::yaml;
use crate::project::{Expect, Project, ProjectPath, Revision, locate};
use crate::run::{PlanOptions, Secrets, Settings, web_address};

const INSTRUCTIONS: &str = "Recording. Alt+click picks something to check, and Alt+Shift+click something to hover over. \
                            Close the window or press Ctrl+C to finish.";

#[derive(clap::Args)]
pub struct Args {
    /// Where to start: an address, or a path on the environment's base URL
    #[arg(required_unless_present = "into")]
    url: Option<String>,
    /// A YAML case or procedure to create, or to replay and add to [default: print the steps]
    #[arg(long, value_name = "FILE")]
    into: Option<PathBuf>,
    /// Replay only the steps before this one, and replace it
    #[arg(long, value_name = "STEP", requires = "into")]
    from: Option<usize>,
    /// An environment of casebook.yaml [default: default_environment]
    #[arg(long, value_name = "NAME")]
    env: Option<String>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let (project, path) = place_of(args.into.as_deref().unwrap_or(Path::new("recording.yaml")))?;
    let old = (args.into.is_some() && project.exists(&path)).then(|| project.read(&path)).transpose()?;
    let read = old.as_deref().map_or_else(|| Ok(Node::empty_map()), yaml::read_case);
    let mut document = read.map_err(|problem| anyhow!(problem.in_file(shown_path(&project, &path).display())))?;
    let mut options = PlanOptions { env: args.env.clone(), ..PlanOptions::default() };
    let mut address = args.url.clone().unwrap_or_default();
    if let Some(url) = web_address(&address, None).ok().filter(|_| old.is_none()) {
        let origin = url.origin().ascii_serialization();
        if !path.is_procedure() && !is_base_of(&url, &project, &options)? {
            document.set("base_url", Node::text(&origin));
        }
        (options.base_url, address) = (Some(origin), as_written(&url, Some(&url)));
    }
    let outset = Outset::new(path, document, args.from, &address).map_err(|fault| anyhow!(fault))?;
    let secrets = Secrets::from_env();
    let recording = Recording::new(outset, Seat::Window, &secrets, "", CancellationToken::new());
    let plan = recording.plan(&project, &options)?;
    let settings = Settings { secrets, supply: Supply { grid: None, is_headed: true }, ..Settings::default() };
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let mut signals = Signals::listen()?;
        tokio::select! {
            () = recording.run(plan, settings) => {}
            () = narrate(&recording) => {}
            // The second signal cuts the cleanup short.
            () = async { signals.next().await; recording.end("Stopped."); signals.next().await } => {}
        }
        anyhow::Ok(())
    })?;
    if let Status::Failed(why) = recording.view().status {
        bail!("the recording could not begin. {why}");
    }
    save(args, &project, &recording, old.as_deref()).map(|()| ExitCode::SUCCESS)
}

/// The file's folders need not exist yet.
fn place_of(file: &Path) -> Result<(Project, ProjectPath)> {
    let file = std::path::absolute(file)?;
    let is_start = |folder: &&Path| folder.is_dir() && !folder.ends_with(crate::project::PROCEDURES_FOLDER);
    let folder = file.ancestors().skip(1).find(is_start).context("the file is in no folder")?;
    let (project, inside) = locate(folder)?;
    let path = inside.join(&file.strip_prefix(folder)?.to_string_lossy())?;
    let fix = "name a file such as checkout.yaml or _procedures/log_in.yaml";
    ensure!(
        path.is_yaml() && (path.is_case() || path.is_procedure()),
        "`{path}` is no YAML case or procedure\n  fix: {fix}"
    );
    Ok((project, path))
}

fn is_base_of(url: &Url, project: &Project, options: &PlanOptions) -> Result<bool> {
    let config = project.config()?;
    let base = config.environment(options.env.as_deref())?.and_then(|it| Url::parse(it.base_url.as_deref()?).ok());
    Ok(base.is_some_and(|base| base.origin() == url.origin()))
}

/// Prints each step once the next has begun, since a field is filled letter by letter. Never returns.
async fn narrate(recording: &Recording) {
    let (mut last, mut printed) = (recording.view(), 0);
    loop {
        let view = recording.view_after(last.tick).await;
        if view.status == Status::Live && last.status != Status::Live {
            complain(INSTRUCTIONS);
        }
        for step in view.steps.iter().take(view.steps.len().saturating_sub(1)).skip(printed) {
            Step::read(&step.node).iter().for_each(|step| complain(format_args!("  {}", step.summary())));
            printed += 1;
        }
        view.notice.iter().filter(|_| view.notice != last.notice).for_each(complain);
        last = view;
    }
}

/// If the file cannot be written, the steps are printed, so that they are not lost.
fn save(args: &Args, project: &Project, recording: &Recording, old: Option<&[u8]>) -> Result<()> {
    let (Written { steps, new_secrets }, outset) = (recording.written(), &recording.outset);
    ensure!(!steps.is_empty(), "nothing was recorded");
    let count = counted(steps.len(), "step");
    let document = outset.with(steps.into_iter().map(|step| step.node).collect(), Placement::ReplaceStep);
    let text = yaml::write(&document);
    for (name, _) in new_secrets {
        complain(format_args!("A password was left out. Set CASEBOOK_SECRET_{name} before a run."));
    }
    if args.into.is_none() {
        return Ok(std::io::stdout().write_all(text.as_bytes())?);
    }
    let bytes = old.map_or_else(|| Ok(text.clone().into_bytes()), |old| yaml::edit(old, &document));
    let expect = old.map_or(Expect::New, |old| Expect::Revision(Revision::of(old)));
    let written =
        bytes.map_err(|problem| anyhow!("{problem}")).and_then(|it| Ok(project.write(&outset.path, &it, expect)?));
    if let Err(error) = written {
        std::io::stdout().write_all(text.as_bytes())?;
        return Err(error.context("the recording was printed instead of saved"));
    }
    complain(format_args!("Wrote {count} to {}.", shown_path(project, &outset.path).display()));
    if outset.path.is_procedure() {
        complain("It is a draft, which no case may call until you set `approved: true` in it.");
    }
    Ok(())
}

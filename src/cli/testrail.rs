//! `casebook testrail`

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use rayon::prelude::*;
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;

use super::testrail_site::Site;
use super::{cache_folder, complain, counted, printable, say};
use crate::author::testrail::{
    Destination, Enricher, Entry, Importer, Mode, Options, Outcome, Prefer, Selection, Snapshot, outgoing,
};
use crate::formats::testrail::case_number;
use crate::model::Usage;
use crate::project::{Expect, Index, Project, ProjectError, ProjectPath, Put, Revision, locate, with_passed};
use crate::report::json::Results;
use crate::run::{Checker, Secrets, Targets};
use crate::testrail::{Client, Patience, Posted, Target};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write TestRail's cases into a project, as C<id>.yaml
    Import(Box<ImportArgs>),
    /// Reimport the cases that have changed in TestRail, and flag those that are deleted
    Sync(SyncArgs),
    /// Post the results of `casebook run --json` to a new or an existing run
    Post(PostArgs),
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("selection").args(["project", "suite", "section", "run", "case"]).required(true).multiple(true))]
pub struct ImportArgs {
    /// The project folder, or a folder in a project; it is created if need be
    dir: PathBuf,
    /// TestRail's project; alone, it gives every suite but the baselines
    #[arg(long, value_name = "N")]
    project: Option<u64>,
    #[arg(long, value_name = "N")]
    suite: Option<u64>,
    /// This section, and those in it
    #[arg(long, value_name = "N")]
    section: Option<u64>,
    /// The cases of this run
    #[arg(long, value_name = "N", conflicts_with_all = ["section", "case"])]
    run: Option<u64>,
    /// The tag of the run's cases [default: the run's number and name]
    #[arg(long, requires = "run")]
    label: Option<String>,
    /// With or without the C; may be repeated
    #[arg(long, value_name = "ID", value_delimiter = ',', conflicts_with = "section",
          value_parser = |id: &str| case_number(id).ok_or("a case's id is like C12 or 12"))]
    case: Vec<u64>,
    /// Reimport the cases that the project has; their edits are kept
    #[arg(long)]
    overwrite: bool,
    /// Whose change stands in a conflict: casebook or testrail [default: the case is left as it is]
    #[arg(long, value_name = "SIDE", requires = "overwrite")]
    prefer: Option<Prefer>,
    /// no_llm, full (a model rewrites what the grammar cannot read) or cached_only
    #[arg(long, value_name = "MODE", default_value_t)]
    llm: Mode,
    /// Convert anew, whatever has been cached or downloaded
    #[arg(long)]
    force_refresh: bool,
    /// Do not ask the project's knowledge server for the model
    #[arg(long)]
    no_knowledge: bool,
    /// Save the request for each case that its attachments cost
    #[arg(long)]
    no_attachments: bool,
    /// The serial number of the emulated device, for cases that have a tree
    #[arg(long, value_name = "SERIAL")]
    emulator_serial: Option<String>,
    /// Give a built-in device tree to each case that has none attached
    #[arg(long)]
    template_trees: bool,
    #[command(flatten)]
    site: Site,
    #[command(flatten)]
    model: super::model::ModelArgs,
}

#[derive(clap::Args)]
pub struct SyncArgs {
    /// The project folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Also mark each case with the open runs that cover it
    #[arg(long)]
    runs: bool,
    /// Save the request for each case that looking for new attachments costs
    #[arg(long)]
    no_attachments: bool,
    #[command(flatten)]
    site: Site,
}

#[derive(clap::Args)]
pub struct PostArgs {
    /// The --json file of a run
    results: PathBuf,
    /// The project folder, whose snapshots tell which cases are TestRail's; any other must have TestRail's title
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// An existing run of TestRail's [default: a new one]
    #[arg(long, value_name = "N")]
    run: Option<u64>,
    /// The new run's name
    #[arg(long, conflicts_with = "run")]
    name: Option<String>,
    #[command(flatten)]
    site: Site,
}

pub fn run(command: &Command) -> Result<ExitCode> {
    let runtime = Runtime::new()?;
    let connect = |site: &Site| {
        let connection = site
            .connection()?
            .context("set CASEBOOK_TESTRAIL_URL, CASEBOOK_TESTRAIL_USER and CASEBOOK_TESTRAIL_KEY")?;
        let client = Client::new(connection, runtime.handle().clone(), Patience::Job, CancellationToken::new())?;
        anyhow::Ok(client.telling(|why| complain(why)))
    };
    match command {
        Command::Import(args) => import(args, &connect(&args.site)?, &runtime),
        Command::Sync(args) => {
            let selections = [Selection::SYNC, Selection::RunsOfCases(Vec::new())];
            let (client, (project, _)) = (connect(&args.site)?, locate(&args.dir)?);
            let options = Options { attachments: !args.no_attachments, ..Options::reimport() };
            carry_out(project, &selections[..1 + usize::from(args.runs)], &options, None, &client)
        }
        Command::Post(args) => post(args, &connect(&args.site)?),
    }
}

fn import(args: &ImportArgs, client: &Client, runtime: &Runtime) -> Result<ExitCode> {
    let selection = match (args.run, &args.case) {
        (Some(id), _) => Selection::Run { id, label: args.label.clone() },
        (None, cases) if !cases.is_empty() => Selection::Cases(cases.clone()),
        _ => Selection::Within { project: args.project, suite: args.suite, section: args.section },
    };
    std::fs::create_dir_all(&args.dir).with_context(|| format!("cannot create {}", args.dir.display()))?;
    let (project, folder) = locate(&args.dir)?;
    ensure!(!folder.is_excluded(), "`{folder}` is no place for cases, since a name in it starts with _ or .");
    let enricher = || {
        let model = args.model.model()?.context("--llm full needs a model; set CASEBOOK_MODEL")?;
        let config = project.config()?;
        let targets = Targets::of(&config.environment(None)?.cloned().unwrap_or_default());
        let knowledge = config.mcp.get("knowledge").filter(|_| !args.no_knowledge).map(|target| {
            targets
                .mcp_server(target, &Secrets::from_env())
                .map(|server| (server, target.tool.clone()))
                .map_err(|it| anyhow!("{it}"))
        });
        anyhow::Ok(Enricher::new(model, knowledge.transpose()?, runtime.handle().clone(), CancellationToken::new()))
    };
    let enricher = (args.llm == Mode::Full).then(enricher).transpose()?;
    let options = Options {
        folder,
        overwrite: args.overwrite,
        prefer: args.prefer,
        llm_mode: args.llm,
        force_refresh: args.force_refresh,
        attachments: !args.no_attachments,
        emulator_serial: args.emulator_serial.clone(),
        assign_template_trees: args.template_trees,
        ..Options::default()
    };
    carry_out(project, &[selection], &options, enricher, client)
}

fn carry_out(
    project: Project,
    selections: &[Selection],
    options: &Options,
    enricher: Option<Enricher>,
    client: &Client,
) -> Result<ExitCode> {
    let scratch = tempfile::tempdir()?;
    let index = Index::open(project, &scratch.path().join("index"), &|_, _| {})?;
    let importer =
        Importer::new(&index, options, enricher, cache_folder().unwrap_or(scratch.path().into()).join("conversions"));
    let folder =
        Folder { project: index.project(), bar: indicatif::ProgressBar::no_length(), tally: RefCell::default() };
    let outcome =
        selections.iter().try_for_each(|selection| importer.run(selection, Some(client), &folder, &HashSet::new()));
    folder.bar.finish_and_clear();
    let (counts, usage) = folder.tally.take();
    let told: Vec<String> =
        Outcome::ALL.iter().rev().filter_map(|it| Some(format!("{} {it}", counts.get(it)?))).collect();
    let total: usize = counts.values().sum();
    outcome.with_context(|| format!("the import stopped after {}, and is not complete", counted(total, "case")))?;
    ensure!(total > 0 || matches!(selections[0], Selection::Changed { .. }), "TestRail has no case there");
    say(if told.is_empty() {
        "Nothing has changed.".to_owned()
    } else {
        format!("{}: {}", counted(total, "case"), told.join(", "))
    })?;
    if !usage.is_empty() {
        say(usage)?;
    }
    Ok(ExitCode::from(u8::from(counts.contains_key(&Outcome::Error) || counts.contains_key(&Outcome::Conflict))))
}

/// With no server to keep attachments, they are files of the project.
struct Folder<'a> {
    project: &'a Project,
    bar: indicatif::ProgressBar,
    tally: RefCell<(HashMap<Outcome, usize>, Usage)>,
}

fn place_of(case: &Entry, attachment: &str) -> Result<ProjectPath, ProjectError> {
    ProjectPath::parse(&format!("_files/testrail/{}/{attachment}", case.id))
}

impl Destination for Folder<'_> {
    fn write(&self, cases: &[Put<'_>]) -> Result<Vec<Result<(), String>>> {
        let checker = Checker::new(self.project);
        let check = |case: &Put<'_>| checker.check(case.path, case.bytes).map_err(ProjectError::Invalid);
        let checked: Vec<_> = cases.par_iter().map(|case| check(case).map(|()| *case)).collect();
        let written = with_passed(checked, |valid| self.project.write_all(valid))?;
        Ok(written.into_iter().map(|outcome| outcome.map(drop).map_err(|error| error.to_string())).collect())
    }

    fn attached(&self, case: &Entry, name: &str) -> Result<Option<Vec<u8>>> {
        // One that is there and cannot be read is not written over either.
        Ok(place_of(case, name).and_then(|path| self.project.read(&path)).ok())
    }

    fn attach(&self, case: &Entry, name: &str, bytes: &[u8]) -> Result<Result<(), String>> {
        let expect = self.attached(case, name)?.map_or(Expect::New, |known| Expect::Revision(Revision::of(&known)));
        match place_of(case, name) {
            Ok(path) => Ok(self.project.write_unchecked(&path, bytes, expect).map(|_| Ok(()))?),
            Err(error) => Ok(Err(error.to_string())),
        }
    }

    fn has_read(&self, cases: usize) {
        self.bar.set_length(cases as u64);
    }

    fn expect(&self, cases: usize) -> Result<()> {
        self.bar.set_length(self.bar.position() + cases as u64);
        Ok(())
    }

    fn record(&self, entries: Vec<Entry>) -> Result<()> {
        let (counts, usage) = &mut *self.tally.borrow_mut();
        for Entry { id, outcome, reason, conflicts, usage: used, .. } in &entries {
            *counts.entry(*outcome).or_default() += 1;
            *usage += *used;
            let mut told = format!("{id} {outcome}: {}", reason.replace('\n', "\n  "));
            for conflict in conflicts {
                let [ours, theirs] =
                    [&conflict.casebook, &conflict.testrail].map(|it| it.as_deref().unwrap_or("(removed)"));
                told += &format!("\n  {}\n    casebook: {ours}\n    testrail: {theirs}", conflict.field);
            }
            told.extend((!conflicts.is_empty()).then_some("\n  fix: add --prefer casebook or --prefer testrail"));
            if !reason.is_empty() {
                self.bar.suspend(|| say(printable(&told)))?;
            }
        }
        self.bar.inc(entries.len() as u64);
        Ok(())
    }
}

fn post(args: &PostArgs, client: &Client) -> Result<ExitCode> {
    let file = args.results.display();
    let bytes = std::fs::read(&args.results).with_context(|| format!("cannot read {file}"))?;
    let run: Results =
        serde_json::from_slice(&bytes).with_context(|| format!("{file} does not hold a run's results"))?;
    let name = args.name.clone().unwrap_or_else(|| format!("Casebook {}", run.started.format("%Y-%m-%d %H:%M UTC")));
    let target = args.run.map_or(Target::New { name, description: String::new() }, Target::Existing);
    let ((project, _), scratch) = (locate(&args.dir)?, tempfile::tempdir()?);
    let has_imports = project.exists(&ProjectPath::parse(Snapshot::FOLDER)?);
    let index = has_imports.then(|| Index::open(project, &scratch.path().join("index"), &|_, _| {})).transpose()?;
    let (results, omitted) = outgoing(client, index.as_ref(), &run.cases, run.shard.is_some(), None)?;
    let mut posted = Posted { omitted, ..Posted::default() };
    let outcome = client.post_results(&target, results, &mut posted);
    posted.omitted.iter().for_each(|omitted| complain(format_args!("left out: {omitted}")));
    let links: String =
        posted.runs.iter().map(|run| format!("\n  {}", client.connection().link("runs", *run))).collect();
    say(format_args!("Posted {}{links}", counted(posted.sent, "result")))?;
    outcome?;
    ensure!(posted.sent > 0, "no result could be posted");
    Ok(ExitCode::SUCCESS)
}

//! `casebook serve`

use std::io::IsTerminal;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::EnvFilter;
use url::Url;

use super::{complain, say};
use crate::app::{App, DataFolder, Store, Surroundings};
use crate::browser::Grid;
use crate::project::Project;
use crate::web::{self, Urls};

#[derive(clap::Args)]
pub struct Args {
    /// The project folder
    #[arg(env = "CASEBOOK_DIR", default_value = ".")]
    dir: PathBuf,
    /// The address and port to listen on
    #[arg(long, env = "CASEBOOK_LISTEN", default_value = "127.0.0.1:8080")]
    listen: String,
    /// The folder for the database, attachments and pictures [default: one for this project, printed at start]
    #[arg(long, env = "CASEBOOK_DATA", value_name = "DIR")]
    data: Option<PathBuf>,
    /// Run cases in the Chrome nodes of this Selenium Grid
    #[arg(long, value_name = "URL", env = "CASEBOOK_GRID", hide_env_values = true)]
    grid: Option<Grid>,
    #[command(flatten)]
    proxy: super::proxy::ProxyArgs,
    #[command(flatten)]
    smtp: super::smtp::Smtp,
    #[command(flatten)]
    model: super::model::ModelArgs,
    #[command(flatten)]
    testrail: super::testrail_site::Site,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    #[cfg(target_env = "gnu")]
    give_back_large_blocks();
    let filter = EnvFilter::try_from_env("CASEBOOK_LOG").unwrap_or_else(|_| "warn".into());
    // The crate's own error events quote what was sent. `web::log` writes the line for each request.
    let filter = filter.add_directive("tracing_actix_web=off".parse()?);
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_ansi(std::io::stderr().is_terminal())
        .with_writer(std::io::stderr)
        .init();

    let proxies = args.proxy.proxies()?;
    let project = Project::open(&args.dir)?;
    let data = DataFolder::open_for(&data_folder(args, &project)?, &project)?;
    let _only_server = data.lock_for_server()?;
    let listener = TcpListener::bind(&args.listen)
        .with_context(|| format!("cannot listen on {}; choose another address with --listen", args.listen))?;
    let bound = listener.local_addr()?;
    let public_url = args.proxy.public_url.clone().map_or_else(|| url_of(bound), Ok)?;
    let urls = Urls::new(public_url.clone());
    let surroundings = Surroundings {
        public_url,
        listening: format!("http://{}", listener.local_addr()?).parse()?,
        testrail: args.testrail.connection()?,
        grid: args.grid.clone(),
        mail_server: args.smtp.server()?,
        model: args.model.model()?.and(args.model.settings()),
    };
    say(format_args!("Project: {}\nData:    {}", project.root().display(), data.root().display()))?;
    if args.proxy.public_url.is_some() {
        say(format_args!("Listens: {bound}"))?;
    }

    let store = Store::for_server(&data)?;
    let runtime = tokio::runtime::Runtime::new()?;
    let (app, workers) =
        App::start(project, data, store.db.clone(), surroundings, runtime.handle(), &start_progress())?;
    let setup = app.accounts.offer_setup()?;
    runtime.block_on(async {
        let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        let server = tokio::spawn(web::serve(app.clone(), urls.clone(), proxies, listener)?);
        if let Some(token) = setup {
            say(format_args!(
                "Create the first admin with this one-time link:\n  {}",
                urls.absolute(&format!("/setup?token={token}"))
            ))?;
        }
        say(format_args!("Casebook is ready at {}", urls.absolute("/")))?;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
        app.stopping().cancel();
        anyhow::Ok(server.await??)
    })?;
    drop(workers);
    Ok(ExitCode::SUCCESS)
}

/// Left to itself, glibc lets every thread keep as much as the largest answer ever needed.
#[cfg(target_env = "gnu")]
fn give_back_large_blocks() {
    use nix::libc::{M_MMAP_THRESHOLD, M_TRIM_THRESHOLD, mallopt};
    for limit in [M_MMAP_THRESHOLD, M_TRIM_THRESHOLD] {
        // SAFETY: it only sets a number, and no other thread has started.
        unsafe { mallopt(limit, 1 << 20) };
    }
}

fn data_folder(args: &Args, project: &Project) -> Result<PathBuf> {
    if let Some(data) = &args.data {
        return Ok(data.clone());
    }
    let data = DataFolder::default_for(project)?;
    if !data.exists() {
        for (folder, project) in DataFolder::orphans() {
            let (folder, project) = (folder.display(), project.display());
            complain(format_args!(
                "note: the project {project} has gone. If it moved here, start again with --data {folder}"
            ));
        }
    }
    Ok(data)
}

fn url_of(mut bound: SocketAddr) -> Result<Url> {
    if bound.ip().is_unspecified() {
        bound.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    Ok(format!("http://{bound}").parse()?)
}

/// Prints a line a second, so a quick start prints none.
fn start_progress() -> impl Fn(&str, usize, usize) + Sync {
    let last = Mutex::new(Instant::now());
    move |doing, done, total| {
        let mut last = last.lock();
        if last.elapsed() > Duration::from_secs(1) {
            *last = Instant::now();
            complain(format_args!("{doing}: {done} of {total}"));
        }
    }
}

//! `casebook device`.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use tokio::signal::unix::{SignalKind, signal};
use url::Url;

use super::{complain, counted, printable, say};
use crate::case::DEFAULT_SERIAL;
use crate::device::{self, Cpe, Login, Settings, Tree, Version};

#[derive(clap::Args)]
pub struct Args {
    /// The ACS's address for devices
    #[arg(long, value_name = "URL", value_parser = web_address)]
    acs: Url,
    /// Several devices get a number after it
    #[arg(long, default_value = DEFAULT_SERIAL)]
    serial: String,
    /// A tree file, or a template's name
    #[arg(long, value_name = "FILE", default_value = Tree::TEMPLATES[0])]
    tree: PathBuf,
    /// How many devices to run
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    count: u32,
    /// Give a parameter another value than the tree has
    #[arg(long = "set", value_name = "PATH=VALUE")]
    values: Vec<String>,
    /// The devices' username at the ACS
    #[arg(long, env = "CASEBOOK_ACS_USERNAME")]
    username: Option<String>,
    /// Their password there
    #[arg(long, env = "CASEBOOK_ACS_PASSWORD", hide_env_values = true, requires = "username")]
    password: Option<String>,
    /// Where to take connection requests [default: a free port on the interface that leads to the ACS]
    #[arg(long, value_name = "ADDRESS:PORT")]
    listen: Option<SocketAddr>,
    /// How the ACS reaches that address, if not directly
    #[arg(long, value_name = "URL", value_parser = web_address)]
    public_url: Option<Url>,
    /// From 1.0 to 1.4
    #[arg(long, value_name = "VERSION", default_value = "1.4")]
    cwmp_version: Version,
}

fn web_address(text: &str) -> Result<Url, &'static str> {
    text.parse()
        .ok()
        .filter(|url: &Url| matches!(url.scheme(), "http" | "https"))
        .ok_or("start it with http:// or https://")
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let mut tree = read_tree(&args.tree)?;
    for pair in &args.values {
        let (path, value) = pair.split_once('=').context("write `--set PATH=VALUE`")?;
        tree.set(&tree.rooted(path), value)?;
    }
    let login =
        |username: &String| Login { username: username.clone(), password: args.password.clone().unwrap_or_default() };
    let settings = Settings {
        login: args.username.as_ref().map(login),
        version: args.cwmp_version,
        listen: args.listen,
        public_url: args.public_url.clone(),
        observer: Some(Arc::new(report)),
        ..Settings::new(args.acs.clone(), &args.serial, tree.into())
    };
    tokio::runtime::Runtime::new()?.block_on(async {
        let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        let (mut devices, width) = (Vec::new(), args.count.to_string().len());
        for number in 1..=args.count {
            let serial =
                if args.count == 1 { args.serial.clone() } else { format!("{}-{number:0width$}", args.serial) };
            devices.push(Cpe::start(Settings { serial, ..settings.clone() }).await?);
        }
        complain(format_args!("Running {}. Stop with Ctrl+C.", counted(devices.len(), "device")));
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
        futures_util::future::join_all(devices.into_iter().map(Cpe::stop)).await;
        Ok(ExitCode::SUCCESS)
    })
}

fn read_tree(file: &Path) -> Result<Tree> {
    if let Some(template) = file.to_str().filter(|_| !file.exists()).and_then(Tree::template) {
        return Ok(template);
    }
    let unreadable = || format!("cannot read {}; the templates are {}", file.display(), Tree::TEMPLATES.join(", "));
    Tree::read(&std::fs::read(file).with_context(unreadable)?)
        .map_err(|problem| anyhow!(problem.in_file(file.display())))
}

fn report(serial: &str, events: &[String], result: &device::Result<()>) {
    match result {
        Ok(()) => drop(say(printable(&format!("{serial}: {}", events.join(", "))))),
        Err(error) => complain(format_args!("{serial}: {error}")),
    }
}

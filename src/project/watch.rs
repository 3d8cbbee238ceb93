//! Noticing what other programs do to the project folder.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::{Condvar, Mutex};

use super::{Project, ProjectError, ProjectPath};

/// An editor's save is several events, which are told together once they pause for this long.
const PAUSE: Duration = Duration::from_millis(100);
const LONGEST_DELAY: Duration = Duration::from_millis(500);
/// How often to see whether the project folder has gone or come back.
const ROOT_CHECK: Duration = Duration::from_millis(400);
/// Beyond this many touched paths, the root stands for them all.
const MOST_PATHS: usize = 20_000;

/// Watches until it is dropped. A call that has begun by then runs to its end.
pub struct Watcher(Arc<Shared>);

#[derive(Default)]
struct Shared {
    pending: Mutex<Pending>,
    wake: Condvar,
}

#[derive(Default)]
struct Pending {
    paths: HashSet<ProjectPath>,
    /// When the first and the last of them were touched.
    since: Option<(Instant, Instant)>,
    has_lost_root: bool,
    is_stopped: bool,
}

/// Calls `on_paths`, on a thread of its own, with the files and folders that were touched.
/// The root means that anything may have changed. Hidden files and `node_modules` are left out.
pub fn watch(project: &Project, on_paths: impl Fn(Vec<ProjectPath>) + Send + 'static) -> Result<Watcher, ProjectError> {
    let shared = Arc::new(Shared::default());
    let mut root = identity(project);
    let mut subscription = Some(subscribe(project, &shared)?);
    let (watcher, watched) = (Watcher(shared.clone()), project.clone());
    let run = move || {
        while let Some((mut paths, has_lost_root)) = shared.next_batch() {
            let now = identity(&watched);
            if has_lost_root || now != root || subscription.is_none() && now.is_some() {
                drop(subscription.take());
                (root, subscription) = (now, subscribe(&watched, &shared).ok());
                paths = vec![ProjectPath::root()];
            }
            if !paths.is_empty() {
                on_paths(paths);
            }
        }
    };
    thread::Builder::new().name("watch".into()).spawn(run).map_err(|error| ProjectError::io(project.root(), error))?;
    Ok(watcher)
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.0.pending.lock().is_stopped = true;
        self.0.wake.notify_one();
    }
}

fn identity(project: &Project) -> Option<(u64, u64)> {
    project.root().metadata().ok().map(|folder| (folder.dev(), folder.ino()))
}

fn subscribe(project: &Project, shared: &Arc<Shared>) -> Result<RecommendedWatcher, ProjectError> {
    let (shared, watched) = (shared.clone(), project.clone());
    let config = notify::Config::default().with_follow_symlinks(false).with_event_kinds(EventKindMask::CORE);
    let subscription = RecommendedWatcher::new(move |event| shared.record(&watched, event), config)
        .and_then(|mut watcher| watcher.watch(project.root(), RecursiveMode::Recursive).map(|()| watcher));
    subscription.map_err(|error| {
        let fix =
            matches!(error.kind, notify::ErrorKind::MaxFilesWatch).then_some("; raise fs.inotify.max_user_watches");
        let told = format!("the folder cannot be watched for changes: {error}{}", fix.unwrap_or_default());
        ProjectError::io(project.root(), std::io::Error::other(told))
    })
}

impl Shared {
    fn record(&self, project: &Project, event: notify::Result<Event>) {
        let mut pending = self.pending.lock();
        let event = event.inspect_err(|error| tracing::warn!(%error, "changes to the project folder may go unnoticed"));
        let touched = match event {
            Ok(event) if event.need_rescan() => {
                // Folders that were made while events were lost have no watch yet.
                pending.has_lost_root = true;
                vec![ProjectPath::root()]
            }
            Ok(event) => {
                let takes_away = matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
                pending.has_lost_root |= takes_away && event.paths.iter().any(|path| path == project.root());
                (event.paths.iter())
                    .filter_map(|path| ProjectPath::from_relative(path.strip_prefix(project.root()).ok()?).ok())
                    .filter(|path| {
                        !path.as_str().split('/').any(|name| name.starts_with('.') || name == "node_modules")
                    })
                    .collect()
            }
            Err(_) => vec![ProjectPath::root()],
        };
        if touched.is_empty() {
            return;
        }
        pending.paths.extend(touched);
        if pending.paths.len() > MOST_PATHS || pending.paths.contains(&ProjectPath::root()) {
            pending.paths = HashSet::from([ProjectPath::root()]);
        }
        let now = Instant::now();
        pending.since = Some((pending.since.map_or(now, |(first, _)| first), now));
        self.wake.notify_one();
    }

    /// Waits for touched paths, or until the root is due to be checked. `None` once stopped.
    fn next_batch(&self) -> Option<(Vec<ProjectPath>, bool)> {
        let idle_until = Instant::now() + ROOT_CHECK;
        let mut pending = self.pending.lock();
        while !pending.is_stopped {
            let due = pending.since.map_or(idle_until, |(first, last)| (last + PAUSE).min(first + LONGEST_DELAY));
            if Instant::now() >= due {
                let batch = std::mem::take(&mut *pending);
                return Some((batch.paths.into_iter().collect(), batch.has_lost_root));
            }
            self.wake.wait_until(&mut pending, due);
        }
        None
    }
}

//! A running device: when it holds a session, and what a case can do to it.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Notify, Semaphore};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::diagnostics::Values;
use super::listener::Door;
use super::state::{DIAGNOSTICS_COMPLETE, Deferred, PERIODIC, State, VALUE_CHANGE};
use super::{Error, Fault, Login, Request, Result, Settings, Tree, session};
use crate::case::Diagnostic;

/// A thousand devices that start at once must not use up the process's 1,024 files.
static SESSIONS: Semaphore = Semaphore::const_new(128);
/// For how long a device that is stopped lets its session go on.
const PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Shared {
    state: Mutex<State>,
    news: Notify,
    stop: CancellationToken,
}

/// Dropping it pulls the plug.
pub struct Cpe {
    shared: Arc<Shared>,
    _door: Door,
    _stop: DropGuard,
}

impl Shared {
    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state.lock());
        self.news.notify_waiters();
        result
    }

    async fn until<T>(&self, mut found: impl FnMut(&mut State) -> Option<T>) -> T {
        loop {
            let news = self.news.notified();
            if let Some(found) = found(&mut self.state.lock()) {
                return found;
            }
            news.await;
        }
    }

    fn spawn(self: &Arc<Self>, work: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.stop.clone().run_until_cancelled_owned(work));
    }

    async fn live(self: Arc<Self>, settings: Arc<Settings>) {
        loop {
            self.rest().await;
            let turn = SESSIONS.acquire().await;
            self.state.lock().is_in_session = true;
            let (events, result) = session::hold(&self.state, &settings).await;
            drop(turn);
            settings.observer.iter().for_each(|observer| observer(&settings.serial, &events, &result));
            self.update(|state| {
                state.retries = if result.is_ok() { 0 } else { state.retries + 1 };
                (state.error, state.is_in_session) = (result.err(), false);
            });
        }
    }

    /// Does what waited for the session's end, and then waits for a reason to hold the next.
    async fn rest(self: &Arc<Self>) {
        let retry = self.state.lock().until_retry().map(|wait| Instant::now() + wait);
        loop {
            let news = self.news.notified();
            let (has_worked, is_due, periodic) = {
                let mut state = self.state.lock();
                let deferred = std::mem::take(&mut state.deferred);
                let has_worked = !deferred.is_empty();
                deferred.into_iter().for_each(|work| self.carry_out(work, &mut state));
                (has_worked, state.is_due && state.is_online, state.until_periodic())
            };
            if has_worked {
                self.news.notify_waiters();
            }
            if is_due {
                return;
            }
            let retry = retry.and_then(|time| time.checked_duration_since(Instant::now()));
            tokio::select! {
                biased;
                () = sleep(periodic.unwrap_or_default()), if periodic.is_some() => self.state.lock().raise(PERIODIC, ""),
                () = sleep(retry.unwrap_or_default()), if retry.is_some() => self.state.lock().is_due = true,
                () = news => {}
            }
        }
    }

    fn carry_out(self: &Arc<Self>, work: Deferred, state: &mut State) {
        let device = self.clone();
        match work {
            Deferred::Reboot(command_key) => state.reboot(command_key.as_deref()),
            Deferred::FactoryReset => state.factory_reset(),
            Deferred::Diagnose(diagnostic) => {
                state.results.complete(&mut state.tree, diagnostic);
                state.raise(DIAGNOSTICS_COMPLETE, "");
            }
            Deferred::Inform(delay, command_key) => self.spawn(async move {
                sleep(delay).await;
                device.update(|state| {
                    state.raise("3 SCHEDULED", "");
                    state.raise("M ScheduleInform", &command_key);
                });
            }),
            Deferred::Transfer(transfer) => {
                let (settings, content) =
                    (state.settings.clone(), transfer.content(&state.tree, &state.settings.serial));
                self.spawn(async move {
                    sleep(transfer.delay).await;
                    let completion = transfer.carry_out(&content, &settings).await;
                    device.until(|state| (!state.is_in_session).then_some(())).await;
                    device.update(|state| {
                        if completion.reboots {
                            state.reboot(None);
                        }
                        state.completions.push(completion);
                        state.is_due = true;
                    });
                });
            }
        }
    }
}

impl Cpe {
    /// Switches a device on. Its first Inform is on its way when this returns.
    pub async fn start(settings: Settings) -> Result<Self> {
        if !(1..=64).contains(&settings.serial.chars().count()) || settings.serial.contains(char::is_control) {
            return Err(Error::Failed("A device's serial has 1 to 64 printable characters.".into()));
        }
        let (door, settings, stop) = (Door::new(), Arc::new(settings), CancellationToken::new());
        let url = settings.connection_request_url(&door).await.map_err(Error::Unreachable)?;
        let state = State::new(settings.clone(), url).into();
        let shared = Arc::new(Shared { state, news: Notify::new(), stop: stop.clone() });
        door.lead_to(&shared);
        shared.spawn(shared.clone().live(settings));
        Ok(Self { shared, _door: door, _stop: stop.drop_guard() })
    }

    /// Waits until the ACS has been told all that there is to tell, and has no more to ask.
    pub async fn settle(&self, limit: Duration) -> Result<()> {
        self.shared.update(|state| (state.error, state.is_due) = (None, state.is_due || !state.events.is_empty()));
        let ended = |state: &mut State| match &state.error {
            _ if state.is_in_session => None,
            _ if !state.is_online => Some(Err(Error::Failed("The device is offline.".into()))),
            Some(error) => Some(Err(error.clone())),
            None => (!state.is_due && state.deferred.is_empty()).then_some(Ok(())),
        };
        let late =
            || Error::Failed(format!("The ACS did not end its session within {}.", humantime::format_duration(limit)));
        timeout(limit, self.shared.until(ended)).await.unwrap_or_else(|_| Err(late()))
    }

    /// Has the next Inform leave now, with every value that the case has changed.
    /// Without an event it is a VALUE CHANGE, or an early PERIODIC if nothing has changed and those are on.
    pub fn inform(&self, events: &[String]) {
        self.shared.update(|state| {
            state.tells_all = true;
            events.iter().for_each(|code| state.raise(code, ""));
            if events.is_empty() {
                let is_periodic = state.changed.is_empty() && state.until_periodic().is_some();
                state.raise(if is_periodic { PERIODIC } else { VALUE_CHANGE }, "");
            }
        });
    }

    /// The paths whose new values the ACS has yet to hear of.
    pub fn changes(&self) -> Vec<String> {
        self.shared.state.lock().changed.iter().cloned().collect()
    }

    /// Sets all or none, as the device itself would.
    pub fn set(&self, values: &[(String, String)]) -> std::result::Result<(), Fault> {
        self.shared.update(|state| {
            let mut trial = state.tree.clone();
            values.iter().try_for_each(|(path, value)| trial.set(path, value))?;
            values.iter().try_for_each(|(path, value)| state.change(path, value))
        })
    }

    pub fn read<T>(&self, look: impl FnOnce(&Tree) -> T) -> T {
        look(&self.shared.state.lock().tree)
    }

    /// For changes of rows, which CWMP does not announce.
    pub fn edit<T>(&self, change: impl FnOnce(&mut Tree) -> T) -> T {
        self.shared.update(|state| change(&mut state.tree))
    }

    /// Its OUI, product class and serial.
    pub fn identity(&self) -> [String; 3] {
        self.shared.state.lock().identity().map(str::to_owned)
    }

    pub fn reboot(&self) {
        self.shared.update(|state| state.deferred.push(Deferred::Reboot(None)));
    }

    pub fn factory_reset(&self) {
        self.shared.update(|state| state.deferred.push(Deferred::FactoryReset));
    }

    /// An offline device holds no session, and answers connection requests with 503.
    pub fn set_online(&self, is_online: bool) {
        self.shared.update(|state| state.is_online = is_online);
    }

    /// Gives it another login at the ACS, and tells the one that it had.
    pub fn replace_login(&self, login: &Login) -> Login {
        self.shared.update(|state| {
            let before = state.login("");
            state.set_login("", login);
            before
        })
    }

    /// The results of the diagnostic's next runs, whoever asks for them.
    pub fn give_results(&self, diagnostic: Diagnostic, results: Values) -> std::result::Result<(), Fault> {
        self.shared.update(|state| state.results.give(&state.tree, diagnostic, results))
    }

    /// The state in which a diagnostic is to end: `Complete`, unless the case has set another.
    pub fn intended_end(&self, diagnostic: Diagnostic) -> String {
        self.shared.state.lock().results.intended_end(diagnostic).to_owned()
    }

    /// What the ACS has asked so far, but for the first `skipped`.
    pub fn requests(&self, skipped: usize) -> Vec<Request> {
        self.shared.state.lock().requests.iter().skip(skipped).cloned().collect()
    }

    pub fn request_count(&self) -> usize {
        self.shared.state.lock().requests.len()
    }

    /// Waits, between sessions, until the tree and the requests after the first `skipped` are as wanted.
    pub async fn wait_for(&self, skipped: usize, limit: Duration, holds: impl Fn(&Tree, &[Request]) -> bool) -> bool {
        let holds = |state: &State| holds(&state.tree, state.requests.get(skipped..).unwrap_or_default());
        let waiting = self.shared.until(|state| (!state.is_in_session && holds(state)).then_some(()));
        timeout(limit, waiting).await.is_ok() || holds(&self.shared.state.lock())
    }

    /// Lets a session end first, or the ACS would keep the serial locked.
    pub async fn stop(self) {
        self.set_online(false);
        let _ = timeout(PATIENCE, self.shared.until(|state| (!state.is_in_session).then_some(()))).await;
    }
}

//! Running the system's `git`: it never prompts, has a time limit, and takes paths literally.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

use super::{Author, GitError};

const TIME_LIMIT: Duration = Duration::from_secs(120);
/// After being asked to stop, git has this long to remove its lock files.
const GRACE: Duration = Duration::from_secs(2);
/// Room for three versions of the largest file that Casebook reads, which a merge compares.
const LARGEST_ANSWER: u64 = 512 << 20;

pub struct Call {
    command: Command,
    name: &'static str,
    input: Vec<u8>,
}

pub struct Answer<T> {
    /// False for exit code 1, with which git says no to a question.
    pub is_yes: bool,
    pub output: T,
    complaint: String,
}

impl Call {
    /// `words` are git's command and its fixed options. Anything that varies goes through [`Self::arg`].
    pub fn new(folder: &Path, words: &'static str) -> Self {
        let mut command = Command::new("git");
        command.current_dir(folder).args(words.split(' ')).process_group(0);
        for inherited in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            command.env_remove(inherited);
        }
        command.envs([
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GCM_INTERACTIVE", "never"),
            ("SSH_ASKPASS", "false"),
            ("SSH_ASKPASS_REQUIRE", "force"),
            ("GIT_EDITOR", "true"),
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("LC_ALL", "C"),
        ]);
        Self { command, name: words.split(' ').next().unwrap_or(words), input: Vec::new() }
    }

    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.command.arg(argument);
        self
    }

    pub fn paths<'a>(mut self, paths: impl IntoIterator<Item = &'a str>) -> Self {
        self.command.arg("--").args(paths.into_iter().map(|path| format!(":(literal){path}")));
        self
    }

    /// Works on another index than the checkout's own.
    pub fn index(mut self, file: &Path) -> Self {
        self.command.env("GIT_INDEX_FILE", file);
        self
    }

    pub fn by(mut self, author: &Author) -> Self {
        for role in ["AUTHOR", "COMMITTER"] {
            self.command.env(format!("GIT_{role}_NAME"), &author.name).env(format!("GIT_{role}_EMAIL"), &author.email);
        }
        self
    }

    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), ..self }
    }

    /// Standard input, for `-z`.
    pub fn records(self, records: impl IntoIterator<Item = String>) -> Self {
        self.input(records.into_iter().map(|record| record + "\0").collect::<String>())
    }

    pub fn bytes(self) -> Result<Vec<u8>, GitError> {
        let command = self.name;
        match self.ask()? {
            Answer { is_yes: true, output, .. } => Ok(output),
            answer => Err(answer.into_error(command)),
        }
    }

    /// The output without its last line break.
    pub fn text(self) -> Result<String, GitError> {
        Ok(as_text(&self.bytes()?))
    }

    /// The output, unless git says that there is no such thing.
    pub fn optional(self) -> Result<Option<String>, GitError> {
        self.ask().map(|answer| answer.is_yes.then(|| as_text(&answer.output)))
    }

    pub fn ask(self) -> Result<Answer<Vec<u8>>, GitError> {
        self.gather(|output| {
            let mut bytes = Vec::new();
            output.read_to_end(&mut bytes).map(|_| bytes)
        })
    }

    /// As [`Self::stream`], for a `read` that keeps what it reads.
    pub fn gather<T>(self, read: impl FnOnce(&mut dyn BufRead) -> io::Result<T>) -> Result<Answer<T>, GitError> {
        let (command, mut room) = (self.name, 0);
        let answer = self.stream(|output| {
            let mut output = output.take(LARGEST_ANSWER + 1);
            read(&mut output).inspect(|_| room = output.limit())
        })?;
        if room == 0 {
            let message = format!("its answer is larger than {} MiB; do this with git itself", LARGEST_ANSWER >> 20);
            return Err(GitError::Failed { command, message });
        }
        Ok(answer)
    }

    /// Hands the output to `read`, which may stop early.
    pub fn stream<T>(mut self, read: impl FnOnce(&mut dyn BufRead) -> io::Result<T>) -> Result<Answer<T>, GitError> {
        // Files cannot fill up and block as pipes can.
        let (mut input, mut complaints) = (tempfile::tempfile()?, tempfile::tempfile()?);
        input.write_all(&self.input)?;
        input.rewind()?;
        let mut child = self.command.stdin(input).stdout(Stdio::piped()).stderr(complaints.try_clone()?).spawn()?;
        let group = Pid::from_raw(child.id().cast_signed());
        let (done, waiting) = mpsc::channel::<()>();
        let watchdog = thread::spawn(move || {
            let is_late = |limit| waiting.recv_timeout(limit) == Err(RecvTimeoutError::Timeout);
            let was_late = is_late(TIME_LIMIT);
            if was_late && killpg(group, Signal::SIGTERM).is_ok() && is_late(GRACE) {
                let _ = killpg(group, Signal::SIGKILL);
            }
            was_late
        });
        let mut pipe = BufReader::new(child.stdout.take().expect("the output is piped"));
        let output = read(&mut pipe);
        let stopped_early = pipe.fill_buf().is_ok_and(|rest| !rest.is_empty());
        drop(pipe);
        let status = child.wait();
        drop(done);
        if watchdog.join().unwrap_or(false) {
            return Err(GitError::TimedOut { command: self.name, limit: TIME_LIMIT });
        }
        let code = if stopped_early { Some(0) } else { status?.code() };
        let answer = Answer { is_yes: code == Some(0), output: output?, complaint: read_complaint(&mut complaints)? };
        if matches!(code, Some(0 | 1)) { Ok(answer) } else { Err(answer.into_error(self.name)) }
    }
}

impl<T> Answer<T> {
    pub fn into_error(self, command: &'static str) -> GitError {
        GitError::Failed { command, message: self.complaint }
    }
}

fn as_text(output: &[u8]) -> String {
    String::from_utf8_lossy(output.strip_suffix(b"\n").unwrap_or(output)).into_owned()
}

/// What git said, without its hints, and without the user and password that a remote's address may hold.
fn read_complaint(file: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(4096).read_to_end(&mut bytes)?;
    let without_login =
        |word: &str| match word.split_once("://").and_then(|(start, rest)| Some((start, rest.rsplit_once('@')?.1))) {
            Some((start, host)) => format!("{start}://{host}"),
            None => word.to_owned(),
        };
    let text = String::from_utf8_lossy(&bytes);
    let lines = text.split_inclusive('\n').filter(|line| !line.starts_with("hint:"));
    Ok(lines.flat_map(|line| line.split_inclusive(' ')).map(without_login).collect::<String>().trim().to_owned())
}

//! Runs a program with bounded output, and leaves nothing of it running.

use std::io;
use std::process::{ExitStatus, Stdio};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

pub const LARGEST_OUTPUT: usize = 8 << 20;
const LARGEST_COMPLAINT: usize = 64 << 10;

pub struct Output {
    pub status: ExitStatus,
    pub stdout: String,
    /// There was more than [`LARGEST_OUTPUT`], and the program was not heard out.
    pub is_cut: bool,
    /// Its end, if there was much.
    pub stderr: String,
}

/// Ends a process group when it is dropped.
struct Group(Pid);

impl Drop for Group {
    fn drop(&mut self) {
        // The group may be empty by now.
        let _ = killpg(self.0, Signal::SIGKILL);
    }
}

/// Whatever the program has started ends with it, or when the future is dropped.
pub async fn run(mut command: Command, input: &str) -> io::Result<Output> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    let mut child = command.spawn()?;
    let group = child.id().map(|id| Group(Pid::from_raw(id.cast_signed())));
    let (Some(mut stdin), Some(stdout), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        unreachable!("all three are piped")
    };
    let feeding = async move {
        // A program need not read its input.
        let _ = stdin.write_all(input.as_bytes()).await;
        Ok(())
    };
    let reading = async {
        let mut bytes = Vec::new();
        stdout.take(LARGEST_OUTPUT as u64 + 1).read_to_end(&mut bytes).await.map(|_| bytes)
    };
    let waiting = async move {
        let _group = group;
        child.wait().await
    };
    let ((), stdout, stderr, status) = tokio::try_join!(feeding, reading, end_of(stderr), waiting)?;
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Ok(Output { status, is_cut: stdout.len() > LARGEST_OUTPUT, stdout: text(&stdout), stderr: text(&stderr) })
}

async fn end_of(mut stream: impl AsyncRead + Unpin) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while stream.read_buf(&mut bytes).await? > 0 {
        bytes.drain(..bytes.len().saturating_sub(LARGEST_COMPLAINT));
    }
    Ok(bytes)
}

impl Output {
    /// The last lines of standard error, where a stack trace names its error.
    pub fn complaint(&self) -> String {
        let lines: Vec<&str> = self.stderr.trim().lines().collect();
        lines[lines.len().saturating_sub(10)..].join("\n")
    }
}

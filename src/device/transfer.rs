//! Download and Upload. The file is really fetched or sent, and a download is then thrown away.

use std::time::Duration;

use chrono::Utc;
use http::{Method, StatusCode};
use http_body_util::BodyExt;
use roxmltree::Node;
use url::Url;

use super::caller::Caller;
use super::xml::text_at;
use super::{Fault, Login, Settings, Tree, soap};

const TIMEOUT: Duration = Duration::from_secs(600);

pub struct Transfer {
    is_download: bool,
    command_key: String,
    file_type: String,
    url: Url,
    login: Login,
    pub delay: Duration,
}

/// What a TransferComplete tells.
#[derive(Clone)]
pub struct Completion {
    is_download: bool,
    command_key: String,
    fault: Option<Fault>,
    times: [String; 2],
    /// A firmware image has arrived, so the device starts again.
    pub reboots: bool,
}

impl Transfer {
    pub fn read(request: Node, delay: Duration) -> Result<Self, Fault> {
        let text = |name| text_at(request, name).trim().to_owned();
        let url =
            Url::parse(&text("URL")).map_err(|_| Fault::new(Fault::INVALID_ARGUMENTS, "`URL` is not an address"))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(Fault::new(Fault::UNSUPPORTED_PROTOCOL, "only HTTP and HTTPS are supported"));
        }
        Ok(Self {
            is_download: request.tag_name().name() == "Download",
            command_key: text("CommandKey"),
            file_type: text("FileType"),
            url,
            login: Login { username: text("Username"), password: text("Password") },
            delay,
        })
    }

    /// What an upload sends: a log, or else the tree without its passwords.
    pub fn content(&self, tree: &Tree, serial: &str) -> String {
        if self.is_download {
            return String::new();
        }
        if self.file_type.contains("Log") {
            return format!("{} {serial}: the ACS asked for this log\n", soap::time(Utc::now()));
        }
        let mut shown = tree.clone();
        tree.under("").filter(|it| it.is_secret()).for_each(|it| drop(shown.set(it.path, "")));
        shown.to_xml()
    }

    pub async fn carry_out(self, content: &str, settings: &Settings) -> Completion {
        let start = soap::time(Utc::now());
        let fault = tokio::time::timeout(TIMEOUT, self.move_file(content, settings)).await;
        let fault = fault.map_or_else(|late| Some(self.failure(&late)), Result::err);
        Completion {
            reboots: self.is_download && fault.is_none() && self.file_type.starts_with("1 "),
            is_download: self.is_download,
            command_key: self.command_key,
            fault,
            times: [start, soap::time(Utc::now())],
        }
    }

    fn failure(&self, reason: &dyn ToString) -> Fault {
        Fault::new(if self.is_download { Fault::DOWNLOAD_FAILED } else { Fault::UPLOAD_FAILED }, reason.to_string())
    }

    async fn move_file(&self, content: &str, settings: &Settings) -> Result<(), Fault> {
        let method = if self.is_download { Method::GET } else { Method::PUT };
        let failed = |reason: &dyn ToString| self.failure(reason);
        let mut caller = Caller::new(settings, self.login.clone());
        let mut response = caller.send(method, &self.url, &[], content).await.map_err(|it| failed(&it))?;
        match response.status() {
            StatusCode::UNAUTHORIZED => return Err(Fault::new(Fault::TRANSFER_LOGIN_FAILED, "the login was refused")),
            status if !status.is_success() => return Err(failed(&format!("the file server answered {status}"))),
            _ => {}
        }
        while let Some(frame) = response.frame().await {
            frame.map_err(|it| failed(&it))?;
        }
        Ok(())
    }
}

impl Completion {
    /// The event's code and command key.
    pub fn event(&self) -> (&'static str, String) {
        (if self.is_download { "M Download" } else { "M Upload" }, self.command_key.clone())
    }

    pub fn message(&self) -> String {
        let (code, reason) = self.fault.as_ref().map_or((0, ""), |fault| (fault.code, fault.reason.as_str()));
        let parts = [
            soap::element("CommandKey", &self.command_key),
            soap::around("FaultStruct", &soap::fault_fields(code, reason)),
            soap::elements(&[("StartTime", &self.times[0]), ("CompleteTime", &self.times[1])]),
        ];
        soap::around("cwmp:TransferComplete", &parts.concat())
    }
}

//! Where mail is handed over, and what the server answers for each recipient.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use lettre::address::Envelope;
use lettre::message::Mailbox;
use lettre::transport::smtp::client::{Certificate, Tls, TlsParameters};
use lettre::{AsyncSmtpTransport, AsyncTransport, Tokio1Executor};
use serde::{Deserialize, Serialize};
use url::Url;

use super::Message;

const PATIENCE: Duration = Duration::from_secs(45);
const DEFAULT_SENDER: &str = "Casebook <casebook@localhost>";

type Transport = AsyncSmtpTransport<Tokio1Executor>;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Security {
    #[default]
    Starttls,
    Tls,
    None,
}

/// Not `Debug`, since the URL may hold a password.
#[derive(Clone)]
pub struct Server {
    url: Url,
    from: Mailbox,
    ca_file: Option<PathBuf>,
}

/// Why a recipient did not get a mail.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{reason}")]
pub struct Refusal {
    pub reason: String,
    /// Trying again would not help.
    pub is_final: bool,
    /// The server was reached, so it may take the mail for other recipients.
    may_be_personal: bool,
}

impl Refusal {
    pub fn for_now(reason: impl std::fmt::Display) -> Self {
        Self { reason: format!("{reason:#}"), is_final: false, may_be_personal: false }
    }
}

impl Server {
    /// `url` has lettre's form. An empty `from` is a sender at `localhost`.
    pub fn new(url: &str, from: &str, ca_file: Option<&Path>) -> Result<Self> {
        let wrong = |fault: &dyn std::fmt::Display| {
            anyhow!("the mail server's URL is not like smtp://user:password@host:587?tls=required: {fault}")
        };
        let url = Url::parse(url.trim()).map_err(|error| wrong(&error))?;
        Transport::from_url(url.as_str()).map_err(|error| wrong(&error))?;
        let from = Some(from.trim()).filter(|from| !from.is_empty()).unwrap_or(DEFAULT_SENDER);
        let from = from.parse().map_err(|_| anyhow!("the sender `{from}` is not a mail address"))?;
        let server = Self { url, from, ca_file: ca_file.map(Path::to_owned) };
        server.transport()?;
        Ok(server)
    }

    /// The URL of a server that is given in parts. An empty `username` means no sign-in.
    pub fn url_of(host: &str, port: Option<u16>, security: Security, username: &str, password: &str) -> Result<String> {
        let host = url::Host::parse(host)
            .map_err(|_| anyhow!("`{host}` is not a host name; write one such as smtp.example.com, without a port"))?;
        let (scheme, query) = match security {
            Security::Starttls => ("smtp", "?tls=required"),
            Security::Tls => ("smtps", ""),
            Security::None => ("smtp", ""),
        };
        let encode = |text| percent_encoding::utf8_percent_encode(text, percent_encoding::NON_ALPHANUMERIC);
        let login =
            if username.is_empty() { String::new() } else { format!("{}:{}@", encode(username), encode(password)) };
        let port = port.map(|port| format!(":{port}")).unwrap_or_default();
        Ok(format!("{scheme}://{login}{host}{port}{query}"))
    }

    /// The host and port, without a password.
    pub fn name(&self) -> &str {
        &self.url[url::Position::BeforeHost..url::Position::AfterPort]
    }

    pub fn sender(&self) -> String {
        self.from.to_string()
    }

    fn transport(&self) -> Result<Transport> {
        let builder = Transport::from_url(self.url.as_str())?;
        let Some(file) = &self.ca_file else { return Ok(builder.build()) };
        let unreadable = || format!("cannot read the CA file {}", file.display());
        ensure!(file.is_file(), "{}: there is no such file", unreadable());
        let authority = Certificate::from_pem(&std::fs::read(file).with_context(unreadable)?)
            .map_err(|_| anyhow!("{}: it holds no certificate in PEM form", unreadable()))?;
        let host = self.url.host_str().unwrap_or_default().to_owned();
        let trust = TlsParameters::builder(host).add_root_certificate(authority).build()?;
        let tls = match (self.url.scheme(), self.url.query_pairs().next()) {
            ("smtps", _) => Tls::Wrapper(trust),
            (_, Some((_, mode))) if mode == "opportunistic" => Tls::Opportunistic(trust),
            (_, Some(_)) => Tls::Required(trust),
            (_, None) => Tls::None,
        };
        Ok(builder.tls(tls).build())
    }

    /// Gives the outcome for each of the message's recipients, in their order.
    pub async fn send(&self, message: &Message) -> Vec<Result<(), Refusal>> {
        let together = self.hand_over(message, &message.to).await;
        if message.to.len() < 2 || !together.as_ref().is_err_and(|refusal| refusal.may_be_personal) {
            return vec![together; message.to.len()];
        }
        // Nobody has it yet, and one recipient may be the only cause.
        let mut outcomes = Vec::new();
        for recipient in &message.to {
            outcomes.push(self.hand_over(message, std::slice::from_ref(recipient)).await);
        }
        outcomes
    }

    async fn hand_over(&self, message: &Message, to: &[String]) -> Result<(), Refusal> {
        let malformed = |reason: String| Refusal { reason, is_final: true, may_be_personal: true };
        let parse = |text: &String| text.parse().map_err(|_| malformed(format!("`{text}` is not a mail address")));
        let to = to.iter().map(parse).collect::<Result<_, _>>()?;
        let envelope = Envelope::new(Some(self.from.email.clone()), to).map_err(Refusal::for_now)?;
        let bytes = message.mime(&self.from).map_err(|error| malformed(error.to_string()))?.formatted();
        let transport = self.transport().map_err(Refusal::for_now)?;
        let answer = tokio::time::timeout(PATIENCE, transport.send_raw(&envelope, &bytes)).await.map_err(|_| {
            Refusal::for_now(format_args!("{} did not answer; check the port and the kind of security", self.name()))
        })?;
        answer.map(drop).map_err(|error| {
            // The codes 530 to 539 are about signing in, which an admin can put right for the next try.
            let is_sign_in = error.status().is_some_and(|code| code.to_string().starts_with("53"));
            let told = error.to_string().replace("Connection error: Connection error", "Connection error");
            Refusal {
                reason: format!("{}: {told}{}", self.name(), advice(&told)),
                is_final: error.is_permanent() && !is_sign_in,
                may_be_personal: (error.status().is_some() || error.is_client()) && !is_sign_in,
            }
        })
    }
}

fn advice(error: &str) -> &'static str {
    match error {
        _ if error.contains("UnknownIssuer") => ". Give the file of the CA that signed its certificate.",
        _ if error.contains("InvalidContentType") => ". This port does not start with TLS; try STARTTLS.",
        _ => "",
    }
}

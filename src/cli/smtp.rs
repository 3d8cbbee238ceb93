//! The flags that name a mail server.

use std::path::Path;

use crate::mail::Server;

#[derive(clap::Args)]
pub struct Smtp {
    /// The mail server, such as smtp://user:password@host:587?tls=required or smtps://host
    #[arg(long, env = "CASEBOOK_SMTP_URL", value_name = "URL", hide_env_values = true)]
    smtp_url: Option<String>,
    /// The sender of mail, such as "QA <qa@example.com>"
    #[arg(long, env = "CASEBOOK_MAIL_FROM", value_name = "ADDRESS")]
    mail_from: Option<String>,
    /// A PEM file with the authority that signed the mail server's certificate
    #[arg(long, env = "CASEBOOK_SMTP_CA_FILE", value_name = "FILE")]
    smtp_ca_file: Option<String>,
}

impl Smtp {
    pub fn server(&self) -> anyhow::Result<Option<Server>> {
        let from = given(&self.mail_from).unwrap_or_default();
        given(&self.smtp_url).map(|url| Server::new(url, from, given(&self.smtp_ca_file).map(Path::new))).transpose()
    }
}

fn given(value: &Option<String>) -> Option<&str> {
    value.as_deref().filter(|value| !value.trim().is_empty())
}

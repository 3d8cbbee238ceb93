//! Which model is meant, and where it is.

use url::Url;

use super::{Error, Limits};

#[derive(Clone, Default)]
pub struct Settings {
    /// As the provider calls it. `anthropic::` or `openai::` before it chooses the protocol.
    pub name: String,
    /// Empty for the provider's own address.
    pub url: String,
    /// A local server may need none.
    pub key: String,
    pub limits: Limits,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Protocol {
    Anthropic,
    OpenAi,
}

pub(super) struct Target {
    pub protocol: Protocol,
    /// The name without its protocol.
    pub model: String,
    /// Ends in a slash.
    pub base: String,
}

impl Settings {
    /// Nothing goes to a provider by a guess: a name that is not clearly theirs needs an address.
    pub(super) fn target(&self) -> Result<Target, Error> {
        let refuse = |fault: String| Err(Error::Settings(fault));
        let (name, url, key) = (self.name.trim(), self.url.trim(), self.key.trim());
        let is_openais = name.starts_with("gpt-") || matches!(name.as_bytes(), [b'o', b'1'..=b'9', ..]);
        let (protocol, model) = match name.split_once("::") {
            Some(("anthropic", model)) => (Protocol::Anthropic, model),
            Some(("openai", model)) => (Protocol::OpenAi, model),
            Some((other, _)) => {
                return refuse(format!("There is no provider `{other}`. Write `anthropic` or `openai`."));
            }
            None if !url.is_empty() || is_openais => (Protocol::OpenAi, name),
            None if name.starts_with("claude-") => (Protocol::Anthropic, name),
            None => {
                return refuse(format!(
                    "The model `{name}` needs the URL of its server, or `anthropic::` or `openai::` before its name."
                ));
            }
        };
        let base = match (url, protocol) {
            _ if model.is_empty() => return refuse("The model needs a name.".into()),
            _ if !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
                return refuse("The model's key has a character that no header can hold.".into());
            }
            ("", _) if key.is_empty() => return refuse(format!("The model `{name}` needs its provider's key.")),
            ("", Protocol::Anthropic) => "https://api.anthropic.com/v1/".to_owned(),
            ("", _) => "https://api.openai.com/v1/".to_owned(),
            _ if Url::parse(url).is_ok_and(is_plain_base) => format!("{}/", url.trim_end_matches('/')),
            _ => {
                return refuse(
                    "The model's URL must be like `http://127.0.0.1:8081/v1/`, with no password or query.".into(),
                );
            }
        };
        Ok(Target { protocol, model: model.to_owned(), base })
    }
}

fn is_plain_base(url: Url) -> bool {
    matches!(url.scheme(), "http" | "https") && url.password().is_none() && url.query().is_none()
}

//! A mail, and its MIME form.

use lettre::message::header::{ContentType, HeaderName, HeaderValue};
use lettre::message::{Attachment, Mailbox, MultiPart, SinglePart};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Message {
    /// Bare addresses.
    pub to: Vec<String>,
    pub subject: String,
    pub text: String,
    pub html: Option<String>,
    pub pictures: Vec<Picture>,
}

/// A JPEG that the HTML shows as `cid:NAME`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Picture {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Message {
    pub fn plain(to: &str, subject: impl Into<String>, text: impl Into<String>) -> Self {
        Self { to: vec![to.to_owned()], subject: subject.into(), text: text.into(), ..Self::default() }
    }

    pub(super) fn mime(&self, from: &Mailbox) -> anyhow::Result<lettre::Message> {
        let id = format!("<{:032x}@{}>", rand::random::<u128>(), from.email.domain());
        // This keeps out-of-office replies away.
        let automatic = HeaderValue::new(HeaderName::new_from_ascii_str("Auto-Submitted"), "auto-generated".into());
        let mut head = lettre::Message::builder()
            .from(from.clone())
            .subject(one_line(&self.subject))
            .message_id(Some(id))
            .raw_header(automatic);
        for address in self.to.iter().filter_map(|address| address.parse().ok()) {
            head = head.to(Mailbox::new(None, address));
        }
        let text = SinglePart::plain(self.text.clone());
        let Some(html) = self.html.clone().map(SinglePart::html) else { return Ok(head.singlepart(text)?) };
        let either = MultiPart::alternative().singlepart(text);
        if self.pictures.is_empty() {
            return Ok(head.multipart(either.singlepart(html))?);
        }
        let mut related = MultiPart::related().singlepart(html);
        for Picture { name, bytes } in &self.pictures {
            let inline = Attachment::new_inline_with_name(name.clone(), name.clone());
            related = related.singlepart(inline.body(bytes.clone(), ContentType::parse("image/jpeg")?));
        }
        Ok(head.multipart(either.multipart(related))?)
    }
}

fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    // A mail client would decode `=?utf-8?b?…?=` in a title into other text.
    words.collect::<Vec<_>>().join(" ").replace("=?", "= ?")
}

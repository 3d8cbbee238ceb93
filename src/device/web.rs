//! What the device's calls and those to the ACS's API share.

use hyper::body::{Body, Bytes};
use url::Url;

use super::{Error, Result};

const LARGEST_ANSWER: usize = 32 << 20;

/// Names only the origin and the innermost cause, since the rest may hold a password.
pub fn unreachable(url: &Url, error: &(dyn std::error::Error + 'static)) -> Error {
    let cause = std::iter::successors(Some(error), |it| it.source()).last().unwrap_or(error);
    Error::Unreachable(format!("{} gave no answer: {cause}.", url.origin().ascii_serialization()))
}

pub async fn text_of<B>(url: &Url, body: B) -> Result<String>
where
    B: Body<Data = Bytes, Error: std::error::Error + 'static> + Unpin,
{
    let bytes = crate::outbound::read(body, LARGEST_ANSWER).await.map_err(|error| unreachable(url, &error))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// The start of a server's text, for a message.
pub fn excerpt(text: &str) -> String {
    text.split_whitespace().flat_map(|word| word.chars().chain([' '])).take(200).collect::<String>().trim().to_owned()
}

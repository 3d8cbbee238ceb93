//! The HTML report as one file, with its pictures inside.

use std::sync::LazyLock;

use askama::Template;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use regex::{Captures, Regex};

use super::html::{PICTURES, Report};

/// The report lists the worst cases first, so theirs are the pictures that fit.
const MOST_PICTURE_BYTES: usize = 20 << 20;

/// Users' text cannot match, since its quotes are escaped.
static LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!(r#"\b(href|src)="{PICTURES}/([^"]+)""#)).expect("the pattern is valid"));

/// `picture` gives a picture's media type and bytes.
pub fn document(
    report: &Report<'_>,
    picture: impl Fn(&str) -> Option<(&'static str, Vec<u8>)>,
) -> askama::Result<String> {
    let (mut embedded, mut left_out) = (0, 0);
    let page = report.render()?;
    let page = LINK.replace_all(&page, |link: &Captures<'_>| {
        if &link[1] == "href" {
            return String::new();
        }
        let Some((media, bytes)) = (embedded < MOST_PICTURE_BYTES).then(|| picture(&link[2])).flatten() else {
            left_out += 1;
            return r#"style="display: none""#.to_owned();
        };
        embedded += bytes.len();
        format!(r#"src="data:{media};base64,{}""#, BASE64_STANDARD.encode(bytes))
    });
    if left_out == 0 {
        return Ok(page.into_owned());
    }
    Ok(page.replacen("</header>", &format!(r#"<p class="quiet">Pictures left out: {left_out}</p></header>"#), 1))
}

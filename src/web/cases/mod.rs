//! The Cases page: the list on the left, and on the right nothing, a new case or the open one.

pub mod actions;
pub mod editor;
pub mod emulator;
pub mod list;
pub mod page;
pub mod panels;
pub mod preview;
pub mod readings;
pub mod save;
pub mod step;
pub mod trees;
mod verb_menu;

use actix_htmx::Htmx;

/// The parameters of the page's address that belong to its right side. All others belong to the list.
const PANE_PARAMETERS: [&str; 2] = ["tab", "in"];

/// The address that the browser shows when it sends a request, split by side.
struct Address {
    path: String,
    list: String,
    pane: String,
}

impl Address {
    fn current(htmx: &Htmx) -> Self {
        let url = htmx.current_url().and_then(|url| url.parse::<url::Url>().ok());
        url.map_or_else(|| Self::of("", ""), |url| Self::of(url.path(), url.query().unwrap_or_default()))
    }

    /// Empty parameters are dropped.
    fn of(path: &str, query: &str) -> Self {
        let side = |is_pane: bool| {
            let own = url::form_urlencoded::parse(query.as_bytes())
                .filter(|(name, value)| !value.is_empty() && PANE_PARAMETERS.contains(&name.as_ref()) == is_pane);
            url::form_urlencoded::Serializer::new(String::new()).extend_pairs(own).finish()
        };
        Self { path: path.to_owned(), list: side(false), pane: side(true) }
    }

    fn link(&self) -> String {
        let query =
            [self.list.as_str(), self.pane.as_str()].into_iter().filter(|side| !side.is_empty()).collect::<Vec<_>>();
        if query.is_empty() { self.path.clone() } else { format!("{}?{}", self.path, query.join("&")) }
    }

    /// Has the browser show a new right side's address, with the list's filters kept.
    fn show_pane(htmx: &Htmx, path: &str, query: &str) {
        let current = Self::current(htmx);
        let next = Self { list: current.list.clone(), ..Self::of(path, query) }.link();
        if next != current.link() {
            htmx.push_url(next);
        }
    }
}

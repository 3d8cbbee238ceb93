//! Follows the person from tab to tab.

use std::time::Duration;

use url::{Position, Url};

use super::{Gesture, PROMPTLY, Recorder};
use crate::browser::Result;
use crate::browser::target::Clock;

/// How long after a page has asked for a tab a new one is taken for it.
const TAB_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, PartialEq)]
pub struct OpenTab {
    pub id: String,
    pub title: String,
    pub url: String,
    pub is_current: bool,
}

impl Recorder<'_> {
    /// The current tab's.
    pub async fn address(&mut self) -> Result<String> {
        self.list_tabs().await?;
        Ok(self.scene.tabs.iter().find(|tab| tab.is_current).map(|tab| tab.url.clone()).unwrap_or_default())
    }

    pub(super) async fn follow_tabs(&mut self) -> Result<()> {
        let has_closed = self.page.tabs.leave_closed();
        self.list_tabs().await?;
        // A run leaves a pop-up that closes itself. In a window, the person may have closed it instead.
        if has_closed && !self.tap.is_remote {
            self.switch_to(&self.page.main_frame()).await?;
        }
        let is_expected = self.tab_expected_since.is_some_and(|since| since.elapsed() < TAB_PATIENCE);
        let new = self.new_tabs().last().filter(|_| is_expected).map(|tab| tab.id.clone());
        if let Some(new) = new {
            self.switch_to(&new).await?;
            self.tab_expected_since = None;
        }
        Ok(())
    }

    pub(super) async fn switch_to(&mut self, id: &str) -> Result<()> {
        self.list_tabs().await?;
        let Some(tab) = self.scene.tabs.iter().find(|tab| tab.id == id) else { return Ok(()) };
        let has_namesake = self.scene.tabs.iter().any(|other| other.id != id && other.title == tab.title);
        // Without a title of its own, a tab bears its address.
        let is_titled = !has_namesake && !tab.url.contains(&tab.title) && !["new", "first"].contains(&&*tab.title);
        let address = Url::parse(&tab.url).ok();
        let name: &str = match () {
            () if id == self.page.first_tab => "first",
            () if self.new_tabs().map(|new| &new.id).eq([&tab.id]) => "new",
            () if is_titled => &tab.title,
            () => address.as_ref().map_or(&*tab.url, |url| &url[Position::BeforePath..]),
        };
        let gesture = Gesture::new("switch_tab", name);
        self.page.go_to(id, Clock::start(PROMPTLY)).await?;
        self.tap.join(&self.page.tabs.current());
        self.scene.offer = None;
        self.note(gesture);
        self.list_tabs().await
    }

    fn new_tabs(&self) -> impl Iterator<Item = &OpenTab> {
        self.scene.tabs.iter().filter(|tab| self.page.tabs.find(&tab.id).is_none())
    }

    /// They keep the order in which they were first seen.
    async fn list_tabs(&mut self) -> Result<()> {
        let (mut listed, current) = (self.page.open_tabs().await?, self.page.main_frame());
        listed.sort_by_key(|tab| self.scene.tabs.iter().position(|it| it.id == tab.target_id).unwrap_or(usize::MAX));
        self.scene.tabs = (listed.into_iter())
            .map(|tab| OpenTab {
                is_current: tab.target_id == current,
                id: tab.target_id,
                title: tab.title.trim().to_owned(),
                url: tab.url,
            })
            .collect();
        Ok(())
    }
}

//! Checking where things are drawn.

use super::Seen;
use crate::browser::locate::{Found, Purpose, Search};
use crate::browser::{Done, Error, Page, Result, Target};

impl Page {
    /// The target ends before `lower` begins, as the page is scrolled now.
    pub async fn expect_above(&self, target: &Target, lower: &str) -> Result<Done> {
        let lower = &Target::from(lower).timeout(target.timeout);
        let edge = |found: &Found, side: &str| found.detail[side].as_f64().unwrap_or(f64::NAN);
        let other = Search::new(self, lower, Purpose::Point, 0).find("readEdges").await?;
        let judge = |found: &Found| match edge(found, "bottom") - edge(&other, "top") {
            _ if found.frame != other.frame => {
                Seen::Wrong(Error::Undecided(format!("{target} and {lower} are in different frames.")))
            }
            // Edges that touch may differ by a fraction of a pixel.
            ..1.0 => Seen::Right(other.done(&lower.label)),
            overlap => Seen::Wrong(Error::failed(
                format!("{target} ends {overlap:.0} pixels below the top of {lower}."),
                format!("above {lower}"),
                format!("{overlap:.0} pixels too low"),
            )),
        };
        self.expect_of(Search::new(self, target, Purpose::Point, 0), "readEdges", judge).await
    }
}

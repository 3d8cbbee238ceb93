//! What a person did, and how a step names its target among all frames.

use std::num::NonZeroU32;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::browser::locate::{Finding, Found, Purpose, Query, Survey, list_matches};
use crate::browser::target::Clock;
use crate::browser::{Page, Result, Target};

/// `Way` in `inject/record/ways.js`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Way {
    pub label: String,
    pub within: Option<String>,
    pub nth: Option<NonZeroU32>,
    #[serde(default)]
    pick: usize,
    /// Its frame has not tried it.
    #[serde(skip)]
    is_guess: bool,
}

#[derive(Default, Deserialize)]
struct FrameNames {
    own: Vec<String>,
    borrowed: Vec<String>,
}

/// A step as it was done, with its texts as they are: passwords too.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Gesture {
    /// A gesture with the id of an earlier one corrects it.
    pub id: String,
    pub verb: String,
    #[serde(default)]
    pub way: Way,
    pub fields: Map<String, Value>,
    /// Its value went into a password field.
    pub is_masked: bool,
    /// The `name` and the `id` of its element, which may tell that it is for a credential.
    #[serde(default)]
    pub identifiers: Vec<String>,
    /// No way to its target could be confirmed against the page's other frames.
    #[serde(default)]
    pub is_doubtful: bool,
}

impl Gesture {
    pub fn new(verb: &str, label: &str) -> Self {
        let way = Way { label: label.to_owned(), ..Way::default() };
        Self { id: format!("{:x}", rand::random::<u64>()), verb: verb.to_owned(), way, ..Self::default() }
    }

    pub fn with(mut self, key: &str, value: &str) -> Self {
        self.fields.insert(key.to_owned(), value.into());
        self
    }
}

/// A gesture as its frame tells it, with the ways that are unique there, the best first.
#[derive(Deserialize)]
pub struct Told {
    #[serde(flatten)]
    pub gesture: Gesture,
    pub ways: Vec<Way>,
    /// `None` if the target is no element.
    pub purpose: Option<Purpose>,
    /// An editor of rich text may be, and then goes by the frame's name.
    pub is_whole_frame: bool,
}

impl Page {
    /// The best way that a run would take to this frame's element and to no other frame's.
    pub(super) async fn way_among_frames(&self, frame: &str, told: &Told, purpose: Purpose) -> Result<Option<Way>> {
        let clock = Clock::start(Duration::ZERO);
        let Told { ways, is_whole_frame, .. } = told;
        let Some(first) = ways.first() else { return Ok(None) };
        let mut names = FrameNames::default();
        if let Some(parent) = self.look(|state| state.frames.get(frame)?.parent.clone()) {
            names = self.ask(&parent, "namesOfFrame", json!([frame]), clock.answer_by()).await?;
        }
        let guess = |label: &String, within| Way { label: label.clone(), within, is_guess: true, ..first.clone() };
        let in_frame = names.own.iter().map(|name| guess(&first.label, Some(name.clone())));
        let as_frame = names.borrowed.iter().chain(&names.own).map(|name| guess(name, None));
        let all: Vec<Way> = (as_frame.filter(|_| *is_whole_frame).chain([first.clone()]))
            .chain(in_frame.filter(|_| first.within.is_none()))
            .chain(ways[1..].iter().cloned())
            .collect();
        let (selectors, labels): (Vec<&Way>, Vec<&Way>) = all.iter().partition(|way| way.label.starts_with("css="));
        for (ways, may_count) in [(&labels, false), (&labels, true), (&selectors, false), (&selectors, true)] {
            for way in ways {
                if let Some(way) = self.confirmed(frame, way, purpose, may_count, clock).await? {
                    return Ok(Some(way));
                }
            }
        }
        Ok(None)
    }

    /// Chooses among the frames' matches as a run does.
    async fn confirmed(
        &self,
        frame: &str,
        way: &Way,
        purpose: Purpose,
        may_count: bool,
        clock: Clock,
    ) -> Result<Option<Way>> {
        let target = Target { within: way.within.clone(), ..way.label.as_str().into() };
        let query = Query { patience: 1, ..Query::new(&target, purpose, 0) };
        let survey = self.visit::<Survey>("survey", &query, Value::Null, clock).await?;
        let mut matches = Vec::new();
        list_matches(&survey, false, &mut matches);
        // Its own frame has judged it before the page could change, and there are no rivals.
        if !way.is_guess && matches.iter().all(|(_, visit, _)| visit.frame == frame) {
            return Ok(Some(way.clone()));
        }
        let Some(own) = matches.iter().position(|(_, visit, pick)| visit.frame == frame && *pick == way.pick) else {
            return Ok(None);
        };
        let is_rival = |other: &&Value| ["rank", "behind"].iter().all(|key| other[key] == matches[own].0[key]);
        let summaries: Vec<&Value> = matches.iter().map(|(summary, ..)| summary).collect();
        let place = summaries[..=own].iter().copied().filter(is_rival).count();
        let nth = NonZeroU32::new(place as u32).filter(|_| may_count);
        let choice = json!([summaries, Query { nth, ..query }]);
        let choice = self.ask(&survey.frame, "choose", choice, clock.answer_by()).await?;
        Ok(matches!(choice, Finding::Ready(Found { index, .. }) if index == own).then(|| Way { nth, ..way.clone() }))
    }
}

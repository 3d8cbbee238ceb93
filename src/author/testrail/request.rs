//! What an import is asked to do, and what it tells of each case.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Disagreement;
use crate::model::Usage;
use crate::project::ProjectPath;
use crate::words::words;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Selection {
    /// All that is in the narrowest of them.
    Within {
        project: Option<u64>,
        suite: Option<u64>,
        section: Option<u64>,
    },
    /// The label defaults to the run's number and name.
    Run {
        id: u64,
        label: Option<String>,
    },
    Cases(Vec<u64>),
    /// The imported cases that TestRail has changed or deleted since. It rewrites at most `most`.
    Changed {
        most: Option<usize>,
        /// With `most`, only some cases are asked for their attachments, and this counts the turns that they take.
        #[serde(default)]
        turn: usize,
    },
    /// Marks the project's cases with the runs that cover them: these, or else the open ones and those marked before.
    RunsOfCases(Vec<u64>),
    Xml {
        text: String,
        section_filter: String,
    },
}

impl Selection {
    pub const SYNC: Self = Self::Changed { most: None, turn: 0 };
}

words! {
    /// How much of a model an import may use.
    #[derive(Default)]
    #[schema(as = ConverterMode)]
    Mode {
        #[default]
        NoLlm = "no_llm",
        Full = "full",
        /// Skips a case that has not been converted as it is now.
        CachedOnly = "cached_only",
    }
}

words! {
    /// Whose change stands where both have changed the same thing.
    #[schema(as = TestRailPrefer)]
    Prefer {
        Casebook = "casebook",
        TestRail = "testrail",
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[schema(as = TestRailOptions)]
pub struct Options {
    /// Where new cases go. Their sections become folders in it.
    pub folder: ProjectPath,
    /// Reimports the cases that the project has, which keeps their edits.
    pub overwrite: bool,
    /// Without it, a case with a conflict is left as it is.
    pub prefer: Option<Prefer>,
    pub llm_mode: Mode,
    pub llm_model: Option<String>,
    pub knowledge_mcp: bool,
    pub force_refresh: bool,
    /// They cost a request for each case.
    pub attachments: bool,
    pub emulator_serial: Option<String>,
    /// Gives a case with no attached tree one of the built-in ones.
    pub assign_template_trees: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            folder: ProjectPath::root(),
            overwrite: false,
            prefer: None,
            llm_mode: Mode::default(),
            llm_model: None,
            knowledge_mcp: true,
            force_refresh: false,
            attachments: true,
            emulator_serial: None,
            assign_template_trees: false,
        }
    }
}

impl Options {
    pub fn reimport() -> Self {
        Self { overwrite: true, ..Self::default() }
    }

    pub(super) fn is_forced(&self) -> bool {
        self.force_refresh && self.llm_mode != Mode::CachedOnly
    }
}

words! {
    /// Those that need a look come first.
    #[schema(as = TestRailOutcome)]
    Outcome {
        Error = "error",
        Conflict = "conflict",
        /// Deleted in TestRail, and kept here.
        Flagged = "flagged",
        Skipped = "skipped",
        Created = "created",
        Updated = "updated",
        Validated = "validated",
        Unchanged = "unchanged",
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = TestRailEntry)]
pub struct Entry {
    pub id: String,
    pub title: String,
    pub file: Option<ProjectPath>,
    pub outcome: Outcome,
    /// One on each line.
    pub reason: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<Disagreement>,
    #[serde(default, skip_serializing_if = "Usage::is_empty")]
    pub usage: Usage,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<u8>,
}

impl Entry {
    pub fn new(id: &str, title: &str, outcome: Outcome) -> Self {
        let (id, title, reason) = (id.to_owned(), title.to_owned(), String::new());
        Self { id, title, file: None, outcome, reason, conflicts: Vec::new(), usage: Usage::default(), score: None }
    }

    pub fn ending(mut self, outcome: Outcome, reason: impl ToString) -> Self {
        self.outcome = outcome;
        self.remark(reason);
        self
    }

    pub fn remark(&mut self, remark: impl ToString) {
        self.reason = format!("{}\n{}", self.reason, remark.to_string()).trim().to_owned();
    }
}

//! What a language model is told and may do, what it must prove, and the traces that spare asking it again.
//! `run/steps/agent/` uses these on a page.

mod brief;
mod moves;
mod proof;
mod record;
mod traces;
mod wording;

pub use brief::{Brief, Sentence, hide_passwords};
pub use moves::{Refusal, admit, move_of, move_tools, tool};
pub use proof::{Claim, Proof};
pub use record::{Draft, ModelWork, Origin, Ruling, usage_of};
pub use traces::{Move, STABLE_RUNS, Trace, Traces, trace_keys};
pub use wording::{adds_failure, denies, holds_text, words_of};

//! Cases from TestRail: converting them, keeping them in step with it, and telling how far they are from it.

mod commit;
mod device;
mod download;
mod enrich;
mod importer;
mod local;
mod marks;
mod planning;
mod preview;
mod reimport;
mod request;
mod results;
mod rewrite;
mod snapshot;
mod sync;
mod validation;
mod xml;

pub use enrich::Enricher;
pub use importer::{Destination, Importer};
pub use marks::{DELETED_TAG, drop_runs};
pub use preview::{Candidate, Preview, preview};
pub use reimport::{Disagreement, join};
pub use request::{Entry, Mode, Options, Outcome, Prefer, Selection};
pub use results::outgoing;
pub use snapshot::{CONVERTER, Snapshot};
pub use validation::{Fidelity, Finding, Validation, validate};
pub use xml::{XmlCases, folder_of};

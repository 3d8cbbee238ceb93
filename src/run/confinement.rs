//! Which hosts the cases of a run on the server may use.

use url::Url;

/// Keeps each case to its environment's hosts.
#[derive(Debug, Clone, Default)]
pub struct Confinement {
    /// Casebook's own addresses: its listening socket and its public URL. No request may go there.
    pub own: Vec<Url>,
}

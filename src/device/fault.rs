//! CWMP's standard faults.

/// What a device answers instead of doing as it was asked.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub struct Fault {
    pub code: u16,
    pub reason: String,
}

impl Fault {
    pub const METHOD_NOT_SUPPORTED: u16 = 9000;
    pub const INVALID_ARGUMENTS: u16 = 9003;
    pub const RESOURCES_EXCEEDED: u16 = 9004;
    pub const INVALID_NAME: u16 = 9005;
    pub const INVALID_TYPE: u16 = 9006;
    pub const INVALID_VALUE: u16 = 9007;
    pub const NOT_WRITABLE: u16 = 9008;
    pub const NOTIFICATION_REJECTED: u16 = 9009;
    pub const DOWNLOAD_FAILED: u16 = 9010;
    pub const UPLOAD_FAILED: u16 = 9011;
    pub const TRANSFER_LOGIN_FAILED: u16 = 9012;
    pub const UNSUPPORTED_PROTOCOL: u16 = 9013;

    pub fn new(code: u16, reason: impl Into<String>) -> Self {
        Self { code, reason: reason.into() }
    }

    pub(super) fn lacking(path: &str) -> Self {
        Self::new(Self::INVALID_NAME, format!("the tree has no `{path}`"))
    }
}

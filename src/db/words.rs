//! Enums that are stored as a word.

use diesel::deserialize::{self, FromSql, FromSqlRow};
use diesel::expression::AsExpression;
use diesel::pg::{Pg, PgValue};
use diesel::serialize::{self, Output, ToSql};
use diesel::sql_types::Text;

macro_rules! stored_words {
    ($(#[$about:meta])* $name:ident { $($variants:tt)+ }) => {
        crate::words::words! {
            $(#[$about])*
            #[derive(PartialOrd, Ord, AsExpression, FromSqlRow)]
            #[diesel(sql_type = Text)]
            $name { $($variants)+ }
        }

        impl ToSql<Text, Pg> for $name {
            fn to_sql<'b>(&'b self, out: &mut Output<'b, '_, Pg>) -> serialize::Result {
                <str as ToSql<Text, Pg>>::to_sql(self.as_str(), out)
            }
        }

        impl FromSql<Text, Pg> for $name {
            fn from_sql(value: PgValue<'_>) -> deserialize::Result<Self> {
                Ok(std::str::from_utf8(value.as_bytes())?.parse()?)
            }
        }
    };
}

stored_words! {
    /// Each role may do all that the ones before it may.
    Role {
        Viewer = "viewer",
        Editor = "editor",
        Admin = "admin",
    }
}

stored_words! {
    /// Where a mail to one recipient stands.
    MailState {
        Waiting = "waiting",
        Sent = "sent",
        Failed = "failed",
        /// The run gave no occasion for it.
        Unneeded = "unneeded",
    }
}

stored_words! {
    /// Where a run or a job stands.
    Status {
        Queued = "queued",
        Running = "running",
        Done = "done",
    }
}

stored_words! {
    /// Where a run's results come from.
    RunKind {
        Automatic = "automatic",
        Manual = "manual",
        /// From another tool's JUnit file.
        Uploaded = "uploaded",
    }
}

stored_words! {
    /// What a group of failures is put down to.
    Cause {
        ProductBug = "product_bug",
        TestFault = "test_fault",
        Environment = "environment",
    }
}

impl Cause {
    pub fn label(self) -> String {
        self.as_str().replace('_', " ")
    }
}

stored_words! {
    FindingState {
        Open = "open",
        /// Open, but someone has given a reason to let it be.
        Muted = "muted",
        Closed = "closed",
    }
}

stored_words! {
    /// What a run or a person did to a finding, the greatest news first.
    FindingChange {
        Opened = "opened",
        Reopened = "reopened",
        /// It was open already.
        Seen = "seen",
        Closed = "closed",
        Muted = "muted",
        Unmuted = "unmuted",
    }
}

stored_words! {
    /// What a person made of a capture.
    Review {
        Accepted = "accepted",
        Rejected = "rejected",
    }
}

stored_words! {
    /// What made a version.
    Action {
        Created = "created",
        Edited = "edited",
        Uploaded = "uploaded",
        Imported = "imported",
        /// An import changed a file that was there.
        Reimported = "reimported",
        Converted = "converted",
        Duplicated = "duplicated",
        Restored = "restored",
        Moved = "moved",
        Deleted = "deleted",
        /// First seen in the folder.
        Found = "found",
        /// Changed by a text editor, git or anything else that is not this server.
        Disk = "edited on disk",
    }
}

//! Enums that are stored, sent and shown as the same lower-case word.

use diesel::deserialize::{self, FromSql, FromSqlRow};
use diesel::expression::AsExpression;
use diesel::pg::{Pg, PgValue};
use diesel::serialize::{self, Output, ToSql};
use diesel::sql_types::Text;

macro_rules! words {
    ($(#[$about:meta])* $name:ident { $($(#[$meaning:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$about])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, AsExpression, FromSqlRow)]
        #[derive(serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
        #[diesel(sql_type = Text)]
        pub enum $name {
            $($(#[$meaning])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(word: &str) -> Result<Self, String> {
                match word {
                    $($word => Ok(Self::$variant),)+
                    _ => Err(format!("`{word}` is not one of {}", [$($word),+].join(", "))),
                }
            }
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

words! {
    /// Each role may do all that the ones before it may.
    Role {
        Viewer = "viewer",
        Editor = "editor",
        Admin = "admin",
    }
}

words! {
    /// Where a mail to one recipient stands.
    MailState {
        Waiting = "waiting",
        Sent = "sent",
        Failed = "failed",
        /// The run gave no occasion for it.
        Unneeded = "unneeded",
    }
}

words! {
    /// Where a run or a job stands.
    Status {
        Queued = "queued",
        Running = "running",
        Done = "done",
    }
}

words! {
    /// Where a run's results come from.
    RunKind {
        Automatic = "automatic",
        Manual = "manual",
        /// From another tool's JUnit file.
        Uploaded = "uploaded",
    }
}

words! {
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

words! {
    /// What made a version.
    Action {
        Created = "created",
        Edited = "edited",
        Uploaded = "uploaded",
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

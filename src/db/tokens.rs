//! Logins and password links: tokens that stand for a user until they expire. Only their hashes are stored.

macro_rules! tokens {
    ($table:ident) => {
        pub mod $table {
            use chrono::{DateTime, Utc};
            use diesel::dsl::now;
            use diesel::prelude::*;

            use crate::db::Conn;
            use crate::db::schema::users;
            use crate::db::schema::$table::{expires_at, table, token_hash, user_id};
            use crate::db::users::User;

            pub fn insert(conn: &mut Conn, user: &User, hash: &[u8], until: DateTime<Utc>) -> QueryResult<()> {
                diesel::delete(table.filter(expires_at.lt(now))).execute(conn)?;
                let token = (token_hash.eq(hash), user_id.eq(user.id), expires_at.eq(until));
                diesel::insert_into(table).values(token).execute(conn).map(drop)
            }

            pub fn user(conn: &mut Conn, hash: &[u8]) -> QueryResult<Option<User>> {
                let user = table.find(hash).filter(expires_at.gt(now)).inner_join(users::table);
                user.filter(users::disabled.eq(false)).select(User::as_select()).first(conn).optional()
            }

            pub fn delete(conn: &mut Conn, hash: &[u8]) -> QueryResult<()> {
                diesel::delete(table.find(hash)).execute(conn).map(drop)
            }

            pub fn delete_all(conn: &mut Conn, user: &User) -> QueryResult<()> {
                diesel::delete(table.filter(user_id.eq(user.id))).execute(conn).map(drop)
            }
        }
    };
}

tokens!(logins);
tokens!(password_links);

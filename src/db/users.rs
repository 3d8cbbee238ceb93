//! Accounts. An empty password hash means that the user has no password.

use chrono::{DateTime, Utc};
use diesel::dsl::{exists, now};
use diesel::prelude::*;
use diesel::sql_types::Text;

use super::schema::users;
use super::{Conn, Role};

#[derive(Debug, Clone, Queryable, Selectable)]
pub struct User {
    pub id: i32,
    pub name: String,
    pub email: String,
    pub role: Role,
    pub disabled: bool,
}

/// A user, as the account pages show them.
#[derive(Debug, Queryable, Selectable, serde::Serialize, utoipa::ToSchema)]
#[diesel(table_name = users)]
pub struct Account {
    pub id: i32,
    pub name: String,
    pub email: String,
    pub role: Role,
    pub disabled: bool,
    /// False for someone who is only invited, or signs in at a proxy.
    #[diesel(select_expression = users::password_hash.ne(""), select_expression_type = diesel::dsl::NotEq<users::password_hash, &'static str>)]
    pub has_password: bool,
    pub signed_in_at: Option<DateTime<Utc>>,
}

define_sql_function!(fn lower(text: Text) -> Text);

/// Names that differ only in letter case are the same.
pub fn key_of(name: &str) -> String {
    super::storable(&name.trim().to_lowercase())
}

/// Makes changes that depend on other accounts take turns, until the transaction ends.
pub fn take_turn(conn: &mut Conn) -> QueryResult<()> {
    diesel::sql_query("SELECT pg_advisory_xact_lock(hashtext('casebook accounts'))").execute(conn).map(drop)
}

/// Gives `None` when the name is taken, in any letter case.
pub fn insert(conn: &mut Conn, name: &str, email: &str, role: Role, password_hash: &str) -> QueryResult<Option<User>> {
    diesel::insert_into(users::table)
        .values((
            users::name.eq(name),
            users::name_key.eq(key_of(name)),
            users::email.eq(email),
            users::role.eq(role),
            users::password_hash.eq(password_hash),
        ))
        .on_conflict_do_nothing()
        .returning(User::as_returning())
        .get_result(conn)
        .optional()
}

pub fn by_id(conn: &mut Conn, id: i32) -> QueryResult<User> {
    users::table.find(id).select(User::as_select()).first(conn)
}

/// Nobody else changes the user until the transaction ends.
pub fn hold(conn: &mut Conn, id: i32) -> QueryResult<Option<User>> {
    users::table.find(id).select(User::as_select()).for_no_key_update().first(conn).optional()
}

/// As [`hold`], giving the password's hash.
pub fn hold_password(conn: &mut Conn, user: &User) -> QueryResult<String> {
    users::table.find(user.id).select(users::password_hash).for_no_key_update().first(conn)
}

/// The user and their password's hash.
pub fn by_name(conn: &mut Conn, name: &str) -> QueryResult<Option<(User, String)>> {
    let user = users::table.filter(users::name_key.eq(key_of(name)));
    user.select((User::as_select(), users::password_hash)).first(conn).optional()
}

pub fn signed_in_since(conn: &mut Conn, name: &str, since: DateTime<Utc>) -> QueryResult<Option<User>> {
    let user = users::table.filter(users::name_key.eq(key_of(name))).filter(users::signed_in_at.gt(since));
    user.select(User::as_select()).first(conn).optional()
}

/// The enabled users of this name or address who have a password to forget, and an address to mail.
pub fn who_may_reset(conn: &mut Conn, who: &str) -> QueryResult<Vec<User>> {
    users::table
        .filter(users::name_key.eq(key_of(who)).or(lower(users::email).eq(lower(super::storable(who.trim())))))
        .filter(users::disabled.eq(false).and(users::email.ne("")).and(users::password_hash.ne("")))
        .select(User::as_select())
        .load(conn)
}

pub fn accounts(conn: &mut Conn) -> QueryResult<Vec<Account>> {
    users::table.select(Account::as_select()).order((users::disabled, users::name_key)).load(conn)
}

pub fn account(conn: &mut Conn, id: i32) -> QueryResult<Option<Account>> {
    users::table.find(id).select(Account::as_select()).first(conn).optional()
}

/// One who is disabled, or invited and yet to come, does not count.
pub fn any_admin(conn: &mut Conn) -> QueryResult<bool> {
    let admins = users::table.filter(users::role.eq(Role::Admin).and(users::disabled.eq(false)));
    diesel::select(exists(admins.filter(users::password_hash.ne("").or(users::signed_in_at.is_not_null()))))
        .get_result(conn)
}

pub fn set_standing(conn: &mut Conn, user: &User, role: Role, disabled: bool) -> QueryResult<()> {
    let standing = (users::role.eq(role), users::disabled.eq(disabled));
    diesel::update(users::table.find(user.id)).set(standing).execute(conn).map(drop)
}

pub fn set_email(conn: &mut Conn, user: &User, email: &str) -> QueryResult<()> {
    diesel::update(users::table.find(user.id)).set(users::email.eq(email)).execute(conn).map(drop)
}

pub fn set_password(conn: &mut Conn, user: &User, hash: &str) -> QueryResult<()> {
    diesel::update(users::table.find(user.id)).set(users::password_hash.eq(hash)).execute(conn).map(drop)
}

pub fn note_sign_in(conn: &mut Conn, user: &User) -> QueryResult<()> {
    diesel::update(users::table.find(user.id)).set(users::signed_in_at.eq(now)).execute(conn).map(drop)
}

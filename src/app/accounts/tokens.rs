//! Passwords and tokens, which are stored only as hashes.

use std::sync::LazyLock;

use anyhow::anyhow;
use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use parking_lot::Mutex;

use crate::app::{AppError, Result};

pub const SHORTEST_PASSWORD: usize = 8;
const LONGEST_PASSWORD: usize = 500;

/// Each hash takes 19 MiB, so they take turns.
static HASHING: Mutex<()> = Mutex::new(());

pub fn hash_password(password: &str) -> Result<String> {
    if !(SHORTEST_PASSWORD..=LONGEST_PASSWORD).contains(&password.chars().count()) {
        return Err(AppError::BadInput(format!(
            "A password has at least {SHORTEST_PASSWORD} characters, and at most {LONGEST_PASSWORD}."
        )));
    }
    let _turn = HASHING.lock();
    Ok(Argon2::default()
        .hash_password(password.as_bytes())
        .map_err(|error| anyhow!("cannot hash a password: {error}"))?
        .to_string())
}

/// An empty hash fits nothing, but takes as long, so that timing does not tell who has an account.
pub fn password_fits(password: &str, hash: &str) -> bool {
    static DECOY: LazyLock<String> = LazyLock::new(|| hash_password(&new_token()).unwrap_or_default());
    PasswordHash::new(if hash.is_empty() { &DECOY } else { hash }).is_ok_and(|hash| {
        let _turn = HASHING.lock();
        Argon2::default().verify_password(password.as_bytes(), &hash).is_ok()
    })
}

pub fn new_token() -> String {
    hex::encode(rand::random::<[u8; 24]>())
}

/// Tokens are long and random, so a fast hash protects them. Its comparison takes constant time.
pub fn hash_token(token: &str) -> blake3::Hash {
    blake3::hash(token.as_bytes())
}

//! Encrypts what must be stored and later used, with a key that is in the data folder and not in the database.

use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, anyhow};
use base64::prelude::{BASE64_STANDARD, Engine};
use chacha20poly1305::XChaCha20Poly1305;
use chacha20poly1305::aead::{Aead, KeyInit};

use super::{AppError, Result};

const NONCE_BYTES: usize = 24;

pub struct Vault {
    cipher: XChaCha20Poly1305,
    naming_key: [u8; 32],
}

impl Vault {
    /// Reads the key, or makes one that only this user can read.
    pub fn with_key_at(file: &Path) -> anyhow::Result<Self> {
        let key = match std::fs::read(file) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let (key, folder) = (rand::random::<[u8; 32]>(), file.parent().unwrap_or(file));
                let mut draft = tempfile::NamedTempFile::new_in(folder)?;
                draft.write_all(&key)?;
                draft.as_file().sync_all()?;
                draft.persist_noclobber(file)?;
                std::fs::File::open(folder)?.sync_all()?;
                key.to_vec()
            }
            read => read.with_context(|| format!("cannot read {}", file.display()))?,
        };
        let damaged = |_| anyhow!("the key {} is damaged\n  fix: put back its copy from a backup", file.display());
        let cipher = XChaCha20Poly1305::new_from_slice(&key).map_err(damaged)?;
        Ok(Self { cipher, naming_key: blake3::derive_key("casebook secret names", &key) })
    }

    /// A name that is always the same for this text, and tells nothing about it.
    pub fn name_for(&self, text: &str) -> String {
        blake3::keyed_hash(&self.naming_key, text.as_bytes()).to_hex()[..16].to_uppercase()
    }

    pub fn seal(&self, text: &str) -> String {
        let nonce = rand::random::<[u8; NONCE_BYTES]>();
        let sealed = self.cipher.encrypt(&nonce.into(), text.as_bytes()).expect("only 256 GiB is too long to encrypt");
        BASE64_STANDARD.encode([&nonce, sealed.as_slice()].concat())
    }

    pub fn open(&self, sealed: &str) -> Result<String> {
        let opened = BASE64_STANDARD.decode(sealed).ok().and_then(|bytes| {
            let (nonce, sealed) = bytes.split_first_chunk::<NONCE_BYTES>()?;
            String::from_utf8(self.cipher.decrypt(&(*nonce).into(), sealed).ok()?).ok()
        });
        let advice = "It was stored with another data folder's key. Put that key back, or enter the secret again.";
        opened.ok_or_else(|| AppError::Conflict(format!("A stored secret cannot be read. {advice}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_key_opens_what_was_sealed() {
        let folder = tempfile::tempdir().unwrap();
        let vault = |name: &str| Vault::with_key_at(&folder.path().join(name)).unwrap();
        let sealed = vault("a").seal("hunter2");
        assert_ne!(sealed, vault("a").seal("hunter2"));
        assert_eq!(vault("a").open(&sealed).unwrap(), "hunter2");
        assert!(vault("b").open(&sealed).is_err());
    }
}

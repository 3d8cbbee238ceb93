//! The stylesheet and scripts, from inside the binary.

use std::sync::LazyLock;

use actix_web::{HttpResponse, web};
use rust_embed::Embed;

use super::reply::{FOREVER, Reply};
use crate::app::AppError;

#[derive(Embed)]
#[folder = "static"]
struct Assets;

/// Changes with any asset. It is part of their paths, so browsers may keep them for ever.
pub static EDITION: LazyLock<String> = LazyLock::new(|| {
    let hashes: Vec<u8> =
        Assets::iter().filter_map(|name| Assets::get(&name)).flat_map(|file| file.metadata.sha256_hash()).collect();
    blake3::hash(&hashes).to_hex()[..10].to_owned()
});

pub async fn asset(path: web::Path<(String, String)>) -> Reply {
    let file = Assets::get(&path.1).ok_or_else(|| AppError::NotFound("There is no such file.".to_owned()))?;
    Ok(HttpResponse::Ok().content_type(file.metadata.mimetype()).insert_header(FOREVER).body(file.data))
}

//! Tokens, of which only a hash is kept.

use serde::Serialize;
use utoipa::ToSchema;

use super::sql::{Row, Sql, sql};
use super::{Error, Stamp, Store, Window, to_json, to_word};
use crate::server::auth::Grant;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Token {
    pub id: String,
    #[serde(flatten)]
    pub grant: Grant,
    #[schema(format = DateTime)]
    pub created_at: String,
    pub created_by: String,
}

const TOKENS: &str =
    "SELECT id, name, role, stacks, expires_at, created_at, created_by FROM tokens WHERE revoked_at IS NULL";

fn token(row: &Row) -> Result<Token, Error> {
    let (name, role) = (row.get("name")?, row.word("role")?);
    let grant = Grant { name, role, stacks: row.json("stacks")?, expires_at: row.word("expires_at")? };
    Ok(Token { id: row.get("id")?, grant, created_at: row.get("created_at")?, created_by: row.get("created_by")? })
}

/// A revoked token is in no list, so its events say all that it allowed.
fn about(token: &Token, stamp: &Stamp) -> Stamp {
    let Grant { name, role, stacks, expires_at } = &token.grant;
    let scope = stacks.as_ref().map_or("all stacks".into(), |stacks| stacks.join(" "));
    let end = expires_at.map_or("no expiry".into(), |end| format!("until {end}"));
    Stamp { message: Some(format!("{name} ({role} of {scope}, {end}, id {})", token.id)), ..stamp.clone() }
}

impl Store {
    pub async fn token_by_hash(&self, hash: &str) -> Result<Option<Token>, Error> {
        self.readers.fetch(sql!(TOKENS).and("hash = ?", Some(hash))).first(token).await
    }

    pub async fn token(&self, id: &str) -> Result<Option<Token>, Error> {
        self.readers.fetch(sql!(TOKENS).and("id = ?", Some(id))).first(token).await
    }

    pub async fn tokens(&self, window: &Window<String>) -> Result<Vec<Token>, Error> {
        let query =
            sql!(TOKENS).and("id > ?", window.after.as_ref()).then("ORDER BY id LIMIT ?", vec![window.limit.into()]);
        self.readers.fetch(query).all(token).await
    }

    /// False if the id is taken.
    pub async fn add_token(&self, token: &Token, hash: &str, stamp: &Stamp) -> Result<bool, Error> {
        let Grant { name, role, stacks, expires_at } = &token.grant;
        let insert = sql!(
            "INSERT INTO tokens (id, hash, name, role, stacks, expires_at, created_at, created_by)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING",
            &token.id,
            hash,
            name,
            to_word(role)?,
            stacks.as_ref().map(to_json).transpose()?,
            expires_at.as_ref().map(to_word).transpose()?,
            &token.created_at,
            &token.created_by,
        );
        self.change_token(insert, "token.create", &about(token, stamp)).await
    }

    /// False if it was revoked already.
    pub async fn revoke_token(&self, token: &Token, stamp: &Stamp) -> Result<bool, Error> {
        let update = sql!("UPDATE tokens SET revoked_at = ? WHERE id = ? AND revoked_at IS NULL", &stamp.at, &token.id);
        self.change_token(update, "token.revoke", &about(token, stamp)).await
    }

    async fn change_token(&self, change: Sql, action: &str, stamp: &Stamp) -> Result<bool, Error> {
        let mut transaction = self.writers.begin().await?;
        if transaction.run(change).await? == 0 {
            return Ok(false);
        }
        transaction.run(stamp.event(action, None, None, None)).await?;
        transaction.commit().await.map(|()| true)
    }
}

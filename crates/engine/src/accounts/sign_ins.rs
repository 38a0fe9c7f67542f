//! Where each person is signed in: the tokens that staff carry.

use reach_core::{Period, Permission, SpanId, Staff, Timestamp, Username};
use secrecy::SecretString;
use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::staff::require_account;
use super::{Accounts, Device, digest, mint, require};
use crate::events::Topic;
use crate::store::{Json, Tx, sql};
use crate::{Error, Result};

const TOKEN_PREFIX: &str = "ars_";
const LASTS: Period = Period::days(30);
const NEVER: Timestamp = Timestamp::from_millis(i64::MAX);

#[derive(Debug, Serialize, ToSchema)]
pub struct SignIn {
    pub id: String,
    pub device: Device,
    pub created_at: Timestamp,
    /// Absent for the console that runs the engine.
    pub expires_at: Option<Timestamp>,
    /// Whether the caller is using it.
    pub current: bool,
}

impl Accounts {
    /// The newest first. `by` is absent on the command line, and `token` is theirs.
    pub async fn sign_ins(&self, by: Option<&Staff>, token: &str, of: &Username) -> Result<Vec<SignIn>> {
        require_self_or_admin(by, of)?;
        require_account(&self.base.store, of).await?;
        let query = sql("SELECT id, device, created_at, expires_at, token_hash FROM sign_ins
                         WHERE username = $1 AND expires_at > $2 ORDER BY created_at DESC, id");
        let rows = query.bind(of).bind(self.base.clock.now()).all(&self.base.store).await?;
        let own = digest(token);
        let sign_in = |(id, Json(device), created_at, expires_at, hash): (_, _, _, _, String)| SignIn {
            id,
            device,
            created_at,
            expires_at: Some(expires_at).filter(|time| *time != NEVER),
            current: hash == own,
        };
        Ok(rows.into_iter().map(sign_in).collect())
    }

    /// Ends the sign-in with that id, or without one all of the person's.
    pub async fn end_sign_ins(&self, by: Option<&Staff>, of: &Username, id: Option<&str>) -> Result<u64> {
        require_self_or_admin(by, of)?;
        let mut tx = self.base.store.begin().await?;
        let delete = sql("DELETE FROM sign_ins WHERE username = $1 AND id = COALESCE($2, id)");
        let ended = delete.bind(of).bind(id).run(&mut tx).await?;
        require_account(&mut tx, of).await?;
        if ended == 0 && id.is_some() {
            return Err(Error::not_found(format_args!("such sign-in of {of}")));
        }
        self.announce(&mut tx, by.map(|staff| &staff.username), "staff.sign_out", of, json!({ "id": id })).await?;
        tx.commit().await?;
        Ok(ended)
    }

    pub async fn sign_out(&self, staff: &Staff, token: &str) -> Result<()> {
        let mut tx = self.base.store.begin().await?;
        sql("DELETE FROM sign_ins WHERE token_hash = $1").bind(digest(token)).run(&mut tx).await?;
        self.base.events.publish(&mut tx, Topic::Staff, staff.username.as_str(), Value::Null).await?;
        tx.commit().await
    }

    pub(super) async fn admit(&self, tx: &mut Tx, username: &Username, device: &Device) -> Result<SecretString> {
        self.issue_token(tx, username, device, self.base.clock.now() + LASTS).await
    }

    /// For a token that never leaves this process. It does not expire, and replaces the last of its kind.
    pub(super) async fn admit_for_good(&self, tx: &mut Tx, username: &Username) -> Result<SecretString> {
        sql("DELETE FROM sign_ins WHERE username = $1 AND expires_at = $2").bind(username).bind(NEVER).run(tx).await?;
        self.issue_token(tx, username, &Device::default(), NEVER).await
    }

    async fn issue_token(&self, tx: &mut Tx, to: &Username, device: &Device, until: Timestamp) -> Result<SecretString> {
        let now = self.base.clock.now();
        sql("DELETE FROM sign_ins WHERE expires_at <= $1").bind(now).run(tx).await?;
        let (token, token_hash) = mint(TOKEN_PREFIX);
        sql("INSERT INTO sign_ins (token_hash, id, username, device, created_at, expires_at)
             VALUES ($1, $2, $3, $4, $5, $6)")
        .bind(token_hash)
        .bind(SpanId::random())
        .bind(to)
        .bind(Json(device))
        .bind(now)
        .bind(until)
        .run(tx)
        .await?;
        Ok(token)
    }

    pub(super) async fn signed_in(&self, token: &str) -> Result<Option<Staff>> {
        let found = sql("SELECT username, roles FROM sign_ins JOIN staff USING (username)
                         WHERE token_hash = $1 AND expires_at > $2 AND disabled = 0")
        .bind(digest(token))
        .bind(self.base.clock.now())
        .optional(&self.base.store)
        .await?;
        Ok(found.map(|(username, Json(roles))| Staff { username, roles }))
    }
}

fn require_self_or_admin(by: Option<&Staff>, of: &Username) -> Result<()> {
    by.filter(|staff| staff.username != *of).map_or(Ok(()), |other| require(other, Permission::Administer))
}

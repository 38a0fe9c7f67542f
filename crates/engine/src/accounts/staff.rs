//! Staff accounts.

use std::collections::BTreeSet;

use reach_core::traces::AuditEntry;
use reach_core::{Role, Staff, Timestamp, Username};
use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strum::IntoEnumIterator;
use utoipa::ToSchema;

use super::{Accounts, Device, require_admin};
use crate::events::Topic;
use crate::store::{Db, Json, Tx, sql};
use crate::{Error, Refusal, Result};

pub(super) const OWNER: &str = "owner";

#[derive(Debug, Serialize, ToSchema)]
pub struct Account {
    pub username: Username,
    pub roles: BTreeSet<Role>,
    pub disabled: bool,
    /// False until their first invite is accepted.
    pub joined: bool,
    /// Present while an invite waits to be accepted, and after it has expired.
    pub invite_expires_at: Option<Timestamp>,
    pub created_at: Timestamp,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewAccount {
    pub username: Username,
    pub roles: BTreeSet<Role>,
    #[schema(value_type = String)]
    pub password: SecretString,
}

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AccountChange {
    pub roles: Option<BTreeSet<Role>>,
    pub disabled: Option<bool>,
    #[schema(value_type = Option<String>)]
    pub password: Option<SecretString>,
}

impl Accounts {
    /// Everyone who has joined and is not disabled, by name.
    pub async fn active_staff(&self, db: impl Db) -> Result<Vec<Staff>> {
        let active = accounts(db).await?.into_iter().filter(|account| account.joined && !account.disabled);
        Ok(active.map(|Account { username, roles, .. }| Staff { username, roles }).collect())
    }

    pub async fn list(&self) -> Result<Vec<Account>> {
        accounts(&self.base.store).await
    }

    pub async fn add(&self, admin: Option<&Staff>, account: NewAccount) -> Result<()> {
        let by = require_admin(admin)?;
        let NewAccount { username, roles, password } = account;
        let password_hash = self.hash(password).await?;
        let mut tx = self.base.store.begin().await?;
        self.create(&mut tx, &username, &roles, Some(password_hash)).await?;
        self.announce(&mut tx, by, "staff.add", &username, json!({ "roles": roles })).await?;
        tx.commit().await
    }

    pub async fn change(&self, admin: Option<&Staff>, username: &Username, change: AccountChange) -> Result<()> {
        let by = require_admin(admin)?;
        change.roles.as_ref().map_or(Ok(()), check_roles)?;
        let drops_admin = change.roles.as_ref().is_some_and(|roles| !roles.contains(&Role::Admin));
        if by == Some(username) && (drops_admin || change.disabled == Some(true)) {
            return Err(own_account());
        }
        let password_hash = match change.password {
            Some(password) => Some(self.hash(password).await?),
            None => None,
        };
        let mut tx = self.base.store.begin().await?;
        let changed = sql("UPDATE staff SET roles = COALESCE($2, roles), disabled = COALESCE($3, disabled),
                           password_hash = COALESCE($4, password_hash), joined = COALESCE($5, joined)
                           WHERE username = $1")
        .bind(username)
        .bind(change.roles.as_ref().map(Json))
        .bind(change.disabled)
        .bind(&password_hash)
        .bind(password_hash.is_some().then_some(true))
        .run(&mut tx)
        .await?;
        if changed == 0 {
            return Err(Error::not_found(format_args!("account called {username}")));
        }
        if password_hash.is_some() || change.disabled == Some(true) {
            shut_out(&mut tx, username).await?;
        }
        let detail = json!({ "roles": change.roles, "disabled": change.disabled, "password": password_hash.is_some() });
        self.announce(&mut tx, by, "staff.change", username, detail).await?;
        tx.commit().await
    }

    /// Signs in whoever opened the workspace on its own machine. They start with every role, and need no password.
    pub async fn sign_in_owner(&self) -> Result<SecretString> {
        let mut tx = self.enable_owner().await?;
        let token = self.admit_for_good(&mut tx, &OWNER.into()).await?;
        tx.commit().await?;
        Ok(token)
    }

    /// The same for a token that is printed, and so must expire.
    pub async fn sign_in_owner_by_link(&self) -> Result<SecretString> {
        let mut tx = self.enable_owner().await?;
        let token = self.admit(&mut tx, &OWNER.into(), &Device::default()).await?;
        tx.commit().await?;
        Ok(token)
    }

    async fn enable_owner(&self) -> Result<Tx> {
        let owner = Username::from(OWNER);
        let mut tx = self.base.store.begin().await?;
        if self.insert(&mut tx, &owner, &Role::iter().collect(), None).await? {
            self.announce(&mut tx, None, "staff.add", &owner, Value::Null).await?;
        }
        sql("UPDATE staff SET disabled = 0, joined = 1 WHERE username = $1").bind(&owner).run(&mut tx).await?;
        Ok(tx)
    }

    pub(super) async fn create(
        &self,
        tx: &mut Tx,
        name: &Username,
        roles: &BTreeSet<Role>,
        password_hash: Option<String>,
    ) -> Result<()> {
        check_name(name.as_str())?;
        check_roles(roles)?;
        if !self.insert(tx, name, roles, password_hash).await? {
            return Err(Error::conflict("name_taken", format!("there is already an account called {name}")));
        }
        Ok(())
    }

    async fn insert(&self, tx: &mut Tx, name: &Username, roles: &BTreeSet<Role>, hash: Option<String>) -> Result<bool> {
        let inserted = sql("INSERT INTO staff (username, folded_name, roles, joined, password_hash, created_at)
                            VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING")
        .bind(name)
        .bind(name.as_str().to_lowercase())
        .bind(Json(roles))
        .bind(hash.is_some())
        .bind(hash)
        .bind(self.base.clock.now())
        .run(tx)
        .await?;
        Ok(inserted == 1)
    }

    pub(super) async fn announce(
        &self,
        tx: &mut Tx,
        by: Option<&Username>,
        action: &str,
        of: &Username,
        detail: Value,
    ) -> Result<()> {
        self.base.traces.audit(tx, AuditEntry { staff: by.cloned(), detail, ..AuditEntry::by(of, action, of) }).await?;
        self.base.events.publish(tx, Topic::Staff, of.as_str(), Value::Null).await
    }
}

/// Refuses a name that has no account.
pub(super) async fn is_disabled(db: impl Db, username: &Username) -> Result<bool> {
    let disabled = sql("SELECT disabled FROM staff WHERE username = $1").bind(username).optional(db).await?;
    disabled.ok_or_else(|| Error::not_found(format_args!("account called {username}")))
}

pub(super) async fn require_account(db: impl Db, username: &Username) -> Result<()> {
    is_disabled(db, username).await.map(drop)
}

/// Voids every token and invite of the account.
pub(super) async fn shut_out(tx: &mut Tx, username: &Username) -> Result<()> {
    sql("DELETE FROM sign_ins WHERE username = $1").bind(username).run(tx).await?;
    sql("DELETE FROM invites WHERE username = $1").bind(username).run(tx).await.map(drop)
}

pub(super) fn own_account() -> Error {
    Error::conflict("own_account", "you cannot lock yourself out; ask another admin")
}

async fn accounts(db: impl Db) -> Result<Vec<Account>> {
    let query = sql("SELECT username, roles, disabled, joined, expires_at, created_at
                     FROM staff LEFT JOIN invites USING (username)");
    let account = |(username, Json(roles), disabled, joined, invite_expires_at, created_at)| Account {
        username,
        roles,
        disabled,
        joined,
        invite_expires_at,
        created_at,
    };
    let mut accounts: Vec<Account> = query.all(db).await?.into_iter().map(account).collect();
    // Here, because the two databases collate differently.
    accounts.sort_by(|a, b| a.username.cmp(&b.username));
    Ok(accounts)
}

fn check_name(name: &str) -> Result<()> {
    let allowed = |letter: char| letter.is_alphanumeric() || "._-@".contains(letter);
    if name.eq_ignore_ascii_case(OWNER) {
        Err(Error::conflict(
            "name_taken",
            "the name `owner` is kept for whoever opens the workspace on its own machine",
        ))
    } else if name.chars().count() <= 64 && name.chars().all(allowed) && name.starts_with(char::is_alphanumeric) {
        Ok(())
    } else {
        let message = "a username has 1 to 64 letters, digits or . _ - @, and starts with a letter or a digit";
        Err(Error::refused(Refusal::Invalid, "bad_username", message))
    }
}

fn check_roles(roles: &BTreeSet<Role>) -> Result<()> {
    if roles.is_empty() {
        return Err(Error::refused(Refusal::Invalid, "no_role", "an account needs at least one role"));
    }
    Ok(())
}

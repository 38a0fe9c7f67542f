//! Staff accounts, and how people and agents come in.

mod invites;
mod keys;
mod sign_ins;

use axum::Json;
use axum::extract::State;
use http::StatusCode;
use reach_core::{Listing, Permission, Staff, Timestamp, Username};
use reach_engine::accounts::{Account, AccountChange, NewAccount};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{App, At, Body, Path, Person};
use super::{ApiError, ApiResult, Routes};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(me))
        .routes(routes!(list_staff, add_staff))
        .routes(routes!(change_staff))
        .merge(sign_ins::routes())
        .merge(invites::routes())
        .merge(keys::routes())
}

#[derive(Serialize, ToSchema)]
struct Me {
    #[serde(flatten)]
    staff: Staff,
    permissions: Vec<Permission>,
    workspace: String,
    timezone: &'static str,
    /// The engine's time.
    now: Timestamp,
    version: &'static str,
    /// Whether the workspace is the demo shop.
    demo: bool,
}

/// Who is signed in, what they may do, and where.
#[utoipa::path(get, path = "/v1/me", tag = "accounts", responses((status = 200, body = Me)))]
async fn me(State(engine): App, venue: At, Person(staff): Person) -> Json<Me> {
    let config = engine.base.config();
    Json(Me {
        permissions: staff.permissions(),
        staff,
        workspace: config.name.clone(),
        timezone: config.timezone.name(),
        now: engine.base.clock.now(),
        version: env!("CARGO_PKG_VERSION"),
        demo: venue.shop.is_some(),
    })
}

/// Every account, by name.
#[utoipa::path(get, path = "/v1/staff", tag = "accounts", responses((status = 200, body = Listing<Account>)))]
async fn list_staff(State(engine): App, _: Person) -> ApiResult<Listing<Account>> {
    Ok(Json(engine.accounts.list().await?.into()))
}

/// Adds an account.
#[utoipa::path(post, path = "/v1/staff", tag = "accounts", request_body = NewAccount, responses((status = 204)))]
async fn add_staff(
    State(engine): App,
    Person(admin): Person,
    Body(new): Body<NewAccount>,
) -> Result<StatusCode, ApiError> {
    engine.accounts.add(Some(&admin), new).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Changes an account's roles or password, or disables it. The last two sign it out everywhere.
#[utoipa::path(
    patch, path = "/v1/staff/{username}", tag = "accounts", params(("username" = String, Path)),
    request_body = AccountChange, responses((status = 204))
)]
async fn change_staff(
    State(engine): App,
    Person(admin): Person,
    Path(username): Path<Username>,
    Body(change): Body<AccountChange>,
) -> Result<StatusCode, ApiError> {
    engine.accounts.change(Some(&admin), &username, change).await?;
    Ok(StatusCode::NO_CONTENT)
}

//! Invites, with which people choose their own passwords.

use std::collections::BTreeSet;

use axum::Json;
use axum::extract::State;
use reach_core::{Role, Staff, Timestamp, Username};
use reach_engine::accounts::Invite;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::sign_ins::Token;
use crate::api::extract::{App, At, Body, Form, Path, Person, Visitor};
use crate::api::{ApiResult, Routes};
use crate::team::Hosting;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(invite_staff))
        .routes(routes!(reset_staff))
        .routes(routes!(read_invite))
        .routes(routes!(accept_invite))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewInvite {
    username: Username,
    roles: BTreeSet<Role>,
}

/// The only time that an invite is shown.
#[derive(Serialize, ToSchema)]
struct InviteLink {
    link: String,
    expires_at: Timestamp,
}

impl InviteLink {
    async fn to(hosting: &Hosting, invite: Invite) -> Json<Self> {
        Json(Self { link: hosting.entrance().await.invite_link(&invite), expires_at: invite.expires_at })
    }
}

/// Adds an account, and gives the link with which its person chooses a password.
#[utoipa::path(
    post, path = "/v1/invites", tag = "accounts", request_body = NewInvite, responses((status = 200, body = InviteLink))
)]
async fn invite_staff(
    State(engine): App,
    venue: At,
    Person(admin): Person,
    Body(new): Body<NewInvite>,
) -> ApiResult<InviteLink> {
    Ok(InviteLink::to(&venue.hosting, engine.accounts.invite(Some(&admin), &new.username, &new.roles).await?).await)
}

/// Voids an account's password, sign-ins and earlier invite, and gives a new invite.
#[utoipa::path(
    post, path = "/v1/staff/{username}/reset", tag = "accounts", params(("username" = String, Path)),
    responses((status = 200, body = InviteLink))
)]
async fn reset_staff(
    State(engine): App,
    venue: At,
    Person(admin): Person,
    Path(username): Path<Username>,
) -> ApiResult<InviteLink> {
    Ok(InviteLink::to(&venue.hosting, engine.accounts.reset(Some(&admin), &username).await?).await)
}

#[derive(Deserialize, ToSchema)]
struct InviteSecret {
    /// The `invite` of the link's fragment.
    #[schema(value_type = String)]
    invite: SecretString,
}

#[derive(Serialize, ToSchema)]
struct Invitee {
    #[serde(flatten)]
    staff: Staff,
    workspace: String,
}

/// Whom an invite is for. It is not used up.
#[utoipa::path(
    post, path = "/v1/invites/read", tag = "accounts", security(), request_body = InviteSecret,
    responses((status = 200, body = Invitee))
)]
async fn read_invite(State(engine): App, Form(secret): Form<InviteSecret>) -> ApiResult<Invitee> {
    let staff = engine.accounts.invitee(secret.invite.expose_secret()).await?;
    Ok(Json(Invitee { staff, workspace: engine.base.config().name.clone() }))
}

#[derive(Deserialize, ToSchema)]
struct Acceptance {
    #[schema(value_type = String)]
    invite: SecretString,
    #[schema(value_type = String)]
    password: SecretString,
}

/// Sets the invited account's password and signs it in. It works once.
#[utoipa::path(
    post, path = "/v1/invites/accept", tag = "accounts", security(), request_body = Acceptance,
    responses((status = 200, body = Token))
)]
async fn accept_invite(
    State(engine): App,
    Visitor(device): Visitor,
    Form(Acceptance { invite, password }): Form<Acceptance>,
) -> ApiResult<Token> {
    Ok(Json(engine.accounts.accept_invite(invite.expose_secret(), password, &device).await?.into()))
}

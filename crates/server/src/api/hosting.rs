//! Opening the engine to a team.

use axum::Json;
use reach_core::Permission;
use reach_engine::{Error, Refusal};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{At, Body, Person};
use super::{ApiResult, Routes};
use crate::team::HostingState;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_hosting, switch_hosting))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct HostingSwitch {
    /// The host and port by which the team reaches this machine. Without it, the team's port closes.
    address: Option<String>,
}

/// Whether and where a team reaches the engine, and the certificate to trust there.
#[utoipa::path(get, path = "/v1/hosting", tag = "accounts", responses((status = 200, body = HostingState)))]
async fn get_hosting(venue: At, _: Person) -> ApiResult<HostingState> {
    Ok(Json(venue.hosting.state().await?))
}

/// Opens or closes the team's port, now and for later starts.
#[utoipa::path(
    put, path = "/v1/hosting", tag = "accounts", request_body = HostingSwitch,
    responses((status = 200, body = HostingState))
)]
async fn switch_hosting(venue: At, person: Person, Body(switch): Body<HostingSwitch>) -> ApiResult<HostingState> {
    let admin = person.with(Permission::Administer)?;
    let address = switch.address.map(|typed| typed.parse()).transpose();
    let address = address.map_err(|why: String| Error::refused(Refusal::Invalid, "bad_team_address", why))?;
    venue.hosting.switch(&admin, address).await?;
    Ok(Json(venue.hosting.state().await?))
}

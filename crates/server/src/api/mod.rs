//! The one API. Routes and their OpenAPI description are declared together.

mod accounts;
mod backups;
mod body;
mod collab;
mod demo;
mod error;
mod evaluation;
mod events;
mod extract;
mod functions;
mod hosting;
mod knowledge;
mod mcp;
mod memory;
mod oncall;
mod reach;
mod run;
mod situation;
mod status;
mod tickets;
mod tools;
mod traces;

use std::sync::Arc;

use axum::Router;
pub use error::{ApiError, ApiResult};
pub(crate) use extract::Venue;
pub use mcp::routing_headers;
use reach_engine::{Engine, Error};
pub use situation::{ACTIONS_HEADER, CONTEXT_HEADER, SESSION_HEADER};
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa_axum::router::OpenApiRouter;

type Routes = OpenApiRouter<Arc<Engine>>;

#[derive(OpenApi)]
#[openapi(info(title = "Agent-Reach"), security(("bearer" = [])), components(schemas(error::ErrorBody, reach_core::oncall::PageNotice)))]
struct Spec;

fn routes() -> Routes {
    Routes::with_openapi(Spec::openapi())
        .merge(status::routes())
        .merge(accounts::routes())
        .merge(hosting::routes())
        .merge(events::routes())
        .merge(reach::routes())
        .merge(functions::routes())
        .merge(run::routes())
        .merge(evaluation::routes())
        .merge(mcp::routes())
        .merge(tickets::routes())
        .merge(oncall::routes())
        .merge(tools::routes())
        .merge(knowledge::routes())
        .merge(memory::routes())
        .merge(collab::routes())
        .merge(traces::routes())
        .merge(backups::routes())
        .merge(demo::routes())
}

pub(crate) fn router(engine: Arc<Engine>) -> Router {
    Router::from(routes())
        .fallback(async |uri: http::Uri| ApiError::from(Error::not_found(format_args!("route {}", uri.path()))))
        .with_state(engine)
}

/// The contents of `openapi.json`.
pub fn openapi() -> String {
    let mut spec = routes().into_openapi();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    spec.components.get_or_insert_default().add_security_scheme("bearer", bearer);
    spec.to_pretty_json().expect("the description is plain data") + "\n"
}

//! The routes. These lists make both the router and the OpenAPI document.

mod catalog;
mod clusters;
mod command;
mod compose;
mod editor;
mod records;
mod schemas;
mod templates;

use axum::Json;
use axum::http::StatusCode;
use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::document::Base;
use crate::error::{ApiError, Code};
use crate::export;
use crate::send::{import, produce, replay, upload};
use crate::stream::{lines, socket};
use crate::team::{access, login, monitor, shared};

/// Those that need the token. On a team's server, each also needs a line in `team::rules`.
pub fn guarded() -> OpenApiRouter<App> {
    OpenApiRouter::with_openapi(Base::openapi())
        .routes(routes!(clusters::list_clusters, clusters::add_cluster))
        .routes(routes!(clusters::remove_cluster))
        .routes(routes!(clusters::check_settings))
        .routes(routes!(clusters::check_cluster))
        .routes(routes!(catalog::list_topics))
        .routes(routes!(catalog::describe_topics))
        .routes(routes!(catalog::list_groups))
        .routes(routes!(catalog::describe_group))
        .routes(routes!(lines::search))
        .routes(routes!(socket::streams))
        .routes(routes!(records::record))
        .routes(routes!(records::download))
        .routes(routes!(records::find))
        .routes(routes!(schemas::schema))
        .routes(routes!(schemas::subjects))
        .routes(routes!(schemas::formats))
        .routes(routes!(editor::check_query))
        .routes(routes!(editor::fields))
        .routes(routes!(editor::language))
        .routes(routes!(command::command))
        .routes(routes!(export::export_file))
        .routes(routes!(produce::produce))
        .routes(routes!(produce::original))
        .routes(routes!(compose::ranked_subjects))
        .routes(routes!(compose::describe_encoding))
        .routes(routes!(compose::try_variables))
        .routes(routes!(templates::list_templates, templates::save_template))
        .routes(routes!(templates::load_template, templates::delete_template))
        .routes(routes!(upload::upload))
        .routes(routes!(upload::discard_upload))
        .routes(routes!(import::import))
        .routes(routes!(replay::replay))
        .routes(routes!(document))
        .merge(of_team())
}

/// Those that only `ksift serve` gives a meaning to.
fn of_team() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(access::session))
        .routes(routes!(access::access))
        .routes(routes!(access::try_policies))
        .routes(routes!(shared::shared))
        .routes(routes!(login::routes::log_in))
        .routes(routes!(login::routes::log_out))
        .routes(routes!(login::routes::depart))
        .routes(routes!(login::routes::arrive))
        .routes(routes!(monitor::health))
        .routes(routes!(monitor::readiness))
        .routes(routes!(monitor::metrics))
}

/// Those that need a ticket, which only the token's holder can get.
pub fn ticketed() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(export::fetch_export))
}

/// This document
#[utoipa::path(get, path = "/api/openapi.json", responses((status = OK, description = "OpenAPI 3.1.", body = Object)))]
async fn document() -> Json<serde_json::Value> {
    Json(crate::openapi())
}

pub async fn wrong_method() -> (StatusCode, ApiError) {
    (
        StatusCode::METHOD_NOT_ALLOWED,
        ApiError::new(Code::BadRequest, "the route takes another method"),
    )
}

//! The saved templates, which all clusters share.

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::app::{App, blocking};
use crate::error::Result;
use crate::extract::{Body, InPath};
use crate::send::content::Template;

#[derive(Serialize, ToSchema)]
pub struct TemplateList {
    names: Vec<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct TemplateName {
    name: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewTemplate {
    name: String,
    template: Template,
    /// Let a template of this name give way.
    #[serde(default)]
    overwrite: bool,
}

/// List the templates
#[utoipa::path(get, path = "/api/templates", responses((status = OK, body = TemplateList)))]
pub async fn list_templates(app: App) -> Result<Json<TemplateList>> {
    blocking(move || Ok(Json(TemplateList { names: app.own()?.store.templates().list()? }))).await
}

/// Save a template
#[utoipa::path(post, path = "/api/templates", request_body = NewTemplate, responses((status = NO_CONTENT)))]
pub async fn save_template(
    app: App,
    Body(NewTemplate { name, template, overwrite }): Body<NewTemplate>,
) -> Result<StatusCode> {
    let templates = app.own()?.store.templates();
    blocking(move || Ok(templates.save(&name, &template.into(), overwrite)?)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Give a template
#[utoipa::path(get, path = "/api/templates/{name}", params(TemplateName), responses((status = OK, body = Template)))]
pub async fn load_template(
    app: App,
    InPath(TemplateName { name }): InPath<TemplateName>,
) -> Result<Json<Template>> {
    blocking(move || Ok(Json(app.own()?.store.templates().load(&name)?.into()))).await
}

/// Delete a template
#[utoipa::path(delete, path = "/api/templates/{name}", params(TemplateName), responses((status = NO_CONTENT)))]
pub async fn delete_template(
    app: App,
    InPath(TemplateName { name }): InPath<TemplateName>,
) -> Result<StatusCode> {
    blocking(move || Ok(app.own()?.store.templates().delete(&name)?)).await?;
    Ok(StatusCode::NO_CONTENT)
}

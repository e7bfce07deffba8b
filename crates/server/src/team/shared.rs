//! The searches and templates that the operator offers to everybody, in files as the UI exports them.

use axum::Json;
use axum::extract::Query;
use ksift_config::serve::TextFile;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::app::App;
use crate::error::Result;
use crate::send::content::Template;

#[derive(Clone, Default, Deserialize, Serialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Library {
    #[schema(required)]
    searches: Vec<SavedSearch>,
    #[schema(required)]
    templates: Vec<NamedTemplate>,
}

#[derive(Clone, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SavedSearch {
    name: String,
    /// The part of the UI's address from its `?` on.
    link: String,
}

#[derive(Clone, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NamedTemplate {
    name: String,
    template: Template,
}

/// What a link reveals.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    cluster: String,
    /// Separated by commas.
    topics: String,
}

impl Library {
    pub fn read(files: &[TextFile]) -> Result<Self, ksift_config::Error> {
        let mut all = Self::default();
        for file in files {
            let Self { searches, templates } = serde_json::from_str(&file.text)
                .map_err(|error| file.error(Some(error.line()), error.to_string()))?;
            all.searches.extend(searches);
            all.templates.extend(templates);
        }
        Ok(all)
    }
}

/// List the shared searches and templates
///
/// A search is left out if it names a topic that the user may not see, and the templates if the
/// user may not produce.
#[utoipa::path(get, path = "/api/shared", tag = "serve", responses((status = OK, body = Library)))]
pub async fn shared(app: App) -> Result<Json<Library>> {
    let (team, user) = app.member()?;
    let is_visible = |search: &SavedSearch| {
        let Query::<Named>(named) =
            Query::try_from_uri(&format!("/{}", search.link).parse().ok()?).ok()?;
        let mut clusters = team.clusters_of(user);
        let (_, rights) =
            clusters.find(|(it, _)| named.cluster.is_empty() || it.name.name == named.cluster)?;
        Some(named.topics.split(',').all(|topic| topic.is_empty() || rights.shows(topic)))
    };
    let mut library = team.shared.clone();
    library.searches.retain(|search| is_visible(search) == Some(true));
    if !team.may_produce(user) {
        library.templates.clear();
    }
    Ok(Json(library))
}

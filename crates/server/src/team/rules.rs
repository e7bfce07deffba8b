//! Who may use each route. One that is not listed is refused, so none is open by oversight.

use axum::http::Method;
use ksift_policy::Action;

use super::Deed;

#[derive(Clone, Copy)]
pub enum Rule {
    Anyone,
    /// Whoever has logged in and has a role that may enter.
    Member,
    /// A member who may produce somewhere. The body is a file.
    Uploader,
    /// A member with any right in the cluster, and on the `topic`, if the request names one.
    Reader,
    /// The same, with this right.
    Holder(Action),
    /// It is queued and audited.
    Work(Deed),
    /// A member with one of the `admin_roles`.
    Admin,
    Nobody,
}

pub fn of(method: &Method, route: &str) -> Rule {
    let method = if method == Method::HEAD { "GET" } else { method.as_str() };
    if let Some(route) = route.strip_prefix("/api/clusters/{cluster}/") {
        return of_cluster(method, route);
    }
    match (method, route) {
        ("GET", "/healthz" | "/readyz" | "/metrics" | "/api/session")
        | ("GET", "/api/login/oidc" | "/api/login/callback")
        | ("POST", "/api/login" | "/api/logout") => Rule::Anyone,
        // Each stream on the socket is work of its own.
        ("GET", "/api/streams" | "/api/downloads/{ticket}")
        | ("GET", "/api/clusters" | "/api/language" | "/api/shared" | "/api/openapi.json")
        | ("POST", "/api/query-check" | "/api/variables")
        | ("DELETE", "/api/uploads/{id}") => Rule::Member,
        ("POST", "/api/uploads") => Rule::Uploader,
        ("POST", "/api/policy-trial") => Rule::Admin,
        _ => Rule::Nobody,
    }
}

fn of_cluster(method: &str, route: &str) -> Rule {
    match (method, route) {
        ("GET", "topics" | "formats" | "subjects" | "schemas/{id}")
        | ("POST", "topic-details" | "command" | "access") => Rule::Reader,
        ("GET", "groups" | "groups/{group}") => Rule::Holder(Action::Query),
        ("GET", "ranked-subjects") | ("POST", "encoding") => Rule::Holder(Action::Produce),
        ("POST", "search") => Rule::Work(Deed::Search),
        ("POST", "record" | "original") => Rule::Work(Deed::View),
        ("POST", "fields") => Rule::Work(Deed::Sample),
        ("POST", "find") => Rule::Work(Deed::Find),
        ("GET", "topics/{topic}/partitions/{partition}/offsets/{offset}/{part}") => {
            Rule::Work(Deed::Download)
        }
        ("POST", "export") => Rule::Work(Deed::Export),
        ("POST", "produce") => Rule::Work(Deed::Produce),
        ("POST", "import") => Rule::Work(Deed::Import),
        ("POST", "replay") => Rule::Work(Deed::Replay),
        _ => Rule::Nobody,
    }
}

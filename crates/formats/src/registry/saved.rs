//! Schemas that were copied from a registry, and stand in for it.

use serde::{Deserialize, Serialize};

use crate::{RegistryError, SchemaId, SchemaText};

/// What messages say in place of a URL.
pub(super) const PLACE: &str = "the end of the archive";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SavedSchema {
    pub id: SchemaId,
    /// The subject under which the id was looked up, which tells the registry's context.
    pub subject: String,
    /// Whether it is known to be that subject's latest version.
    pub latest: bool,
    #[serde(flatten)]
    pub schema: SchemaText,
}

pub(super) struct Saved(pub Vec<SavedSchema>);

impl Saved {
    pub fn find(
        &self,
        what: &str,
        is_wanted: impl Fn(&SavedSchema) -> bool,
    ) -> Result<&SavedSchema, RegistryError> {
        self.0.iter().find(|saved| is_wanted(saved)).ok_or_else(|| lacks(what))
    }
}

pub(super) fn lacks(what: &str) -> RegistryError {
    RegistryError::NotFound { url: PLACE.to_owned(), what: what.to_owned() }
}

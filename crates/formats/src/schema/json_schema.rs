//! JSON Schema, which matters only for writing: its data reads as any other JSON.

use std::error::Error;

use jsonschema::{Draft, Retrieve, Uri};
use serde_json::Value;

use crate::fault::Fault;

#[derive(Debug)]
pub(crate) struct JsonSchema {
    pub text: String,
    pub references: Vec<(String, String)>,
}

#[derive(Debug)]
pub(crate) struct Validator(jsonschema::Validator);

impl JsonSchema {
    pub fn validator(&self) -> Result<Validator, Fault> {
        let schema: Value = serde_json::from_str(&self.text).map_err(Fault::new)?;
        // Registries take a schema that names no draft they know for draft 7.
        let draft = match Draft::Draft7.detect(&schema) {
            Draft::Unknown => Draft::Draft7,
            draft => draft,
        };
        let options = jsonschema::options().with_draft(draft);
        let options = options.with_retriever(References(self.references.clone()));
        options.build(&schema).map(Validator).map_err(Fault::new)
    }
}

impl Validator {
    pub fn check(&self, json: &str) -> Result<(), Fault> {
        let instance: Value = serde_json::from_str(json).map_err(Fault::new)?;
        self.0.validate(&instance).map_err(|error| {
            let steps = error.instance_path().as_str().rsplit('/').filter(|step| !step.is_empty());
            steps.fold(Fault::new(&error), |fault, step| match step.parse() {
                Ok(index) => fault.in_element(index),
                Err(_) => fault.in_field(&step.replace("~1", "/").replace("~0", "~")),
            })
        })
    }
}

/// A `$ref` reaches the schema's references in the registry, and never the network or a file.
struct References(Vec<(String, String)>);

impl Retrieve for References {
    fn retrieve(&self, uri: &Uri<String>) -> Result<Value, Box<dyn Error + Send + Sync>> {
        let uri = uri.as_str();
        let is_named = |name: &str| {
            let before = uri.strip_suffix(name.trim_start_matches(['.', '/']));
            before.is_some_and(|before| before.is_empty() || before.ends_with('/'))
        };
        let found =
            self.0.iter().filter(|(name, _)| is_named(name)).max_by_key(|(name, _)| name.len());
        let (_, text) = found.ok_or("it is not among the schema's references")?;
        Ok(serde_json::from_str(text)?)
    }
}

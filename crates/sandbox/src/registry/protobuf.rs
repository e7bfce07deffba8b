//! `format=serialized`: a Protobuf schema as a file descriptor in base64.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use protox::file::{ChainFileResolver, File, FileResolver, GoogleFileResolver};
use protox::{Compiler, Error};

use super::store::{Entry, Store};

/// What Confluent calls a file that is not imported under some other name.
const ROOT: &str = "default";

/// `None` unless the entry is source that compiles with its references and `google/protobuf`.
pub fn serialize(store: &Store, entry: &Entry) -> Option<String> {
    let mut files = Files(HashMap::new());
    files.gather(store, ROOT, entry);
    let mut resolver = ChainFileResolver::new();
    resolver.add(files);
    resolver.add(GoogleFileResolver::new());
    let pool = Compiler::with_file_resolver(resolver).open_file(ROOT).ok()?.descriptor_pool();
    Some(BASE64_STANDARD.encode(pool.get_file_by_name(ROOT)?.encode_to_vec()))
}

/// Sources by the name under which they are imported.
struct Files(HashMap<String, String>);

impl Files {
    fn gather(&mut self, store: &Store, name: &str, entry: &Entry) {
        if self.0.insert(name.into(), entry.schema.text.clone()).is_some() {
            return;
        }
        for reference in &entry.schema.references {
            if let Some(imported) = store.referenced(&entry.subject, reference) {
                self.gather(store, &reference.name, imported);
            }
        }
    }
}

impl FileResolver for Files {
    fn open_file(&self, name: &str) -> Result<File, Error> {
        File::from_source(name, self.0.get(name).ok_or_else(|| Error::file_not_found(name))?)
    }
}

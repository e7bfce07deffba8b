//! The fields that a flat export has met, each with a number.

use std::collections::HashMap;
use std::sync::Arc;

/// Of fields at every level. A spreadsheet has half as many columns.
pub(crate) const MAX_FIELDS: usize = 32_768;
/// Of all their dotted names together.
const MAX_NAME_BYTES: usize = 8 << 20;
/// The parent of a record's own members.
pub(crate) const ROOT: FieldId = 0;
/// Stands for every field past the limits.
pub(crate) const OVERFLOW: FieldId = MAX_FIELDS as FieldId;

pub(crate) type FieldId = u16;

/// The fields met so far, as a tree. An array's items are its members `0`, `1` and so on.
pub(crate) struct Fields {
    pub nodes: Vec<Node>,
    name_bytes: usize,
}

#[derive(Default)]
pub(crate) struct Node {
    pub parent: FieldId,
    pub name: Arc<str>,
    /// The length of its dotted name.
    path_bytes: usize,
    children: HashMap<Arc<str>, FieldId>,
}

impl Fields {
    pub(super) fn new() -> Self {
        Self { nodes: vec![Node::default()], name_bytes: 0 }
    }

    pub(super) fn find(&self, parent: FieldId, name: &str) -> Option<(Arc<str>, FieldId)> {
        let (name, id) = self.nodes.get(usize::from(parent))?.children.get_key_value(name)?;
        Some((name.clone(), *id))
    }

    pub(super) fn add(&mut self, parent: FieldId, name: &str) -> Option<(Arc<str>, FieldId)> {
        let path_bytes = self.nodes.get(usize::from(parent))?.path_bytes + name.len() + 1;
        let has_room =
            self.nodes.len() < MAX_FIELDS && self.name_bytes + path_bytes <= MAX_NAME_BYTES;
        if has_room && self.find(parent, name).is_none() {
            let (name, id) = (Arc::<str>::from(name), self.nodes.len() as FieldId);
            self.name_bytes += path_bytes;
            self.nodes[usize::from(parent)].children.insert(name.clone(), id);
            self.nodes.push(Node { parent, name, path_bytes, children: HashMap::new() });
        }
        self.find(parent, name)
    }
}

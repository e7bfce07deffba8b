//! Things that one request leaves for another, each under a name that cannot be guessed.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use crate::Token;

pub struct Held<T>(Arc<Mutex<HashMap<String, T>>>);

/// Dropping it lets go of what is held.
pub struct Claim<T> {
    pub id: String,
    held: Held<T>,
}

impl<T> Held<T> {
    pub fn add(&self, item: T) -> Claim<T> {
        let id = Token::random().as_str().to_owned();
        self.items().insert(id.clone(), item);
        Claim { id, held: self.clone() }
    }

    pub fn get(&self, id: &str) -> Option<T>
    where
        T: Clone,
    {
        self.items().get(id).cloned()
    }

    pub fn take(&self, id: &str) -> Option<T> {
        self.items().remove(id)
    }

    pub fn count(&self) -> usize {
        self.items().len()
    }

    fn items(&self) -> MutexGuard<'_, HashMap<String, T>> {
        self.0.lock().expect("nothing panics under this lock")
    }
}

impl<T> Default for Held<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T> Clone for Held<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Drop for Claim<T> {
    fn drop(&mut self) {
        self.held.take(&self.id);
    }
}

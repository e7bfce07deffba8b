//! PLAIN (RFC 4616).

use super::{Failure, Mechanism, Turn};
use crate::Secret;

#[derive(Debug)]
pub struct Plain {
    pub user: String,
    pub password: Secret,
}

impl Mechanism for Plain {
    fn name(&self) -> &'static str {
        "PLAIN"
    }

    fn start(&self, _host: &str) -> Result<Turn, Failure> {
        Ok(Turn::last(format!("\0{}\0{}", self.user, self.password.expose())))
    }
}

//! Certificates, keys and key stores, made once by `openssl` and `keytool`.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::tools;

/// The files that `secure/certificates.sh` makes. `ca.pem` signs those that should be trusted.
#[derive(Clone, Debug)]
pub struct Certificates(PathBuf);

impl Certificates {
    pub const STORE_PASSWORD: &str = "store-s3cret";
    pub const KEY_PASSWORD: &str = "key-s3cret";

    pub fn get() -> Result<Self> {
        let script = tools::workspace().join("crates/testkit/secure/certificates.sh");
        let passwords = [Self::STORE_PASSWORD, Self::KEY_PASSWORD];
        let folder = tools::cached("certificates", (fs::read(&script)?, passwords), |folder| {
            tools::run(Command::new("sh").arg(&script).args(passwords).current_dir(folder))
                .map(drop)
        });
        folder.map(Self)
    }

    pub fn path(&self, file: &str) -> String {
        self.0.join(file).display().to_string()
    }
}

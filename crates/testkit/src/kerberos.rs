//! A Kerberos realm of its own, served on loopback by MIT's KDC.

use std::fs;
use std::net::{Ipv4Addr, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Result, bail};
use tempfile::TempDir;

use crate::port::Port;
use crate::tools;

/// Where Debian puts the KDC's programs, which is not on every user's path.
const SYSTEM_PROGRAMS: &str = "/usr/sbin";

/// The realm [`Realm::NAME`]. Its KDC ends when this is dropped, or when this process dies.
pub struct Realm {
    folder: TempDir,
    kdc: Option<Child>,
    port: Port,
}

impl Realm {
    pub const NAME: &str = "KSIFT.TEST";

    pub fn start() -> Result<Self> {
        let folder = TempDir::with_prefix_in("test-", tools::folder("realms")?)?;
        let mut realm = Self { folder, kdc: None, port: Port::any()? };
        fs::write(realm.config_file(), config(realm.folder.path(), realm.port.number))?;
        tools::run(realm.command("kdb5_util").args(["create", "-s", "-P", "master"]))?;
        // Standard input is a pipe from us, so it ends however we do.
        let mut kdc = realm.command("sh");
        realm.kdc = Some(
            kdc.args(["-c", "krb5kdc -n >/dev/null 2>&1 & read _; kill $!"])
                .stdin(Stdio::piped())
                .spawn()?,
        );
        for _ in 0..600 {
            if TcpStream::connect((Ipv4Addr::LOCALHOST, realm.port.number)).is_ok() {
                return Ok(realm);
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        bail!("krb5kdc did not start")
    }

    /// For `KRB5_CONFIG`, and for Java's `java.security.krb5.conf`.
    pub fn config_file(&self) -> String {
        self.file("krb5.conf")
    }

    /// Adds a principal, and gives the path of a keytab with its key.
    pub fn add(&self, principal: &str) -> Result<String> {
        let keytab = self.file(&format!("{}.keytab", principal.replace('/', "-")));
        tools::run(self.command("kadmin.local").args(["addprinc", "-randkey", principal]))?;
        tools::run(self.command("kadmin.local").args(["ktadd", "-k", &keytab, principal]))?;
        Ok(keytab)
    }

    /// A program that knows of this realm alone.
    pub fn command(&self, program: &str) -> Command {
        let path = format!("{}:{SYSTEM_PROGRAMS}", std::env::var("PATH").unwrap_or_default());
        let mut command = Command::new(program);
        command
            .env("PATH", path)
            .env("KRB5_CONFIG", self.config_file())
            .env("KRB5_KDC_PROFILE", self.config_file());
        command
    }

    fn file(&self, name: &str) -> String {
        self.folder.path().join(name).display().to_string()
    }
}

impl Drop for Realm {
    fn drop(&mut self) {
        // Waiting closes its standard input.
        if let Some(Err(error)) = self.kdc.as_mut().map(Child::wait) {
            eprintln!("cannot end the KDC: {error}");
        }
    }
}

fn config(folder: &Path, port: u16) -> String {
    let (realm, folder) = (Realm::NAME, folder.display());
    format!(
        "[libdefaults]
default_realm = {realm}
default_ccache_name = FILE:{folder}/no-tickets
dns_canonicalize_hostname = false
dns_lookup_kdc = false
dns_lookup_realm = false
dns_uri_lookup = false
rdns = false

[realms]
{realm} = {{
kdc = 127.0.0.1:{port}
kdc_listen = 127.0.0.1:{port}
kdc_tcp_listen = 127.0.0.1:{port}
database_name = {folder}/principals
key_stash_file = {folder}/stash
}}

[logging]
default = FILE:{folder}/log
"
    )
}

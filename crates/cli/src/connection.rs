//! The flags that say which cluster is meant.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::Args;
use ksift_config::{Profile, Properties, Store};
use ksift_engine::Cluster;
use ksift_engine::archive::Archive;
use ksift_sandbox::demo::{self, Demo};
use ksift_server::GivenCluster;

const BOOTSTRAP: &str = "bootstrap.servers";
const REGISTRY: &str = "schema.registry.url";

#[derive(Args)]
#[command(next_help_heading = "Connection")]
pub struct ConnectionArgs {
    /// Brokers to start from [env: KSIFT_BOOTSTRAP]
    #[arg(short, long, global = true, value_name = "HOST:PORT,...")]
    bootstrap: Option<String>,

    /// The Schema Registry [env: KSIFT_REGISTRY]
    #[arg(short, long, global = true, value_name = "URL")]
    registry: Option<String>,

    /// A client.properties file, of Java's or of librdkafka's
    #[arg(short = 'F', long, global = true, value_name = "FILE")]
    properties: Option<PathBuf>,

    /// One setting, such as security.protocol=SSL; repeatable
    #[arg(short = 'X', global = true, value_name = "NAME=VALUE")]
    settings: Vec<String>,

    /// Reach a broker at another address, as through a tunnel: kafka-1:9092=localhost:19092
    #[arg(long, global = true, value_name = "FROM=TO")]
    rewrite: Vec<String>,

    /// A cluster saved with `ksift cluster add`
    #[arg(long, global = true, value_name = "NAME")]
    cluster: Option<String>,

    /// Use the built-in sample cluster
    #[arg(long, global = true, conflicts_with_all = ["cluster", "properties"])]
    demo: bool,

    /// Read this archive, written with `-o archive`, in place of a cluster
    #[arg(long, global = true, value_name = "FILE")]
    archive: Option<PathBuf>,

    #[command(flatten)]
    schemas: SchemaArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Formats")]
struct SchemaArgs {
    /// The values' schema: .avsc, .proto or a descriptor set; repeatable
    #[arg(long, global = true, value_name = "FILE")]
    schema: Vec<PathBuf>,

    /// The values' type in --schema, or in the subject produced to [default: the first]
    #[arg(long, global = true, value_name = "NAME")]
    message_type: Option<String>,

    /// The keys' schema; repeatable
    #[arg(long, global = true, value_name = "FILE")]
    key_schema: Vec<PathBuf>,

    /// The keys' type in --key-schema, or in the subject produced to [default: the first]
    #[arg(long, global = true, value_name = "NAME")]
    key_message_type: Option<String>,
}

pub struct Connection {
    pub cluster: Cluster,
    /// It stops when dropped.
    _demo: Option<Demo>,
}

impl ConnectionArgs {
    /// What is to be read: the archive if one is given, and else the cluster.
    pub fn open(&self) -> anyhow::Result<Connection> {
        let Some(path) = &self.archive else { return self.open_brokers() };
        let archive =
            Archive::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        // Of the other flags, only those for decoding count. The variables describe a cluster whose
        // registry may not be the archive's.
        let (mut profile, demo) = self.profile_with(None, &[])?;
        profile.properties.set(BOOTSTRAP, "unused");
        let sources = self.set_up(&profile)?.sources().clone();
        Ok(Connection { cluster: archive.into_cluster(sources), _demo: demo })
    }

    /// The cluster, whether or not an archive is given.
    pub fn open_brokers(&self) -> anyhow::Result<Connection> {
        let (profile, demo) = self.profile(None)?;
        Ok(Connection { cluster: self.set_up(&profile)?, _demo: demo })
    }

    /// The types of the keys and of the values, for a command that may take them from a registry.
    pub fn take_message_types(&mut self) -> [Option<String>; 2] {
        let SchemaArgs { schema, message_type, key_schema, key_message_type } = &mut self.schemas;
        [(key_message_type, key_schema), (message_type, schema)]
            .map(|(name, files)| if files.is_empty() { name.take() } else { name.clone() })
    }

    fn set_up(&self, profile: &Profile) -> anyhow::Result<Cluster> {
        let SchemaArgs { schema, message_type, key_schema, key_message_type } = &self.schemas;
        ensure!(message_type.is_none() || !schema.is_empty(), "--message-type needs --schema");
        ensure!(
            key_message_type.is_none() || !key_schema.is_empty(),
            "--key-message-type needs --key-schema"
        );
        let mut setup = profile.set_up()?;
        setup.sources = (setup.sources)
            .with_value_schema(schema, message_type.as_deref())?
            .with_key_schema(key_schema, key_message_type.as_deref())?;
        Ok(setup.into_cluster())
    }

    /// Each of these overrides those before it: the saved cluster or else the environment, the
    /// properties file, `-X`, and the other flags. `saved` stands in for `--cluster`.
    pub fn profile(&self, saved: Option<&str>) -> anyhow::Result<(Profile, Option<Demo>)> {
        self.profile_with(saved, &[(BOOTSTRAP, "KSIFT_BOOTSTRAP"), (REGISTRY, "KSIFT_REGISTRY")])
    }

    /// `variables` are settings, each with the environment variable that may give it.
    fn profile_with(
        &self,
        saved: Option<&str>,
        variables: &[(&str, &str)],
    ) -> anyhow::Result<(Profile, Option<Demo>)> {
        self.refuse_lost_settings()?;
        let saved = saved.or(self.cluster.as_deref());
        let mut profile = match saved {
            Some(name) => Store::of_user()?.get(name)?,
            None => Profile::default(),
        };
        let properties = &mut profile.properties;
        if let Some(path) = &self.properties {
            properties.override_with(Properties::read(path)?);
        }
        self.settings.iter().try_for_each(|setting| properties.set_pair(setting))?;

        // The variables describe one cluster, whose registry would misread another's records.
        if saved.is_none() && !self.demo {
            for &(name, variable) in variables {
                if let Some(text) =
                    env::var(variable).ok().filter(|text| !text.is_empty() && !properties.has(name))
                {
                    properties.set(name, &text);
                }
            }
        }
        let demo = self.demo.then(|| demo::start(demo::Ports::default())).transpose()?;
        let flags = [
            (
                BOOTSTRAP,
                demo.as_ref()
                    .map(|demo| demo.kafka.bootstrap().to_owned())
                    .or(self.bootstrap.clone()),
            ),
            (REGISTRY, self.registry.clone().or(demo.as_ref().map(|demo| demo.registry.url()))),
            ("ksift.rewrite", (!self.rewrite.is_empty()).then(|| self.rewrite.join(","))),
        ];
        for (name, text) in flags {
            text.inspect(|text| properties.set(name, text));
        }
        Ok((profile, demo))
    }

    /// The cluster that the UI offers beside the saved ones, if the flags give any.
    pub fn given(&self) -> anyhow::Result<(Option<GivenCluster>, Option<Demo>)> {
        if let Some(path) = &self.archive {
            let Connection { cluster, _demo: demo } = self.open()?;
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let profile = Profile::default();
            let flags = self.repeated(&profile);
            return Ok((Some(GivenCluster { name, profile, cluster, flags }), demo));
        }
        let (profile, demo) = self.profile(None)?;
        if profile == Profile::default() {
            return Ok((None, None));
        }
        let cluster = self.set_up(&profile)?;
        let brokers = profile.properties.show(BOOTSTRAP).unwrap_or_default();
        let (name, flags) = match (&self.cluster, self.demo) {
            (_, true) => ("demo", vec!["--demo".to_owned()]),
            (Some(name), _) => (&**name, self.repeated(&profile)),
            _ => (brokers.split(',').next().unwrap_or_default(), self.repeated(&profile)),
        };
        Ok((Some(GivenCluster { name: name.to_owned(), profile, cluster, flags }), demo))
    }

    /// These flags for a command in another terminal, with their secrets masked.
    fn repeated(&self, profile: &Profile) -> Vec<String> {
        let show = |name: &str| profile.properties.show(name);
        let has_file = self.cluster.is_some() || self.properties.is_some();
        let unless_in_file =
            |name, flag: &Option<String>| show(name).filter(|_| flag.is_some() || !has_file);
        let anchored = |path| Some(std::path::absolute(path).ok()?.display().to_string());
        let SchemaArgs { schema, message_type, key_schema, key_message_type } = &self.schemas;
        let single = [
            ("--cluster", self.cluster.clone()),
            ("--archive", self.archive.as_ref().and_then(anchored)),
            ("-F", self.properties.as_ref().and_then(anchored)),
            ("-b", unless_in_file(BOOTSTRAP, &self.bootstrap)),
            ("-r", unless_in_file(REGISTRY, &self.registry)),
            ("--message-type", message_type.clone()),
            ("--key-message-type", key_message_type.clone()),
        ];
        let schemas = schema.iter().map(|file| ("--schema", anchored(file)));
        let key_schemas = key_schema.iter().map(|file| ("--key-schema", anchored(file)));
        let names = self.settings.iter().filter_map(|pair| Some(pair.split_once('=')?.0.trim()));
        let settings = names.map(|name| ("-X", show(name).map(|text| format!("{name}={text}"))));
        let rewrites = self.rewrite.iter().map(|rewrite| ("--rewrite", Some(rewrite.clone())));
        let flags =
            single.into_iter().chain(settings).chain(rewrites).chain(schemas).chain(key_schemas);
        flags.filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten().collect()
    }

    /// clap drops a `-X` before the command's name if another follows it. It may be the one that
    /// asks for TLS.
    fn refuse_lost_settings(&self) -> anyhow::Result<()> {
        let words: Vec<_> =
            env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
        let given = words
            .iter()
            .filter(|word| *word == "-X" || word.starts_with("-X") && word.contains('='));
        ensure!(
            self.settings.is_empty() || given.count() <= self.settings.len(),
            "put every -X after the command's name"
        );
        Ok(())
    }
}

//! Compiles `.proto` files and descriptors, finding what they import.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use prost_reflect::prost::Message;
use prost_reflect::prost_types::{FileDescriptorProto, FileDescriptorSet};
use protox::file::{File, FileResolver, GoogleFileResolver};
use protox::{Compiler, Error};

use super::source::descriptor_in;
use super::{Protobuf, built_in};
use crate::fault::Fault;
use crate::schema::text_of;

/// What a schema from a registry is called in messages about it.
const ROOT_NAME: &str = "schema.proto";

const MAX_NESTING: usize = 64;

/// An `Any` may hold these without the schema importing them.
const WELL_KNOWN: [&str; 6] =
    ["timestamp", "duration", "struct", "wrappers", "field_mask", "empty"];

#[derive(Clone, Default)]
struct Files {
    given: HashMap<String, File>,
    /// Where to look for other imports.
    folders: Vec<PathBuf>,
}

impl FileResolver for Files {
    /// Built-in files come first, so that the well-known types always have their known fields.
    fn open_file(&self, name: &str) -> Result<File, Error> {
        if let Ok(file) = GoogleFileResolver::new().open_file(name) {
            return Ok(file);
        }
        if let Some(source) = built_in::source(name) {
            return parse_file(name, &source);
        }
        if let Some(file) = self.given.get(name) {
            return Ok(file.clone());
        }
        let on_disk = |folder: &PathBuf| std::fs::read(folder.join(name)).ok();
        let source = self.folders.iter().find_map(on_disk).map(|bytes| text_of(&bytes));
        parse_file(name, &source.ok_or_else(|| Error::file_not_found(name))?)
    }
}

impl Protobuf {
    /// A registry's schema, and the files that it imports by name.
    pub fn parse(text: &str, imports: &[(String, String)]) -> Result<Self, Fault> {
        let mut files = Files::default();
        let imports = imports.iter().map(|(name, text)| (name.as_str(), text.as_str()));
        for (name, text) in imports.chain([(ROOT_NAME, text)]) {
            files.given.insert(name.to_owned(), registered_file(name, text).map_err(explain)?);
        }
        compile(files, &[ROOT_NAME.to_owned()])
    }

    /// Whether two files of a registry differ only in layout and comments.
    pub fn is_same_file(one: &str, other: &str) -> bool {
        let described = |text| {
            let descriptor = registered_file(ROOT_NAME, text).ok()?.file_descriptor_proto().clone();
            Some(FileDescriptorProto { source_code_info: None, ..descriptor })
        };
        described(one).is_some_and(|one| Some(one) == described(other))
    }

    /// Local `.proto` files or descriptor sets, each with its contents. Imports are looked for in
    /// each file's folder and the folders above it.
    pub fn from_files(local: &[(&Path, Vec<u8>)]) -> Result<Self, Fault> {
        let mut files = Files::default();
        let (mut roots, mut sources) = (Vec::new(), Vec::new());
        for (path, bytes) in local {
            if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("proto")) {
                let path = std::path::absolute(path).map_err(Fault::new)?;
                files.folders.extend(path.ancestors().skip(1).map(Path::to_owned));
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                let file = parse_file(&name, &text_of(bytes)).map_err(explain)?;
                sources.push((path, text_of(bytes), file));
                continue;
            }
            let set = FileDescriptorSet::decode(&bytes[..])
                .map_err(|_| Fault::new("not an Avro schema, a .proto file or a descriptor set"))?;
            // `protoc` puts the file that was asked for after those that it imports.
            for descriptor in set.file.into_iter().rev() {
                let name = descriptor.name().to_owned();
                files.given.insert(name.clone(), File::from_file_descriptor_proto(descriptor));
                roots.push(name);
            }
        }
        // A file that another imports must go by that name, or its types would be defined twice.
        let imports =
            sources.iter().flat_map(|(.., file)| &file.file_descriptor_proto().dependency);
        for (path, text, file) in &sources {
            let imported = imports.clone().find(|import| path.ends_with(import));
            let name = imported.map_or(file.name(), String::as_str);
            files.given.insert(name.to_owned(), parse_file(name, text).map_err(explain)?);
            roots.push(name.to_owned());
        }
        compile(files, &roots)
    }
}

fn compile(files: Files, roots: &[String]) -> Result<Protobuf, Fault> {
    let mut compiler = Compiler::with_file_resolver(files);
    compiler.open_files(roots).map_err(explain)?;
    if compiler.descriptor_pool().get_message_by_name("google.protobuf.Any").is_some() {
        let well_known = WELL_KNOWN.map(|name| format!("google/protobuf/{name}.proto"));
        compiler.open_files(well_known).map_err(explain)?;
    }
    let root = roots.first().and_then(|name| compiler.descriptor_pool().get_file_by_name(name));
    Ok(Protobuf::from_descriptor(&root.ok_or_else(|| Fault::new("it describes no file"))?))
}

/// Some clients register a file's descriptor, in base64, in place of its text.
fn registered_file(name: &str, text: &str) -> Result<File, Error> {
    match descriptor_in(text) {
        Some(descriptor) => Ok(File::from_file_descriptor_proto(FileDescriptorProto {
            name: Some(name.to_owned()),
            ..descriptor
        })),
        None => parse_file(name, text),
    }
}

/// The parser recurses with no limit of its own. Brackets in comments and strings count too, which
/// does no harm at this depth.
fn parse_file(name: &str, text: &str) -> Result<File, Error> {
    let depths = text.bytes().scan(0_usize, |depth, byte| {
        *depth = depth.saturating_add_signed(isize::from(byte == b'{') - isize::from(byte == b'}'));
        Some(*depth)
    });
    let refusal = |reason: &str| Error::new(std::io::Error::other(format!("{name} is {reason}")));
    if depths.max() > Some(MAX_NESTING) {
        return Err(refusal(&format!("nested more than {MAX_NESTING} levels deep")));
    }
    File::from_source(name, text).map_err(|error| match error.to_string() {
        reason if reason.ends_with("found 'edition'") => refusal(
            "written in a Protobuf edition, and ksift reads only proto2 and proto3: \
             give --schema a copy in one of those",
        ),
        _ => error,
    })
}

/// `protox` gives the file, line and column only in its debug form.
fn explain(error: Error) -> Fault {
    match error.file() {
        Some(_) => Fault::new(format_args!("{error:?}")),
        None => Fault::new(error),
    }
}

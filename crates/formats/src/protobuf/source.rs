//! Writes a file's descriptor as `.proto` text, for people to read.

use std::fmt::{self, Display, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use prost_reflect::prost::Message;
use prost_reflect::prost_types::field_descriptor_proto::{Label, Type};
use prost_reflect::prost_types::{
    DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorProto,
};

const PREFACE: &str = "// Written from a descriptor: only its types and their fields are shown.";

/// Some clients register a file's descriptor, in base64, in place of its text.
pub(super) fn descriptor_in(text: &str) -> Option<FileDescriptorProto> {
    FileDescriptorProto::decode(&*BASE64_STANDARD.decode(text).ok()?).ok()
}

/// A registry's Protobuf schema as `.proto` text, whichever way it was registered.
pub(crate) fn readable(text: String) -> String {
    descriptor_in(&text).map_or(text, |file| Source(&file).to_string())
}

struct Source<'a>(&'a FileDescriptorProto);

impl Display for Source<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.0;
        writeln!(out, "{PREFACE}\nsyntax = {:?};", file.syntax.as_deref().unwrap_or("proto2"))?;
        file.package.iter().try_for_each(|package| writeln!(out, "package {package};"))?;
        file.dependency.iter().try_for_each(|import| writeln!(out, "import {import:?};"))?;
        let types = self.types(&file.enum_type, &file.message_type);
        types.iter().try_for_each(|text| write!(out, "\n{text}"))
    }
}

impl Source<'_> {
    fn types(&self, enums: &[EnumDescriptorProto], messages: &[DescriptorProto]) -> Vec<String> {
        let enums = enums.iter().map(|choices| {
            let values = choices.value.iter().map(|v| format!("{} = {};", v.name(), v.number()));
            block("enum", choices.name(), values)
        });
        let declared = messages.iter().filter(|message| !is_map_entry(message));
        enums.chain(declared.map(|message| self.message(message))).collect()
    }

    fn message(&self, message: &DescriptorProto) -> String {
        // An `optional` field of proto3 is described as the only member of a oneof.
        let oneof_of = |at: &FieldDescriptorProto| at.oneof_index.filter(|_| !at.proto3_optional());
        let runs = message.field.chunk_by(|a, b| oneof_of(a) == oneof_of(b));
        let fields = runs.map(|run| {
            let oneof = oneof_of(&run[0]).and_then(|index| message.oneof_decl.get(index as usize));
            let lines = run.iter().map(|field| {
                let kind = if oneof.is_some() { type_of(field) } else { self.kind(field, message) };
                format!("{kind} {} = {};\n", field.name(), field.number())
            });
            match oneof {
                Some(oneof) => block("oneof", oneof.name(), lines),
                None => lines.collect(),
            }
        });
        let nested = self.types(&message.enum_type, &message.nested_type);
        block("message", message.name(), nested.into_iter().chain(fields))
    }

    /// What stands before the name of a field outside a oneof.
    fn kind(&self, field: &FieldDescriptorProto, message: &DescriptorProto) -> String {
        let name = field.type_name().rsplit('.').next();
        let entry = (message.nested_type.iter())
            .find(|nested| is_map_entry(nested) && nested.name.as_deref() == name);
        if let Some([key, value]) = entry.map(|entry| &entry.field[..]) {
            return format!("map<{}, {}>", type_of(key), type_of(value));
        }
        let label = match field.label() {
            Label::Repeated => "repeated ",
            Label::Required => "required ",
            Label::Optional if self.0.syntax() == "proto3" && !field.proto3_optional() => "",
            Label::Optional => "optional ",
        };
        format!("{label}{}", type_of(field))
    }
}

fn is_map_entry(message: &DescriptorProto) -> bool {
    message.options.as_ref().is_some_and(|options| options.map_entry())
}

fn type_of(field: &FieldDescriptorProto) -> String {
    let scalar = |kind: Type| kind.as_str_name().trim_start_matches("TYPE_").to_lowercase();
    field.type_name.clone().unwrap_or_else(|| scalar(field.r#type()))
}

fn block(keyword: &str, name: &str, members: impl Iterator<Item = String>) -> String {
    let mut text = format!("{keyword} {name} {{\n");
    for member in members {
        member.lines().for_each(|line| _ = writeln!(text, "  {line}"));
    }
    text + "}\n"
}

#[cfg(test)]
mod tests {
    use protox::file::File;

    use super::*;

    #[test]
    fn a_descriptor_reads_as_the_text_that_it_was_made_from() {
        let modern = "syntax = \"proto3\";\npackage shop;\nimport \"money.proto\";\n\n\
            enum State {\n  NEW = 0;\n  LOST = -1;\n}\n\n\
            message Order {\n  message Item {\n    sint32 count = 1;\n  }\n  \
            optional string note = 1;\n  repeated Item items = 2;\n  \
            map<string, Item> by_name = 3;\n  \
            oneof payment {\n    bytes card = 4;\n    .bank.Money cash = 5;\n  }\n  \
            State state = 6;\n}\n";
        let old = "syntax = \"proto2\";\n\n\
            message Old {\n  required int64 id = 1;\n  optional double sum = 2;\n}\n";
        for text in [modern, old] {
            let file = File::from_source("a.proto", text).unwrap();
            let registered = BASE64_STANDARD.encode(file.file_descriptor_proto().encode_to_vec());
            assert_eq!(readable(registered), format!("{PREFACE}\n{text}"));
            assert_eq!(readable(text.to_owned()), text);
        }
    }
}

//! The part of kJQ that is also jq gives what jaq gives.

use fastrand::Rng;
use jaq_core::load::{Arena, File, Loader};
use jaq_core::{Compiler, Ctx, Vars, data};
use jaq_json::Val;
use ksift_formats::parse_json;

use crate::generate;
use crate::support::{evaluate, value};

/// Programs that mean the same in both languages, by the types of input for which they do.
const SHARED: [(&str, &str); 7] = [
    (
        "null boolean number string array object",
        r#"type ; . == 1 ; . != "a" ; . // 5 ; . | not ; [., 1] ; {"a": .} ; . and 1 ; select(. == 1)"#,
    ),
    ("null number string array object", "length"),
    (
        "array object",
        r#".[] ; keys ; map(type) ; any ; all ; any(. == 1) ; all(.[]; type == "string") ; . + . ; . == . ; contains(.)"#,
    ),
    (
        "object",
        r#".a ; .["b"] ; has("k") ; contains({"a": 1}) ; contains({"b": "a"}) ; . + {"a": 2} ; .a // .b // .k"#,
    ),
    (
        "array",
        r#".[0] ; .[-1] ; .[7] ; .[1:] ; .[:-1] ; .[2:1] ; first ; last ; min ; max ; sort ; unique ; reverse ; flatten ; has(1) ;
        contains(["a"]) ; inside(["ab", 1, 2]) ; . - [1] ; map(values | type) | length ; map(select(type == "string")) | join("-") ;
        map(select(type == "string")) | add ; .[] | select(type == "number")"#,
    ),
    (
        "string",
        r#".[1:] ; .[-2:] ; startswith("a") ; endswith("b") ; contains("b") ; inside("a ab") ; split(" ") ; split("") ; trim ;
        ascii_upcase ; ascii_downcase ; test("^a.") ; . + "x" ; . < "b" ; tostring ; [., "ö"] | tostring | fromjson"#,
    ),
    (
        "number",
        ". + 1 ; . - 3 ; . * 2 ; . > 1 ; . <= 2 ; floor ; ceil ; abs ; tostring | tonumber ; [., 2, .] | add ; floor % 3",
    ),
];

#[test]
fn programs_shared_with_jq_give_jaqs_results() {
    let rng = &mut Rng::with_seed(2);
    let words = ["", "a", "ab", "a b ", " Öb", "B😀"].map(String::from);
    let inputs: Vec<_> = (0..400).map(|n| generate::json(rng, &words, n % 3)).collect();
    let types: Vec<_> =
        inputs.iter().map(|input| evaluate(".value | type", &value(input))).collect();
    for (accepted, programs) in SHARED {
        for program in programs.split(" ;").map(str::trim) {
            let code = format!("[.] | map({program})");
            let definitions = jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs());
            let functions = jaq_core::funs().chain(jaq_std::funs()).chain(jaq_json::funs());
            let sources = Arena::default();
            let modules = Loader::new(definitions)
                .load(&sources, File { code: code.as_str(), path: () })
                .unwrap();
            let jaq = Compiler::default().with_funs(functions).compile(modules).unwrap();
            let fitting = inputs
                .iter()
                .zip(&types)
                .filter(|(_, name)| accepted.contains(name.trim_matches('"')));
            for (input, _) in fitting {
                let context = Ctx::<data::JustLut<Val>>::new(&jaq.lut, Vars::new([]));
                let parsed = jaq_json::read::parse_single(input.as_bytes()).unwrap();
                let theirs = jaq
                    .id
                    .run((context, parsed))
                    .map(jaq_core::unwrap_valr)
                    .next()
                    .unwrap()
                    .unwrap()
                    .to_string();
                let ours = evaluate(&format!("[.value] | map({program})"), &value(input));
                let arena = ksift_formats::Arena::new();
                assert_eq!(
                    parse_json(&ours, &arena),
                    parse_json(&theirs, &arena),
                    "{program} on {input}"
                );
            }
        }
    }
}

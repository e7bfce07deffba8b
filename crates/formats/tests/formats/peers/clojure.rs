use ksift_formats::{Arena, Encoder, Sources, parse_json};
use ksift_testkit::tools::{self, ClassPath};

use super::{file, payloads};
use crate::support::{show, target};

const PLAIN: &str = r#"{"order/id":9007199254740993,"two words":["~a","^b","Köln\n",null,true],"price":19.99,
    "big":18446744073709551616,"exact":0.12345678901234567890123,"nested":{"empty":{}}}"#;

const RICH: &str = r#"[["red"],[1,"sym"],"x","Infinity","b7b4a7f0-9c96-4e4a-a687-fb5de9ef0c63",
    {"[1,2]":"pair"},{"12345":"long-key","other":"long-key"},{"shop/a":1,"shop/b":2}]"#;

#[test]
fn edn_and_transit_agree_with_clojure() {
    let mut java = ClassPath::resolve(&file("clojure.pom.xml"), "").unwrap().java().unwrap();
    java.args(tools::QUICK_JVM).arg("clojure.main").arg(file("peer.clj"));
    for format in ["edn", "transit-json", "transit-json-verbose", "transit-msgpack"] {
        let encoder = Encoder::new(&target(format), &Sources::default()).unwrap();
        java.args([format, &hex::encode(encoder.encode(PLAIN).unwrap())]);
    }
    let output = tools::run(&mut java).unwrap();
    let cached = Vec::from_iter((0..5000).map(|n| format!(r#"{{"name{}":"same"}}"#, n / 2)));
    let (cached, arena) = (format!("[{}]", cached.join(",")), Arena::new());
    assert_eq!(payloads(&output).len(), 5 * 4);
    for (words, payload) in payloads(&output) {
        let expected = match words[..] {
            ["plain", _] => PLAIN,
            ["scalar", _] => r#""paid""#,
            ["rich", _] => RICH,
            ["time", "edn"] => r#"["2026-01-01T00:00:00.123-00:00"]"#,
            ["time", _] => r#"["2026-01-01T00:00:00.123Z"]"#,
            _ => &cached,
        };
        let shown = show(words[1], &payload);
        let json = shown.strip_prefix(words[1]).unwrap_or_else(|| panic!("{words:?}: {shown}"));
        assert!(parse_json(json, &arena) == parse_json(expected, &arena), "{words:?}: {json:.400}");
    }
}

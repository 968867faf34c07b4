use poolsmith::base::input::Syntax;
use poolsmith::base::{Document, Pointer, Source, Unreadable};
use serde_json::json;

fn read(text: &str) -> Result<Document, String> {
    Source::new("", text.as_bytes()).document().map_err(|error| error.to_string())
}

#[test]
fn marks_and_utf16_read_like_plain_utf8() {
    let text = "\u{feff}{\"a\":\r\n\"é\"}";
    let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [text.as_bytes(), &little, &big] {
        assert_eq!(Source::new("", bytes).document().unwrap().value, json!({"a": "é"}));
    }
    assert!(Source::new("", &little[2..]).document().unwrap_err().to_string().contains("UTF-16"));
    assert!(read("a: 1\n\0b: 2").unwrap_err().contains("NUL"));
    assert!(matches!(Source::new("", b"a: caf\xe9").document(), Err(Unreadable::Encoding(_))));
}

#[test]
fn duplicate_keys_are_pointed_at() {
    for text in [r#"{"a": [{"k/1": 1, "k/1": 2}]}"#, "a:\n- k/1: 1\n  k/1: 2"] {
        assert_eq!(read(text).unwrap().duplicates, [Pointer::new("/a/0/k~11")]);
    }
}

#[test]
fn yaml_guesses_only_what_json_would() {
    let document = read("[no, True, 010, 0x10, 1_000, 2026-01-01, 7, 1.5, true, ~, '7', !!str 7]").unwrap();
    let expected = json!(["no", "True", "010", "0x10", "1_000", "2026-01-01", 7, 1.5, true, null, "7", "7"]);
    assert_eq!(document.value, expected);
}

#[test]
fn yaml_anchors_and_merge_keys_work() {
    let document = read("a: &base {x: 1, y: 2}\nb: {y: 3, <<: *base}").unwrap();
    assert_eq!(document.value["b"], json!({"x": 1, "y": 3}));
    assert!(document.duplicates.is_empty());
}

#[test]
fn a_stray_character_is_named() {
    assert!(read("// pools\n{\"a\": 1}").unwrap_err().contains("comment"));
    assert!(read("a:\u{a0}1\nb: 2\n").unwrap_err().contains("no-break space"));
    assert!(read("{“a”: 1}").unwrap_err().contains("curly quote"));
}

#[test]
fn several_yaml_documents_are_a_list() {
    assert_eq!(read("---\na: 1\n---\na: 2\n---\n").unwrap().value, json!([{"a": 1}, {"a": 2}]));
}

#[test]
fn hostile_input_is_refused_by_name() {
    let mut bomb = String::from("a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n");
    for level in 1..12 {
        bomb += &format!("a{level}: &a{level} [{}]\n", vec![format!("*a{}", level - 1); 10].join(","));
    }
    assert!(read(&bomb).unwrap_err().contains("aliases"));
    assert!(read(&"[".repeat(100_000)).unwrap_err().contains("nesting"));
    assert!(read(&format!("a: {}{}", "[".repeat(40), "]".repeat(40))).unwrap_err().contains("nesting"));
    for start in ["[", "a: ["] {
        assert!(read(&format!("{start}{}1]", r#"{"a":{}},"#.repeat(50_000))).unwrap_err().contains("too many"));
    }
    assert!(read("a: !Ref b").unwrap_err().contains("tag"));
    assert!(read(r#"{"a": 1 "b": 2}"#).unwrap_err().contains("JSON"));
}

#[test]
fn the_syntax_follows_from_how_a_file_begins() {
    for (text, expected) in [
        ("# pools\nkind: a\nscript: |\n  locals {", Syntax::Yaml),
        ("{kind: a}", Syntax::Yaml),
        ("\n[{\"kind\": 1}]", Syntax::Json),
        ("// pools\n{\"kind\": 1}", Syntax::Json),
        ("/* a * b */ # c\r\n// d\nresource \"a\" b {}", Syntax::Hcl),
        ("moved {\n}", Syntax::Hcl),
        ("region = 1", Syntax::Hcl),
    ] {
        assert_eq!(Source::new("", text).syntax.unwrap(), expected, "{text}");
    }
}

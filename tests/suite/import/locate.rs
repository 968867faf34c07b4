use poolsmith::base::input::Locator;
use poolsmith::base::{Pointer, Source};

fn found<'t>(text: &'t str, pointer: &str) -> &'t str {
    &text[Locator::new(&Source::new("", text)).find(text, &Pointer::new(pointer)).unwrap()]
}

#[test]
fn a_pointer_finds_its_entry_or_the_nearest_around_it() {
    let json = r#" {"é\"]": "}\\", "a/b": [1, {"c": null}], "twice": 1, "twice": 2} "#;
    assert_eq!(found(json, "/é\"]"), r#""é\"]": "}\\""#);
    assert_eq!(found(json, "/a~1b/1/c"), r#""c": null"#);
    assert_eq!(found(json, "/a~1b/1/missing/0"), r#"{"c": null}"#);
    assert_eq!(found(json, "/twice"), r#""twice": 2"#);

    let yaml = "é: ü # note\nspec:\n  list:\n    - a\n    - {b: 'c'}\n  last: 1\n\nafter: x\n";
    assert_eq!(found(yaml, "/spec/list/1/b"), "b: 'c'");
    assert_eq!(found(yaml, "/spec/list/1/missing"), "{b: 'c'}");
    assert_eq!(found(yaml, "/spec/missing"), "spec:\n  list:\n    - a\n    - {b: 'c'}\n  last: 1");
}

#[test]
fn yaml_documents_are_a_list_without_the_empty_ones() {
    assert_eq!(found("---\n---\na: 1\n---\na: 2\n", "/1/a"), "a: 2");
    assert_eq!(found("---\na: 1\n---\n", "/a"), "a: 1");
    assert_eq!(Locator::new(&Source::new("", "a: [")).find("a: [", &Pointer::ROOT), None);
}

//! The committed files that follow from the code. `POOLSMITH_BLESS=1 cargo test docs::` writes them anew.

mod pages;
mod tutorial;

use std::path::Path;

use poolsmith::CATALOG;

fn assert_current(file: &str, content: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    if std::env::var_os("POOLSMITH_BLESS").is_some() {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
    }
    let is_current = std::fs::read_to_string(path).is_ok_and(|committed| committed == content);
    assert!(is_current, "{file} is out of date. Run POOLSMITH_BLESS=1 cargo test docs::");
}

#[test]
fn the_openapi_file_is_current() {
    assert_current("openapi/openapi.json", &format!("{:#}\n", poolsmith::server::http::openapi_document()));
}

#[test]
fn every_reference_in_the_openapi_file_resolves() {
    let document = poolsmith::server::http::openapi_document();
    for rest in document.to_string().split(r##""$ref":"#"##).skip(1) {
        let pointer = rest.split('"').next().unwrap();
        assert!(document.pointer(pointer).is_some(), "{pointer}");
    }
}

#[test]
fn the_reference_pages_are_current() {
    assert_current("docs/reference/README.md", &pages::index());
    assert_current("docs/reference/rules.md", &pages::general_rules());
    for kind in CATALOG.kinds {
        assert_current(&format!("docs/reference/{}.md", kind.name), &pages::kind(kind));
    }
}

#[test]
fn the_docs_list_every_problem_code_with_its_status() {
    let page = include_str!("../../../docs/api.md");
    for name in
        poolsmith::server::http::openapi_document()["components"]["schemas"]["ProblemCode"]["enum"].as_array().unwrap()
    {
        let code: poolsmith::server::http::Code = serde_json::from_value(name.clone()).unwrap();
        let row = format!("| {} | `{}` |", code.status().as_u16(), name.as_str().unwrap());
        assert!(page.contains(&row), "docs/api.md lacks {row}");
    }
}

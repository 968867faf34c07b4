//! No input panics, overflows the stack or grows without bound. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` turn the
//! properties into a longer fuzz run.

use poolsmith::base::input::Locator;
use poolsmith::base::{Expr, Pointer, Source};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::{CDK, MODULE, STATE, errors, lines, node_group, read, try_read};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "", "\"", "${", "$${", "%{", "}", "{", "[", "]", "(", ")", "\n", "\r", "\\", ",", "=", ":", ".", "*", "-", "!", "?", "~",
    "<<-E\n", "\nE\n", "/*", "#", "é", "\u{91}", "\\ud800", "null", "true", "0", "1e999", "-9223372036854775808", "[]", "{}",
    "local.tags", "local.taints", "taint.value", "var.a", "for k, v in ", "%{ if true }", "%{ endif }", "toset(", "try(",
    "\"$expr\"", "\"$dynamic\"", "\"dynamic\"", "\"password\"", "\"lifecycle\"", "\"a\"", "...", "=>", " ",
];

fn config() -> ProptestConfig {
    let default = ProptestConfig::default();
    let rng_seed = if default.rng_seed == RngSeed::Random { RngSeed::Fixed(6) } else { default.rng_seed };
    ProptestConfig { rng_seed, failure_persistence: None, ..default }
}

fn soup() -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES), 0..10).prop_map(|pieces| pieces.concat())
}

/// Edits of bytes mostly break the syntax. Edits of whole words and lines reach further in.
fn mutated() -> impl Strategy<Value = String> {
    let edit = (any::<Index>(), any::<Index>(), prop::option::of(select(PIECES)));
    let cut = select(&["", " ", "\"", "\n"][..]);
    (select(&[MODULE, CDK, STATE][..]), cut, prop::collection::vec(edit, 1..4)).prop_map(|(file, cut, edits)| {
        let mut parts: Vec<&str> = file.split(cut).collect();
        for (target, source, piece) in edits {
            *target.get_mut(&mut parts) = piece.unwrap_or(*source.get(&parts));
        }
        parts.join(cut)
    })
}

fn assert_sound(file: &str) {
    Locator::new(&Source::new("", file))
        .find(file, &Pointer::new("/resource/0"))
        .inspect(|span| assert!(file.get(span.clone()).is_some()));
    let Ok(imported) = try_read(file) else { return };
    assert!(json!(imported).to_string().len() < 100_000);
    assert!(imported.findings.iter().filter_map(|found| found.span.clone()).all(|span| file.get(span).is_some()));
    if errors(&imported).is_empty() && !imported.pools.is_empty() {
        let again = read(super::rendered(&imported, Default::default()));
        assert_eq!((lines(&again, "import-not-carried"), again.pools.len()), (vec![], imported.pools.len()));
        assert!(again.findings.iter().all(|found| found.finding.pool.is_none() || !found.finding.is_error()));
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn mutated_files_are_read_or_refused(file in mutated()) {
        assert_sound(&file);
    }

    #[test]
    fn random_bytes_are_read_or_refused(bytes in prop::collection::vec(any::<u8>(), 0..64), text in soup()) {
        prop_assert!(try_read(&bytes).map_or_else(|cause| !cause.is_empty(), |imported| imported.pools.is_empty()));
        assert_sound(&text);
    }

    #[test]
    fn any_expression_is_read_or_refused(source in soup()) {
        if let Ok(parsed) = Expr::parse(&source) {
            prop_assert_eq!(Expr::parse(&parsed.text).map(|again| again.references), Ok(parsed.references));
        }
        assert_sound(&MODULE.replace("\"SPOT\"", &source));
        assert_sound(&CDK.replace("\"demo\"", &json!(source).to_string()));
    }
}

fn with_locals(definition: impl Fn(usize) -> String, count: usize) -> String {
    let locals: String = (1..=count).map(|n| format!("l{n} = {}\n", definition(n - 1))).collect();
    node_group("web", &format!("version = local.l{count}")) + &format!("locals {{\nl0 = \"x\"\n{locals}}}")
}

#[test]
fn locals_that_double_or_chain_without_end_stay_references() {
    let files = [
        with_locals(|n| format!("\"${{local.l{n}}}${{local.l{n}}}\""), 100),
        with_locals(|n| format!("[local.l{n}, local.l{n}]"), 100),
        with_locals(|n| format!("local.l{n}"), 5000),
    ];
    for file in files {
        assert!(read(file).pools[0].spec["version"]["$expr"].as_str().unwrap().starts_with("local.l"));
    }
}

#[test]
fn nested_dynamic_blocks_stop_expanding() {
    let opening = "dynamic \"a\" {\nfor_each = [1, 2, 3, 4, 5, 6, 7, 8, 9]\ncontent {\n";
    let imported = read(node_group("web", &(opening.repeat(12) + &"}\n}\n".repeat(12))));
    assert!(errors(&imported).iter().any(|message| message.contains("expand to more")));
    assert!(json!(imported).to_string().len() < 4 << 20);
}

#[test]
fn depth_is_refused_on_a_default_stack() {
    for (opening, closing) in
        [("[", "]"), ("[for a in ", " : a]"), ("\"${", "}\""), ("-", ""), ("1 ? 1 : ", ""), ("1 + ", "")]
    {
        for depth in [62, 100_000] {
            let source = format!("{}1{}", opening.repeat(depth), closing.repeat(depth));
            let in_json = CDK.replace("\"demo\"", &json!(format!("${{{source}}}")).to_string());
            for file in [node_group("web", &format!("version = {source}")), in_json] {
                let is_refused = try_read(file).map_or(true, |imported| !errors(&imported).is_empty());
                assert!(is_refused || depth == 62, "{opening}");
            }
        }
    }
    let deep = CDK.replace("\"demo\"", &("[".repeat(100_000) + &"]".repeat(100_000)));
    assert_eq!(lines(&read(deep), "import-not-carried"), [11]);
}

#[test]
fn an_object_that_would_take_minutes_to_parse_is_refused() {
    let entries: String = (0..50_000).map(|n| format!("k{n} = \"}}{{\" # }}\n")).collect();
    assert!(try_read(format!("locals {{\na = {{\n{entries}}}\n}}")).unwrap_err().contains("larger objects"));
}

#[test]
fn a_flood_of_other_resources_hides_no_error() {
    let others: String = (0..1000).map(|n| format!("resource \"a\" \"b{n}\" {{}}\n")).collect();
    let imported = read(others + &node_group("web", "disk_sise = 1"));
    assert!(imported.findings_truncated && imported.findings.len() < 300);
    assert_eq!(lines(&imported, "unknown-argument"), [1010]);
}

//! Any text comes back from Terraform's evaluation as it went in, but for Unicode normalisation.

use std::collections::BTreeSet;

use poolsmith::CATALOG;
use poolsmith::engine::render;
use poolsmith::engine::render::{Format, Options};
use poolsmith::model::{Settings, Stack, Variable};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Map, Value, json};
use unicode_normalization::UnicodeNormalization;

use super::Random;
use crate::support::pools::{self, EKS};
use crate::support::terraform::{Folder, Tool};

const RANDOM_TEXTS: usize = 2000;
const TEXTS_IN_A_POOL: usize = 20;

/// What means something to a template, to either syntax, or to normalisation.
const PIECES: &[&str] = &[
    "$",
    "%",
    "{",
    "}",
    "${",
    "%{",
    "$${",
    "%%{",
    "~",
    "\"",
    "\\",
    "\r",
    "\n",
    "\t",
    "\0",
    " ",
    "#",
    "//",
    "/*",
    "<<A",
    "=",
    ".",
    "a",
    "n",
    "u0041",
    "for",
    "null",
    "1",
    "${1+1}",
    "%{ if true }",
    "\u{feff}",
    "\u{301}",
    "\u{303}",
    "\u{338}",
    "\u{2126}",
    "\u{fb01}",
    "\u{85}",
    "\u{91}",
    "\u{92}",
    "\u{2028}",
    "\u{200d}",
    "é",
    "节",
    "😀",
];

/// No two are the same once normalised, so that they can be keys of one map.
fn texts() -> Vec<String> {
    let mut random = Random::seeded();
    let piece = prop_oneof![
        5 => select(&PIECES[..13]).prop_map(String::from),
        4 => select(PIECES).prop_map(String::from),
        1 => any::<char>().prop_map(String::from),
    ];
    let text = prop::collection::vec(piece, 2..8).prop_map(|pieces| pieces.concat());
    let simple = PIECES.iter().chain(&[""]).map(|piece| (*piece).to_owned());
    let mut seen = BTreeSet::new();
    simple.chain((0..RANDOM_TEXTS).map(|_| random.draw(&text))).filter(|text| seen.insert(normalised(text))).collect()
}

fn normalised(text: &str) -> String {
    text.nfc().collect()
}

/// Each text as a key and as its value.
fn doubled(texts: &[String]) -> Value {
    texts.iter().map(|text| (text.clone(), text.clone())).collect()
}

/// Holds each text in a pool's spec and `for_each`, and in a variable's default and description.
fn stack_of(batches: &[&[String]]) -> Stack {
    let (mut members, mut settings) = (Vec::new(), Settings::default());
    for (index, batch) in batches.iter().enumerate() {
        let pool = |name: &str, tags: Value, terraform: Value| {
            pools::read(
                &json!({"name": format!("{name}{index}"), "kind": EKS, "spec": {"tags": tags}, "terraform": terraform}),
            )
        };
        members.push(pool("spec", doubled(batch), json!({})));
        members.push(pool("default", json!({"$expr": format!("var.v{index}")}), json!({})));
        if index % 10 == 0 {
            members.push(pool("each", json!({}), json!({"for_each": batch})));
        }
        let variable =
            Variable { default: Some(doubled(batch)), description: Some(batch.concat()), ..Variable::default() };
        settings.variables.insert(format!("v{index}"), variable);
    }
    // With no provider to require, as the built-in terraform_data will stand in for the kind.
    Stack { constraints: Default::default(), ..Stack::standalone(members, settings, &CATALOG) }
}

/// A provider could change the text. `terraform_data` gives back whatever its `input` is.
fn with_builtin_resource(file: &str) -> String {
    file.replace(EKS, "terraform_data").replace("\"tags\":", "\"input\":").replace("\n  tags ", "\n  input ")
}

fn assert_text_survives(format: Format) {
    let texts = texts();
    let batches: Vec<&[String]> = texts.chunks(TEXTS_IN_A_POOL).collect();
    let options = Options { outputs: Some(false), format, ..Options::default() };
    let (name, file) = (format.file_name("text"), render::render(&stack_of(&batches), options, &CATALOG).unwrap());
    for tool in Tool::BOTH {
        let folder = Folder::new(tool);
        let plan = folder.write(&name, with_builtin_resource(&file)).plan(&[]).unwrap().0;
        let planned =
            |name: String| plan["resource_changes"].as_array().unwrap().iter().filter(move |one| one["name"] == name);
        for (index, batch) in batches.iter().enumerate() {
            let expected: Map<_, _> = batch.iter().map(|text| (normalised(text), normalised(text).into())).collect();
            for name in ["spec", "default"] {
                let input = &planned(format!("{name}{index}")).next().unwrap()["change"]["after"]["input"];
                assert_eq!(input.as_object(), Some(&expected), "{tool:?}: {name}");
            }
            if index % 10 == 0 {
                let keys: BTreeSet<_> =
                    planned(format!("each{index}")).map(|copy| copy["index"].as_str().unwrap()).collect();
                assert_eq!(keys, expected.keys().map(String::as_str).collect(), "{tool:?}: for_each");
            }
            let description = &plan["configuration"]["root_module"]["variables"][format!("v{index}")]["description"];
            assert_eq!(description.as_str(), Some(&*normalised(&batch.concat())), "{tool:?}: description");
        }
        // The stand-in's longer name would upset the alignment.
        folder.write(&name, &file).succeed(&["fmt", "-check", "-diff"]);
    }
}

#[test]
#[ignore = "needs OpenTofu and Terraform"]
fn in_json() {
    assert_text_survives(Format::Json);
}

#[test]
#[ignore = "needs OpenTofu and Terraform"]
fn in_hcl() {
    assert_text_survives(Format::Hcl);
}

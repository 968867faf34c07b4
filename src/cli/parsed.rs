//! A file read as a document, before it is known whether it holds pools.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::files::{File, Sort};
use super::threads;
use crate::base::input::Syntax;
use crate::base::{Document, Unreadable, input};

pub struct Parsed {
    pub file: File,
    pub document: Result<Document, Unreadable>,
}

impl Parsed {
    pub fn new(file: File) -> Self {
        threads::warm_up(&file);
        Self { document: Document::from_bytes(&file.bytes, Syntax::Any), file }
    }

    pub fn is_terraform(&self) -> bool {
        static BLOCK: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?m)^(resource|data|variable|provider|module|locals|terraform)( +[\w"-]+)* *\{"#)
                .expect("a valid pattern")
        });
        let value = self.document.as_ref().map_or(&Value::Null, |document| &document.value);
        let first = value.get(0).unwrap_or(value);
        let has = |keys: &[&str]| keys.iter().any(|key| first.get(key).is_some());
        !has(&["kind", "spec", "pools", "pool", "items"])
            && (Sort::Terraform.includes(&self.file.name)
                || has(&["resource", "data", "terraform_version", "format_version"])
                || input::decode(&self.file.bytes).is_ok_and(|text| BLOCK.is_match(&text)))
    }
}

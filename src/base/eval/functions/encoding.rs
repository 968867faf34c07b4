//! Functions that encode and decode.

use std::net::Ipv4Addr;
use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use regex::Regex;
use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use super::{Arguments, Function, function};
use crate::base::Source;
use crate::base::eval::value::{NODE_BYTES, key_of};
use crate::base::eval::{Cause, Outcome, Stop, Type, Value};
use crate::base::input::Syntax;

pub const ALL: &[Function] = &[
    function("base64decode", 1..=1, Type::String, base64decode),
    function("base64encode", 1..=1, Type::String, |call| Ok(BASE64_STANDARD.encode(&*call[0].text()?).as_str().into())),
    function("cidrsubnet", 3..=3, Type::String, cidrsubnet),
    function("jsondecode", 1..=1, Type::Unknown, jsondecode),
    function("jsonencode", 1..=1, Type::String, jsonencode),
    function("sha256", 1..=1, Type::String, |call| Ok(hex::encode(Sha256::digest(&*call[0].text()?)).as_str().into())),
    function("yamldecode", 1..=1, Type::Unknown, yamldecode),
];

fn base64decode(call: &Arguments) -> Outcome {
    let bytes = BASE64_STANDARD.decode(&*call[0].text()?).map_err(|_| Stop::Unknown)?;
    str::from_utf8(&bytes).map(Into::into).map_err(|_| Stop::Unknown)
}

fn cidrsubnet(call: &Arguments) -> Outcome {
    let (prefix, bits, number) = (call[0].text()?, call[1].whole()?, call[2].whole()?);
    let subnet = || {
        let (address, length) = prefix.split_once('/')?;
        let (address, length) =
            (i64::from(address.parse::<Ipv4Addr>().ok()?.to_bits()), i64::from(length.parse::<u8>().ok()?));
        let free =
            Some(32 - length - bits).filter(|free| bits >= 0 && *free >= 0 && (0..1 << bits).contains(&number))?;
        let network = address >> (32 - length) << (32 - length) | number << free;
        Some(format!("{}/{}", Ipv4Addr::from_bits(u32::try_from(network).ok()?), length + bits))
    };
    Ok(subnet().ok_or(Stop::Unknown)?.as_str().into())
}

fn jsonencode(call: &Arguments) -> Outcome {
    // Go escapes more than JSON must, and writes small fractions without an exponent.
    let has_fraction = call[0].holds(&|part| part.ty() == Type::Number && part.whole().is_err());
    let json = call[0].to_json().filter(|_| !has_fraction).ok_or(Stop::Unknown)?.to_string();
    if json.contains("\\b") || json.contains("\\f") || !json.is_ascii() {
        return Err(Stop::Unknown);
    }
    Ok(json.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026").as_str().into())
}

fn document(call: &Arguments, syntax: Syntax) -> Outcome<Json> {
    // A float would hide that a number has more digits than it holds.
    static LONG_FRACTION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[0-9]\.[0-9]{10}|[0-9]{6}\.[0-9]|[0-9][eE]-[0-9]{3}").expect("a valid pattern"));
    let text = call[0].text()?;
    (call.spend)(text.len().saturating_mul(NODE_BYTES / 4))?;
    let document = Source { name: String::new(), text: text.to_string(), syntax: Ok(syntax) }.document();
    let document = document.ok().filter(|document| document.duplicates.is_empty() && !LONG_FRACTION.is_match(&text));
    Ok(document.ok_or(Stop::Unknown)?.value)
}

fn jsondecode(call: &Arguments) -> Outcome {
    Ok((&document(call, Syntax::Json)?).into())
}

fn yamldecode(call: &Arguments) -> Outcome {
    let has_more_documents = call[0].text()?.contains("\n---");
    let value = from_yaml(&document(call, Syntax::Yaml).ok().filter(|_| !has_more_documents).ok_or(Stop::Unknown)?);
    (call.spend)(value.weight()).map(|()| value)
}

/// Terraform reads more bare words as booleans, numbers and dates than we do, and a document does not say which were bare.
fn from_yaml(json: &Json) -> Value {
    static DOUBTFUL: LazyLock<Regex> = LazyLock::new(|| {
        let words = "y|n|yes|no|on|off|true|false|null|[-+]?[.](inf|nan)";
        let numbers = "[-+]?(0[xob][0-9a-f_]+|[0-9_:]*[.]?[0-9_]+[.]?(e[-+]?[0-9]+)?)|[0-9]{4}-[0-9]+-[0-9]+([ t].*)?";
        Regex::new(&format!("^(?i:{words}|{numbers})$")).expect("a valid pattern")
    });
    // What JSON reads too was in quotes, or it would not be text.
    let is_doubtful = |text: &str| DOUBTFUL.is_match(text) && serde_json::from_str::<Json>(text).is_err();
    match json {
        Json::String(text) if is_doubtful(text) => Cause::Function("yamldecode".into()).into(),
        Json::Array(items) => Value::tuple(items.iter().map(from_yaml).collect()),
        Json::Object(entries) if entries.keys().any(|key| DOUBTFUL.is_match(key)) => {
            Cause::Function("yamldecode".into()).into()
        }
        Json::Object(entries) => Value::object(entries.iter().map(|(key, value)| (key_of(key), from_yaml(value)))),
        _ => json.into(),
    }
}

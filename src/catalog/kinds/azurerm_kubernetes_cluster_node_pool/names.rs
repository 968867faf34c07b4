//! The names of the pool, of its tags, and of the temporary pool that replaces it during a rebuild.

use super::{PROVIDER_SOURCE, is};
use crate::catalog::prelude::*;

pub const RULES: &[&Rule] = &[&RESERVED, &WINDOWS_LENGTH, &TEMPORARY_NAME, &TAG_NAME];

const LONGEST: usize = 12;
const LONGEST_ON_WINDOWS: usize = 6;

const RESERVED: Rule = Rule {
    id: "aks-name-reserved",
    level: Level::Error,
    reason: "AKS keeps the name aksmanagedap for a pool of its own.",
    remedy: "Choose another name.",
    source: "Azure/AKS: CHANGELOG.md, release 2025-04-27",
    example: Example::Spec(r#"{"name": "aksmanagedap"}"#),
    check: Check::Limits,
};

const WINDOWS_LENGTH: Rule = Rule {
    id: "aks-windows-name",
    level: Level::Error,
    reason: "AKS refuses a Windows pool whose name is longer than 6 characters. The provider allows 12.",
    remedy: "Shorten the name.",
    source: "MicrosoftDocs/azure-aks-docs: create-node-pools.md",
    example: Example::Spec(r#"{"name": "windows", "os_type": "Windows"}"#),
    check: Check::Pool(|Context { spec, .. }, report| {
        let name = spec.get("name");
        if let Some(text) = name.text().filter(|text| is_too_long_for_windows(spec, text)) {
            report.at(&name, format!("A Windows pool's name has at most 6 characters. Shorten {}.", quoted(text)));
        }
    }),
};

/// False for a name that is too long for any pool, which has its own finding.
fn is_too_long_for_windows(spec: &SpecValue, name: &str) -> bool {
    is(spec, "os_type", "Windows") && (LONGEST_ON_WINDOWS + 1..=LONGEST).contains(&name.len())
}

const TEMPORARY_NAME: Rule = Rule {
    id: "aks-stand-in-name",
    level: Level::Warning,
    reason: "A rebuild ends by deleting the temporary pool, so giving it the pool's own name leaves no pool at all. \
             On Windows, a long name stops the rebuild.",
    remedy: "Give temporary_name_for_rotation a name that no pool has, of at most 6 characters on Windows.",
    source: PROVIDER_SOURCE,
    example: Example::Spec(r#"{"temporary_name_for_rotation": "apps"}"#),
    check: Check::Pool(|Context { spec, .. }, report| {
        let temporary = spec.get("temporary_name_for_rotation");
        if let Some(fault) = temporary_name_fault(spec) {
            report.at(&temporary, fault).fix(temporary.set(free_name(spec)));
        }
    }),
};

/// Why a rebuild would go wrong with the temporary name that the spec has.
pub fn temporary_name_fault(spec: &SpecValue) -> Option<String> {
    let temporary = spec.get("temporary_name_for_rotation");
    if temporary.written().filter(|written| !written.is_null())? == spec.get("name").written()? {
        return Some(
            "The temporary pool has this pool's own name, so a rebuild deletes the pool for good. Rename it.".into(),
        );
    }
    let name = temporary.text().filter(|name| is_too_long_for_windows(spec, name))?;
    Some(format!("A Windows pool's name has at most 6 characters, so a rebuild fails. Shorten {}.", quoted(name)))
}

/// A name for the temporary pool that is valid and is not the pool's own.
pub fn free_name(spec: &SpecValue) -> String {
    let longest = if is(spec, "os_type", "Linux") { LONGEST } else { LONGEST_ON_WINDOWS };
    let name = spec.get("name").text().unwrap_or("rot");
    // Siblings mostly differ at the end of their names, so that is the part to keep.
    let marked = |mark: &str| {
        let excess = (name.chars().count() + mark.len()).saturating_sub(longest);
        if excess == 0 { format!("{name}{mark}") } else { mark.chars().chain(name.chars().skip(excess)).collect() }
    };
    Some(marked("tmp")).filter(|temporary| temporary != name).unwrap_or_else(|| marked("rot"))
}

const TAG_NAME: Rule = Rule {
    id: "aks-tag-name",
    level: Level::Error,
    reason: "Azure refuses a tag whose name holds one of < > % & \\ ? and /. The provider checks only the length.",
    remedy: "Use another character, such as an underscore in place of a slash.",
    source: "MicrosoftDocs/azure-docs: tag-resources.md",
    example: Example::Spec(r#"{"tags": {"example.com/team": "web"}}"#),
    check: Check::Limits,
};

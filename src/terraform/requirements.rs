//! The versions of the providers that someone's Terraform asks for.

use crate::base::Expression;
use crate::model::{Catalog, Settings};

/// That of an entry of `required_providers`.
pub fn constraint(entry: &Expression) -> Option<&str> {
    field(entry, "version").unwrap_or(entry).as_text()
}

pub fn field<'e>(entry: &'e Expression, name: &str) -> Option<&'e Expression> {
    let Expression::Object(entries, _) = entry else { return None };
    entries.iter().find(|(key, _)| key.as_text() == Some(name)).map(|(_, value)| value)
}

/// Settings in which each provider has all the constraints that are given for it, by its name or its source.
pub fn settings(constraints: impl IntoIterator<Item = (String, String)>, catalog: &Catalog) -> Settings {
    let mut settings = Settings::default();
    for (source, constraint) in constraints {
        let Some(provider) = source.rsplit('/').next().and_then(|name| catalog.provider(&name.to_lowercase())) else {
            continue;
        };
        let all = settings.providers.entry(provider.name.into()).or_default().version.get_or_insert_default();
        if !constraint.is_empty() && !all.split(", ").any(|known| known == constraint) && all.len() < 1000 {
            *all = if all.is_empty() { constraint } else { format!("{all}, {constraint}") };
        }
    }
    settings
}

//! How Google Cloud writes locations, releases and the names of resources.

use crate::catalog::prelude::regex;
use crate::model::{ArgumentEdit, KubernetesVersion};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    pub region: &'a str,
    pub is_zone: bool,
}

impl<'a> Location<'a> {
    /// Reads a region such as `us-east4` or a zone such as `us-east4-a`, by its form alone.
    pub fn parse(text: &'a str) -> Option<Self> {
        let parts = regex!("^((?:[a-z]+-)+[a-z]+[0-9]+)(-[a-z][a-z0-9]*)?$").captures(text)?;
        Some(Self { region: parts.get(1)?.as_str(), is_zone: parts.get(2).is_some() })
    }
}

/// The major and minor version of a full release, such as `1.34.6-gke.200`.
pub fn release(text: &str) -> Option<(u32, u32)> {
    let KubernetesVersion { major, minor, patch, suffix } = KubernetesVersion::parse(text)?;
    let build = patch.and(suffix.strip_prefix("-gke."))?;
    (!build.is_empty() && build.bytes().all(|byte| byte.is_ascii_digit())).then_some((major, minor))
}

/// The last part of a resource's name or link.
pub fn short_name(link: &str) -> &str {
    link.rsplit_once('/').map_or(link, |(_, name)| name)
}

/// Whether the provider takes the new name or link for the old one. A link may be cut to a name, but not the reverse.
pub fn names_the_same(edit: &ArgumentEdit) -> bool {
    edit.from.text().zip(edit.to.text()).is_some_and(|(old, new)| {
        let [old_path, new_path] = [old, new].map(|link| link.split_once("projects/").map(|(_, path)| path));
        short_name(old) == new || (old_path.is_some() && old_path == new_path)
    })
}

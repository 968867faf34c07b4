//! JSON Pointers (RFC 6901), built on the way down a document.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A JSON Pointer (RFC 6901).
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
#[schema(example = "/spec/instance_types/0")]
pub struct Pointer(String);

impl Pointer {
    pub const ROOT: Self = Self(String::new());

    /// Takes text that is already escaped, such as `/terraform/count`.
    pub fn new(escaped: impl Into<String>) -> Self {
        Self(escaped.into())
    }

    pub fn key(&self, key: &str) -> Self {
        let is_plain = key.bytes().all(|byte| byte != b'~' && byte != b'/');
        if is_plain { self.then(key) } else { self.then(&key.replace('~', "~0").replace('/', "~1")) }
    }

    pub fn index(&self, index: usize) -> Self {
        self.then(itoa::Buffer::new().format(index))
    }

    fn then(&self, token: &str) -> Self {
        let mut text = String::with_capacity(self.0.len() + token.len() + 1);
        text.push_str(&self.0);
        text.push('/');
        text.push_str(token);
        Self(text)
    }

    pub fn parent(&self) -> Self {
        Self::new(self.0.rsplit_once('/').map_or("", |(parent, _)| parent))
    }

    pub fn tokens(&self) -> impl DoubleEndedIterator<Item = Cow<'_, str>> {
        self.0.strip_prefix('/').into_iter().flat_map(|rest| rest.split('/')).map(|token| {
            if token.contains('~') { Cow::Owned(token.replace("~1", "/").replace("~0", "~")) } else { token.into() }
        })
    }

    /// The rest of this pointer, if it is at or beneath `ancestor`.
    pub fn beneath(&self, ancestor: &str) -> Option<Self> {
        self.0.strip_prefix(ancestor).filter(|rest| rest.is_empty() || rest.starts_with('/')).map(Self::new)
    }

    pub fn is_within(&self, ancestor: &str) -> bool {
        self.beneath(ancestor).is_some()
    }

    /// A place in a spec as Terraform's users know it, such as `taint[0].effect`.
    pub fn as_terraform_path(&self) -> String {
        let inside =
            ["/spec", "/terraform"].into_iter().find_map(|field| self.beneath(field)).unwrap_or_else(|| self.clone());
        let step = |token: Cow<'_, str>| match &*token {
            "-" => String::new(),
            _ if token.parse::<usize>().is_ok() => format!("[{token}]"),
            _ if super::is_identifier(&token) => format!(".{token}"),
            _ => format!("[{}]", super::quoted(&token)),
        };
        let path: String = Self::new(inside.0.replace("/$dynamic/content", "")).tokens().map(step).collect();
        path.trim_start_matches('.').into()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl AsRef<Self> for Pointer {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

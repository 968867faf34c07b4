//! The IDs of Azure Resource Manager.

use std::fmt;

/// What follows `/providers/` in the IDs of one type, with a word in capitals for each name.
#[derive(Clone, Copy, Debug)]
pub struct ResourceType(pub &'static str);

impl ResourceType {
    /// The ID with Azure's own capitals and slashes, or `None` if it is not of this type.
    pub fn respell(self, id: &str) -> Option<String> {
        let form = self.to_string();
        let mut given = id.trim().trim_matches('/').split('/');
        let mut proper = String::new();
        for wanted in form.split('/').skip(1) {
            let segment = given.next().filter(|segment| !segment.is_empty())?;
            let is_name = wanted.bytes().all(|byte| byte.is_ascii_uppercase());
            proper.push('/');
            proper.push_str(if is_name { segment } else { segment.eq_ignore_ascii_case(wanted).then_some(wanted)? });
        }
        given.next().is_none().then_some(proper)
    }
}

impl fmt::Display for ResourceType {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "/subscriptions/ID/resourceGroups/GROUP/providers/{}", self.0)
    }
}

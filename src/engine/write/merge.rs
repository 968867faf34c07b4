use serde::Serialize;

use super::Refusal;
use crate::base::input::merge_patch;
use crate::base::{Document, limits};

/// What is stored, with a patch applied, to be checked like any other input.
pub fn patched(stored: &impl Serialize, patch: Document) -> Result<Document, Refusal> {
    let mut value = serde_json::to_value(stored).unwrap_or_default();
    merge_patch(&mut value, patch.value);
    // Or patches could grow it until it can no longer be sent whole.
    if value.to_string().len() > limits::POOL_BYTES {
        return Err(Refusal::TooLarge);
    }
    Ok(Document { value, duplicates: patch.duplicates })
}

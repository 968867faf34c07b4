//! Bounds the work that a file can ask for.

use std::cell::Cell;

/// Enough for the most pools that a stack can hold. A unit is roughly a byte of memory or one comparison.
const UNITS: usize = 100_000_000;

#[derive(Debug)]
pub struct Budget(Cell<Option<usize>>);

impl Default for Budget {
    fn default() -> Self {
        Self(Cell::new(Some(UNITS)))
    }
}

impl Budget {
    /// `None` from the first time that too little is left.
    pub fn spend(&self, units: usize) -> Option<()> {
        self.0.set(self.0.get().and_then(|left| left.checked_sub(units)));
        self.0.get().map(drop)
    }

    pub fn is_spent(&self) -> bool {
        self.0.get().is_none()
    }
}

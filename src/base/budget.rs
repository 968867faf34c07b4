//! Bounds the work that a file can ask for.

use std::cell::Cell;

/// Enough for the most pools that a stack can hold. A unit is roughly a byte of memory or one comparison.
const UNITS: usize = 100_000_000;

#[derive(Debug)]
pub struct Budget(Cell<Option<usize>>);

impl Default for Budget {
    fn default() -> Self {
        Self::of(UNITS)
    }
}

impl Budget {
    pub fn of(units: usize) -> Self {
        Self(Cell::new(Some(units)))
    }

    pub fn left(&self) -> usize {
        self.0.get().unwrap_or(0)
    }

    /// `None` from the first time that too little is left.
    pub fn spend(&self, units: usize) -> Option<()> {
        self.0.set(self.0.get().and_then(|left| left.checked_sub(units)));
        self.0.get().map(drop)
    }

    pub fn is_spent(&self) -> bool {
        self.0.get().is_none()
    }
}

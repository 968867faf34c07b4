//! The threads that check many pools side by side.

use crate::base::limits::THREAD_STACK_BYTES;

/// Only the first call does anything.
pub fn start() {
    // With smaller stacks, each expression would get one of its own.
    let _ = rayon::ThreadPoolBuilder::new().stack_size(THREAD_STACK_BYTES).use_current_thread().build_global();
}

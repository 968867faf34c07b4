//! The threads that check many pools side by side.

use super::files::File;
use crate::base::limits::THREAD_STACK_BYTES;
use crate::catalog::kinds;
use crate::engine::check::check_alone;

/// Only the first call does anything.
pub fn start() {
    // With smaller stacks, each expression would get one of its own.
    let _ = rayon::ThreadPoolBuilder::new().stack_size(THREAD_STACK_BYTES).use_current_thread().build_global();
}

/// The first check of a kind loads its description, patterns and machine types. Another thread can do that while a large
/// file is parsed.
pub fn warm_up(file: &File) {
    const LARGE: usize = 64 << 10;
    let Some(head) = file.bytes.get(..LARGE).map(|head| String::from_utf8_lossy(head).into_owned()) else { return };
    start();
    rayon::spawn(move || {
        for kind in kinds::ALL.iter().filter(|kind| head.contains(kind.name)) {
            check_alone(kind.example().into());
        }
    });
}

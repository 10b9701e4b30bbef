//! Two jobs at once, without the cost of starting a pool of threads.

use std::thread;

/// As much as the first thread has, for which the limits on nesting are set.
const STACK_BYTES: usize = 8 << 20;

/// Runs `theirs` on a second thread. If that cannot be had, it runs after `ours`.
pub(super) fn both<A, B: Send>(ours: impl FnOnce() -> A, mut theirs: impl FnMut() -> B + Send) -> (A, B) {
    let (first, second) = thread::scope(|scope| {
        let helper = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, &mut theirs);
        (ours(), helper.ok().and_then(|helper| helper.join().ok()))
    });
    (first, second.unwrap_or_else(theirs))
}

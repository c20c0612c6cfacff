//! The system allocator, asking Linux for huge pages under large blocks.
//!
//! Faulting in small pages is otherwise a third of the time on models of some megabytes.
//! When memory runs out it ends the program with a message, where Rust would abort.
#![allow(unsafe_code, reason = "an allocator is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering};

/// Whether the process is the program's own. Another's gets the null pointer, which it may be ready for.
pub(crate) static ENDS_PROCESS: AtomicBool = AtomicBool::new(false);

const PAGE: usize = 1 << 12;
const LARGE: usize = 1 << 22;

/// The allocator for a process that solves.
#[derive(Debug)]
pub struct HugePages;

/// Has large blocks go back to the system when they are freed. Otherwise each thread keeps its own, and
/// together they pass a limit on memory.
#[cfg(target_env = "gnu")]
pub(crate) fn return_freed_blocks() {
    // SAFETY: the call takes no pointer, and only changes where later blocks come from.
    unsafe { libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 17) };
}

fn advise(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() && ENDS_PROCESS.load(Ordering::Relaxed) {
        run_out();
    }
    if size >= LARGE && !block.is_null() {
        let offset = block.addr() % PAGE;
        // SAFETY: this advice changes no contents and no access rights, and failure is harmless.
        unsafe {
            libc::madvise(block.wrapping_sub(offset).cast(), offset + size, libc::MADV_HUGEPAGE)
        };
    }
    block
}

#[cold]
fn run_out() -> ! {
    const MESSAGE: &[u8] =
        b"error: out of memory; a lower --memory-limit makes the solver use less\n";
    crate::signals::discard_without_waiting();
    // SAFETY: the pointer and the length are those of a constant. Neither call allocates.
    unsafe {
        libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
        libc::_exit(2)
    }
}

// SAFETY: each method passes its arguments to the system allocator, and returns what that returns.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advise(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advise(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        advise(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

//! The `nmrf` program.

use std::process::ExitCode;

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: nmrf_cli::HugePages = nmrf_cli::HugePages;

fn main() -> ExitCode {
    nmrf_cli::main(std::env::args_os()).into()
}

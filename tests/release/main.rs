//! What is shipped. The ignored tests are slow or need tools: `make test-release` runs them.
#![cfg(unix)]

mod archive;
mod cargo_install;
mod krew;
mod manifest;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod old_linux;
mod support;
mod workflows;

//! What is shipped. The ignored tests are slow or need tools: `make test-release` runs them.
#![cfg(unix)]

mod archive;
mod cargo_install;
mod krew;
mod manifest;
mod support;
mod workflows;

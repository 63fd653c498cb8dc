//! Kubernetes' own causes.

pub mod namespace;

//! The built-in kinds that more than one module names.

use super::Kind;

pub static NAMESPACE: Kind = Kind::of("", "Namespace");
pub static POD: Kind = Kind::of("", "Pod");
pub static SECRET: Kind = Kind::of("", "Secret");
pub static EVENT: Kind = Kind::of("", "Event");
pub static DEPLOYMENT: Kind = Kind::of("apps", "Deployment");
pub static LEASE: Kind = Kind::of("coordination.k8s.io", "Lease");
pub static CRD: Kind = Kind::of("apiextensions.k8s.io", "CustomResourceDefinition");

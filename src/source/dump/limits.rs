//! How much a dump may hold. Each limit is set so that what it bounds takes about 1 GiB of memory at most.

/// One YAML or JSON file is in memory while it is skimmed.
pub const FILE_BYTES: u64 = 1 << 30;
/// This much text is parsed in one piece, which takes some ten times as much memory.
pub const PARSED_BYTES: usize = 64 << 20;
/// This much text may belong to objects that stay in memory, which are mostly those that are deleting.
pub const KEPT_BYTES: usize = 512 << 20;
/// A rule may ask for all objects of a type, whole, if they have no more text than this.
pub const LISTED_BYTES: usize = 128 << 20;
/// The name and the place of each object stay in memory.
pub const OBJECTS: usize = 1_000_000;
/// The name of each file stays in memory.
pub const FILES: usize = 1_000_000;
/// All YAML and JSON, with the end of each log of an archive, may have to fit in a temporary file.
pub const TOTAL_BYTES: u64 = 16 << 30;
/// An archive has to be read through, with all of its logs.
pub const UNPACKED_BYTES: u64 = 200 << 30;

//! Lists the catalog's files, so that a new project needs no edit elsewhere. Their examples stay out of the program.

use std::path::{Path, PathBuf};

const PROJECTS: &str = "src/rules/catalog/projects";

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed={PROJECTS}");
    let mut names = Vec::new();
    for file in Path::new(PROJECTS).read_dir()? {
        names.push(file?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| name.strip_suffix(".yaml").is_some_and(|stem| !stem.contains('.')));
    names.sort();
    let item = |name: &String| {
        let path = format!("/{PROJECTS}/{name}");
        format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))),\n")
    };
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets it"));
    std::fs::write(
        out.join("projects.rs"),
        format!("[{}]", String::from_iter(names.iter().map(item))),
    )
}

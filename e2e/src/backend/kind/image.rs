//! An image of this very program, for the stand-ins that run in containers.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use tokio::process::Command;

use super::engine::{Engine, output_of};
use crate::backend::janitor::Janitor;
use crate::backend::random_token;

pub const REPOSITORY: &str = "localhost/deprovision-e2e";

const REMOVE: &str = r#"for id in $("$1" ps --all --quiet --filter "ancestor=$2"); do
    "$1" kill "$id"; "$1" rm --force "$id"
done; "$1" rmi --force "$2""#;

/// Dropping it removes the image, and any container made from it.
pub struct Image {
    pub tag: String,
    janitor: Janitor,
}

impl Image {
    /// From the executable and the libraries that it links, so that no base image is pulled.
    pub async fn build(engine: Engine) -> Result<Self> {
        ensure!(cfg!(target_os = "linux"), "the stand-ins' image needs a Linux build of the suite");
        let tag = random_token()?;
        let name = format!("{REPOSITORY}:{tag}");
        let image =
            Self { tag, janitor: Janitor::that_also_runs(REMOVE, &[engine.name(), &name])? };

        let (root, tar) =
            (image.janitor.folder.join("root"), image.janitor.folder.join("root.tar"));
        let executable = root.join("deprovision-e2e");
        fs::create_dir(&root)?;
        // This path holds even if cargo has replaced the file since.
        fs::copy("/proc/self/exe", &executable)?;
        let linked = output_of(Command::new("ldd").arg(&executable)).await?;
        for library in linked.split_whitespace().filter(|word| word.starts_with('/')) {
            let copy = root.join(&library[1..]);
            fs::create_dir_all(copy.parent().unwrap_or(&root))?;
            fs::copy(library, copy)?;
        }
        output_of(Command::new("tar").arg("-C").arg(&root).arg("-cf").arg(&tar).arg(".")).await?;

        let mut import = engine.command();
        import.args(["import", "--change", r#"ENTRYPOINT ["/deprovision-e2e"]"#]);
        output_of(import.arg(&tar).arg(&name).stdin(image.janitor.hold()?)).await?;
        output_of(engine.command().args(["save", "--output"]).arg(image.archive()).arg(&name))
            .await?;
        Ok(image)
    }

    pub fn name(&self) -> String {
        format!("{REPOSITORY}:{}", self.tag)
    }

    pub fn archive(&self) -> PathBuf {
        self.janitor.folder.join("image.tar")
    }
}

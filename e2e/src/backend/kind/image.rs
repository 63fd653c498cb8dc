//! Images that are made of this machine's own programs, so that none is pulled.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use tokio::process::Command;

use super::engine::{Engine, output_of};
use crate::backend::janitor::Janitor;
use crate::backend::programs::on_path;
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
    /// This very program, for the stand-ins that run in containers.
    pub async fn of_stand_ins(engine: Engine) -> Result<Self> {
        ensure!(cfg!(target_os = "linux"), "the stand-ins' image needs a Linux build of the suite");
        let entry = r#"ENTRYPOINT ["/deprovision-e2e"]"#;
        let image =
            Self::of_programs(engine, &[(this_program(), "deprovision-e2e")], entry).await?;
        image.save(engine).await
    }

    /// Builds the Containerfile in a folder that holds the plugin. Its `BASE` has this machine's sh and curl.
    pub async fn of_plugin(engine: Engine, containerfile: &Path, plugin: &Path) -> Result<Self> {
        let programs = [(on_path("sh")?, "bin/sh"), (on_path("curl")?, "bin/curl")];
        let base = Self::of_programs(engine, &programs, "ENV PATH=/usr/local/bin:/bin").await?;

        let image = Self::named_at_random(engine)?;
        let context = image.janitor.folder.join("context");
        fs::create_dir(&context)?;
        fs::copy(plugin, context.join("kubectl-deprovision"))?;
        let mut build = engine.command();
        build.args(["build", "--tag", &image.name(), "--build-arg"]);
        build.arg(format!("BASE={}", base.name())).arg("--file").arg(containerfile).arg(context);
        output_of(build.stdin(image.janitor.hold()?)).await?;
        image.save(engine).await
    }

    fn named_at_random(engine: Engine) -> Result<Self> {
        let tag = random_token()?;
        let name = format!("{REPOSITORY}:{tag}");
        Ok(Self { tag, janitor: Janitor::that_also_runs(REMOVE, &[engine.name(), &name])? })
    }

    /// The image holds each program at its path there, and the libraries that it links.
    async fn of_programs(
        engine: Engine,
        programs: &[(PathBuf, &str)],
        instruction: &str,
    ) -> Result<Self> {
        let image = Self::named_at_random(engine)?;
        let (root, tar) =
            (image.janitor.folder.join("root"), image.janitor.folder.join("root.tar"));
        let add = |file: &Path, path: &str| {
            let copy = root.join(path);
            fs::create_dir_all(copy.parent().unwrap_or(&root))?;
            fs::copy(file, copy)
        };
        for (program, path) in programs {
            add(program, path)?;
        }
        // A build of the plugin that is not static links the same libraries as this program.
        let mut list = Command::new("ldd");
        list.arg(this_program()).args(programs.iter().map(|(program, _)| program));
        for word in output_of(&mut list).await?.split_whitespace() {
            if let Some(path) = word.strip_prefix('/').filter(|it| !it.ends_with(':')) {
                add(Path::new(word), path)?;
            }
        }
        output_of(Command::new("tar").arg("-C").arg(&root).arg("-cf").arg(&tar).arg(".")).await?;

        let mut import = engine.command();
        import.args(["import", "--change", instruction]).arg(&tar).arg(image.name());
        output_of(import.stdin(image.janitor.hold()?)).await?;
        Ok(image)
    }

    async fn save(self, engine: Engine) -> Result<Self> {
        let mut save = engine.command();
        output_of(save.args(["save", "--output"]).arg(self.archive()).arg(self.name())).await?;
        Ok(self)
    }

    pub fn name(&self) -> String {
        format!("{REPOSITORY}:{}", self.tag)
    }

    pub fn archive(&self) -> PathBuf {
        self.janitor.folder.join("image.tar")
    }
}

/// This path holds even if cargo has replaced the file since.
fn this_program() -> PathBuf {
    format!("/proc/{}/exe", std::process::id()).into()
}

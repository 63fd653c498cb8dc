//! moto, an imitation of AWS, on loopback. The real `aws` command sets it up.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Result, ensure};
use tokio::net::{TcpListener, TcpStream};

use crate::api::eventually;
use crate::backend::programs;
use crate::plugin::Run;
use crate::world::World;

/// The profile `own` takes on a role in it. The default credentials are for another account.
pub const ACCOUNT: &str = "111122223333";
pub const OWN: &str = "--aws-profile=own";

pub struct Moto<'a> {
    world: &'a World<'a>,
    folder: PathBuf,
}

impl<'a> Moto<'a> {
    pub async fn start(world: &'a World<'a>) -> Result<Self> {
        let (server, plugin) = (tokio::task::spawn_blocking(programs::moto).await??, &world.plugin);
        let address = TcpListener::bind("127.0.0.1:0").await?.local_addr()?;
        let mut command = plugin.command(&server);
        command
            .args(["-H", "127.0.0.1", "-p", &address.port().to_string()])
            .env("MOTO_EC2_LOAD_DEFAULT_AMIS", "false");
        let log =
            std::fs::File::create(world.cluster.folder().join(format!("{}.log", world.name)))?;
        world.keep(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log).spawn()?);
        eventually("moto listens", async || Ok(TcpStream::connect(address).await.is_ok())).await?;
        let secret = crate::PLANTED;
        plugin.file(
            ".aws/credentials",
            &format!("[default]\naws_access_key_id = test\naws_secret_access_key = {secret}\n"),
        )?;
        plugin.file(".aws/config", &format!("[profile own]\nsource_profile = default\nrole_arn = arn:aws:iam::{ACCOUNT}:role/admin\n"))?;
        plugin.set("AWS_ENDPOINT_URL", &format!("http://{address}"));
        plugin.set("AWS_EC2_METADATA_DISABLED", "true");
        Ok(Self { world, folder: server.with_file_name("") })
    }

    /// Runs an `aws` command in the account, and returns the value at `query`.
    pub async fn aws(&self, arguments: &str, query: &str) -> Result<String> {
        self.paste(&format!(
            "aws {arguments} --profile own --region us-east-1 --output text --query '{query}'"
        ))
        .await
    }

    pub async fn paste(&self, line: &str) -> Result<String> {
        let mut shell = self.world.plugin.command(Path::new("/bin/sh"));
        let output = shell.env("PATH", &self.folder).args(["-c", line]).output().await?;
        ensure!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?.trim().to_owned())
    }

    /// `place` is a flag such as `--subnet-id`.
    pub async fn instance(&self, place: &str) -> Result<String> {
        self.aws(
            &format!("ec2 run-instances --image-id ami-12345678 {place}"),
            "Instances[0].InstanceId",
        )
        .await
    }

    /// Gives the commands that `leftovers` prints while something is left.
    pub async fn commands(&self, flags: &str) -> Result<Vec<String>> {
        let run = self.leftovers(flags).await?.exits(3)?;
        let lines = run.stdout.lines().map(str::trim);
        Ok(lines.filter(|it| it.starts_with("aws ")).map(str::to_owned).collect())
    }

    pub async fn leftovers(&self, flags: &str) -> Result<Run> {
        self.world
            .plugin
            .run(&format!("leftovers .local/state/kubectl-deprovision {OWN} {flags}"))
            .await
    }

    /// Pastes each command that `leftovers` prints, in order, and shows that nothing is then left.
    pub async fn clean_up(&self, commands: usize, flags: &str) -> Result<()> {
        let printed = self.commands(flags).await?;
        ensure!(printed.len() == commands, "expected {commands} commands, not {printed:#?}");
        for line in printed {
            self.paste(&line).await?;
        }
        self.leftovers(flags).await?.exits(0).map(drop)
    }
}

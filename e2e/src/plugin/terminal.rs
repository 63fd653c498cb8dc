//! Runs the plugin on a pseudo-terminal, and answers its prompts.

use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::{Plugin, Run};
use crate::kinds::Ref;

impl Plugin<'_> {
    /// Runs `abandon`. At the first prompt `meanwhile` happens; each prompt gets one answer.
    pub async fn abandon_at_a_terminal(
        &self,
        target: &Ref,
        meanwhile: impl Future<Output = Result<()>>,
        answers: &[&str],
    ) -> Result<Run> {
        let arguments =
            format!("abandon {} --stuck-after=0s --timeout=90s", target.arguments().join(" "));
        self.at_a_terminal(&arguments, meanwhile, answers).await
    }

    pub async fn at_a_terminal(
        &self,
        arguments: &str,
        meanwhile: impl Future<Output = Result<()>>,
        answers: &[&str],
    ) -> Result<Run> {
        let (mut screen, terminal) = pty_process::open()?;
        screen.resize(pty_process::Size::new(40, 80))?;
        let attach =
            || anyhow::Ok(Stdio::from(std::os::fd::AsFd::as_fd(&terminal).try_clone_to_owned()?));
        let mut command = self.command(&self.binary);
        command
            .args(arguments.split(' '))
            .env("TERM", "xterm")
            .stdin(attach()?)
            .stdout(attach()?)
            .stderr(attach()?);
        let running = async move {
            let mut child = command.spawn()?;
            drop((command, terminal));
            let (mut shown, mut chunk) = (Vec::new(), [0; 4096]);
            let (mut meanwhile, mut answered) = (Some(meanwhile), 0);
            // Reading fails once the program has closed the terminal.
            while let Ok(length @ 1..) = screen.read(&mut chunk).await {
                shown.extend(&chunk[..length]);
                if String::from_utf8_lossy(&shown).matches("or no to stop: ").count() > answered {
                    if let Some(meanwhile) = meanwhile.take() {
                        meanwhile.await?;
                    }
                    let answer = answers.get(answered).with_context(|| {
                        format!("it asked once too often: {}", String::from_utf8_lossy(&shown))
                    })?;
                    screen.write_all(format!("{answer}\n").as_bytes()).await?;
                    answered += 1;
                }
            }
            ensure!(
                answered == answers.len(),
                "it asked too seldom: {}",
                String::from_utf8_lossy(&shown)
            );
            Ok(std::process::Output {
                status: child.wait().await?,
                stdout: shown,
                stderr: Vec::new(),
            })
        };
        self.observe(arguments, running).await
    }
}

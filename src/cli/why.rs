//! `why`.

use anyhow::Result;

use super::args::{DataFormat, WhyFlags, WhyFormat};
use super::session::Session;
use super::terminal::Terminal;
use super::{Exit, objects};
use crate::cluster::{ConnectionFlags, Dump, Source};
use crate::report::document;
use crate::report::why::Why;

pub async fn run(
    flags: &WhyFlags,
    connection: &ConnectionFlags,
    terminal: &Terminal,
) -> Result<Exit> {
    let namespace = connection.namespace.as_deref().filter(|name| !name.is_empty());
    let mut requests = objects::requests(&flags.objects, namespace)?;
    let session = Session::new(&flags.settings, connection, terminal)?;
    let (live, dump);
    let source = if flags.files.is_empty() {
        live = session.connect(&mut requests).await?;
        Source::Live(&live)
    } else {
        let _spinner = terminal.spinner("Reading the dump");
        dump = Dump::load(&flags.files)?;
        Source::Dump(&dump)
    };
    let spinner = terminal.spinner("Following the chain");
    let diagnosis = session.diagnose(source, &requests).await?;
    drop(spinner);

    let commands = session.commands(source);
    let as_data =
        |format| terminal.print_data(format, &document::Diagnosis::new(&diagnosis, &commands));
    match flags.output {
        Some(WhyFormat::Json) => as_data(DataFormat::Json)?,
        Some(WhyFormat::Yaml) => as_data(DataFormat::Yaml)?,
        None | Some(WhyFormat::Wide) => {
            let mut page = terminal.page();
            Why { diagnosis: &diagnosis, commands: &commands, wide: flags.output.is_some() }
                .write(&mut page);
            terminal.print(&page.finish())?;
        }
    }
    Ok(diagnosis.verdict().into())
}

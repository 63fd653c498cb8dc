//! Every `console` block is run, and must show what its commands print.

use std::io::Write;
use std::process::Command;

use pulldown_cmark::{CodeBlockKind, Event, Tag};

use super::player::{self, HOME, MARK, SHOWN_HOME, Sample};
use super::{Page, root};

/// Every question ends so, and the page has the answer on the same line.
const PROMPT: &str = "or no to stop: ";
const PAGE_TO_PLAY: &str = "MANUAL_PAGE_TO_PLAY";

fn samples(page: &Page) -> Vec<Sample> {
    let (mut all, mut starts) = (Vec::new(), None);
    for (event, place) in page.events() {
        match event {
            Event::Html(comment) if comment.starts_with("<!-- session:") => {
                let yaml =
                    comment.trim().trim_start_matches("<!-- session:").trim_end_matches("-->");
                starts = Some(serde_saphyr::from_str(yaml).unwrap());
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(tag))) if &*tag == "console" => {
                let place = place.start + "```console\n".len()..place.end - "```".len();
                let lines = page.text[place.clone()].lines();
                let commands = lines.filter_map(|it| it.strip_prefix("$ ")).map(str::to_owned);
                all.push(Sample { starts: starts.take(), commands: commands.collect(), place });
            }
            _ => {}
        }
    }
    all
}

/// Returns what each command of the page prints. The commands need a home, a working folder and
/// standard streams of their own, so this test starts itself again as another process.
fn outputs(page: &Page) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    for (source, name) in [("examples", "examples"), ("tests/manual/files", "")] {
        let copy = folder.path().join(name);
        std::fs::create_dir_all(&copy).unwrap();
        for file in std::fs::read_dir(root().join(source)).unwrap().map(Result::unwrap) {
            std::fs::copy(file.path(), copy.join(file.file_name())).unwrap();
        }
    }
    let answers = Vec::from_iter(page.text.lines().filter_map(|it| Some(it.split_once(PROMPT)?.1)));
    let [mut typed, printed] = [(); 2].map(|()| tempfile::NamedTempFile::new().unwrap());
    answers.iter().for_each(|answer| writeln!(typed, "{answer}").unwrap());
    let status = Command::new(std::env::current_exe().unwrap())
        .args(["generated_samples_are_current", "--nocapture", "--test-threads=1"])
        .current_dir(&folder)
        .env_clear()
        .envs([("HOME", HOME), ("KUBECONFIG", player::KUBECONFIG), ("COLUMNS", "88")])
        .env("TMPDIR", folder.path())
        .env(PAGE_TO_PLAY, &page.name)
        .stdin(typed.reopen().unwrap())
        .stdout(printed.as_file().try_clone().unwrap())
        .stderr(printed.as_file().try_clone().unwrap())
        .status();
    let printed = std::fs::read_to_string(printed.path()).unwrap().replace(HOME, SHOWN_HOME);
    assert!(status.unwrap().success(), "{} cannot be played:\n{printed}", page.name.display());

    // A terminal would have echoed each answer.
    let mut answers = answers.iter();
    let echoed =
        String::from_iter(printed.split_inclusive(PROMPT).map(
            |part| match part.ends_with(PROMPT) {
                true => format!("{part}{}\n", answers.next().unwrap_or(&"")),
                false => part.to_owned(),
            },
        ));
    echoed.split(MARK).skip(1).step_by(2).map(str::to_owned).collect()
}

/// Returns the page with what its commands print now.
fn as_printed(page: &Page, samples: &[Sample]) -> String {
    let (mut text, mut outputs) = (page.text.clone(), outputs(page));
    for Sample { commands, place, .. } in samples.iter().rev() {
        let printed = outputs.split_off(outputs.len() - commands.len());
        let shown =
            commands.iter().zip(printed).map(|(line, output)| format!("$ {line}\n{output}"));
        text.replace_range(place.clone(), &String::from_iter(shown));
    }
    text
}

#[test]
fn generated_samples_are_current() {
    if let Some(name) = std::env::var_os(PAGE_TO_PLAY) {
        return player::play(&samples(&Page::read(name)));
    }
    for page in Page::all() {
        let samples = samples(&page);
        if samples.is_empty() {
            continue;
        }
        let current = as_printed(&page, &samples);
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(root().join(&page.name), &current).unwrap();
            continue;
        }
        let difference = page.text.lines().zip(current.lines()).find(|(old, new)| old != new);
        let (shown, printed) = difference.unwrap_or_default();
        assert!(
            current == page.text,
            "{} is out of date; run `make docs`\nIt shows: {shown}\nPrinted:  {printed}",
            page.name.display()
        );
    }
}

//! Every link within the repository leads to a file, and to a heading where it names one.

use pulldown_cmark::{Event, Tag};

use super::{Page, root};

/// Returns the anchors that GitHub gives the page's headings.
fn anchors(page: &Page) -> Vec<String> {
    let headings = page.events().filter(|(it, _)| matches!(it, Event::Start(Tag::Heading { .. })));
    let anchor = |title: &str| {
        let kept = title.chars().filter(|it| it.is_alphanumeric() || " -_".contains(*it));
        kept.collect::<String>().trim().to_lowercase().replace(' ', "-")
    };
    headings.map(|(_, place)| anchor(&page.text[place])).collect()
}

fn resolves(page: &Page, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.name.clone() } else { page.name.with_file_name(file) };
    root().join(&target).exists()
        && (anchor.is_empty() || anchors(&Page::read(target)).iter().any(|it| it == anchor))
}

#[test]
fn every_link_resolves() {
    let mut broken = Vec::new();
    for page in Page::all().into_iter().chain([Page::read("CHANGELOG.md")]) {
        for (event, _) in page.events() {
            if let Event::Start(Tag::Link { dest_url, .. }) = event
                && !dest_url.contains("://")
                && !resolves(&page, &dest_url)
            {
                broken.push(format!("{} links to {dest_url}", page.name.display()));
            }
        }
    }
    assert!(broken.is_empty(), "these lead nowhere:\n{}", broken.join("\n"));
}

//! `kubectl cluster-info dump` puts each container's log between two marker lines.

/// Of any log, only this much of the end is read.
pub const TAIL_BYTES: u64 = 128 << 10;
const START: &str = "==== START logs for container ";
const END: &str = "==== END logs for container ";

pub struct Section {
    pub namespace: String,
    pub pod: String,
    pub container: String,
    pub tail: Vec<u8>,
    pub is_closed: bool,
}

pub fn are_in(text: &str) -> bool {
    let mut marks = memchr::memmem::find_iter(text.as_bytes(), START);
    marks.any(|at| at == 0 || text[..at].ends_with('\n'))
}

/// The sections, and the text outside them. Line numbers still hold in that.
pub fn split(text: &str) -> (Vec<Section>, String) {
    let (mut sections, mut outside) = (Vec::new(), String::new());
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        let Some(section) = opened_by(line) else {
            outside.extend([line, "\n"]);
            continue;
        };
        // A log that lacks its last newline has the marker on the same line.
        let (mut log, mut is_closed) = (Vec::new(), false);
        while let Some(line) = lines.next_if(|it| !is_closed && !it.starts_with(START)) {
            let closed = line.split_once(END);
            log.push(closed.map_or(line, |(last, _)| last));
            is_closed = closed.is_some();
        }
        outside += &"\n".repeat(log.len() + 1);
        let mut size = 0;
        let kept = log.iter().rev().take_while(|line| {
            size += line.len() as u64 + 1;
            size <= TAIL_BYTES
        });
        let first = log.len() - kept.count();
        sections.push(Section { tail: log[first..].join("\n").into(), is_closed, ..section });
    }
    (sections, outside)
}

fn opened_by(line: &str) -> Option<Section> {
    let (container, pod) =
        line.strip_prefix(START)?.strip_suffix(" ====")?.split_once(" of pod ")?;
    let (namespace, pod) = pod.split_once('/')?;
    let [namespace, pod, container] = [namespace, pod, container].map(str::to_owned);
    Some(Section { namespace, pod, container, tail: Vec::new(), is_closed: false })
}

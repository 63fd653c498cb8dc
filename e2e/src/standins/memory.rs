//! What a controller-runtime process keeps between passes: its back-off, its ration of Events, and its log.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};

use crate::api::{Api, Object, ago};
use crate::kinds::EVENT;

const FIRST_BACKOFF: Duration = Duration::from_millis(5);
const LONGEST_BACKOFF: Duration = Duration::from_secs(1000);
/// client-go sends this many Events about an object, and then one in each interval.
const EVENT_BURST: u64 = 25;
const EVENT_INTERVAL: Duration = Duration::from_secs(300);
/// The node rotates a log, so it can begin in the middle of a record.
const LOG_BYTES: usize = 40_000;

#[derive(Default)]
pub struct Memory {
    /// Without this, it logs to its real container's stderr.
    log: Option<Rc<RefCell<String>>>,
    /// Both of these are by the object's UID.
    retries: RefCell<HashMap<String, Retry>>,
    rations: RefCell<HashMap<String, Ration>>,
}

struct Retry {
    at: Instant,
    pause: Duration,
    /// A change to these wakes the controller at once.
    annotations: Value,
}

struct Ration {
    since: Instant,
    first: String,
    sent: u64,
}

impl Memory {
    pub fn logging_to(log: Rc<RefCell<String>>) -> Self {
        Self { log: Some(log), ..Self::default() }
    }

    pub fn is_due(&self, object: &Object) -> bool {
        self.retries.borrow().get(object.uid()).is_none_or(|retry| {
            retry.at <= Instant::now()
                || retry.annotations != object.json["metadata"]["annotations"]
        })
    }

    /// Doubles the pause before the next try.
    pub fn back_off(&self, object: &Object) {
        let mut retries = self.retries.borrow_mut();
        let last = retries.get(object.uid()).map(|retry| retry.pause);
        let pause = last.map_or(FIRST_BACKOFF, |last| (last * 2).min(LONGEST_BACKOFF));
        let annotations = object.json["metadata"]["annotations"].clone();
        retries.insert(
            object.uid().to_owned(),
            Retry { at: Instant::now() + pause, pause, annotations },
        );
    }

    pub fn forget(&self, object: &Object) {
        self.retries.borrow_mut().remove(object.uid());
    }

    /// Logs it as klog does. The object is named only after the error's last line.
    pub fn log_error(&self, object: &Object, error: &str) {
        let (time, at) = (jiff::Timestamp::now().strftime("%m%d %T%.6f"), &object.at);
        let lines = String::from_iter(error.lines().map(|line| format!("\t{line}\n")));
        let record = format!(
            "E{time}       1 controller.go:1] \"Reconciler error\" err=<\n{lines} > {0}=\"{1}/{2}\" namespace=\"{1}\" name=\"{2}\"\n",
            at.kind.name, at.namespace, at.name
        );
        let Some(log) = &self.log else { return eprint!("{record}") };
        let mut log = log.borrow_mut();
        log.push_str(&record);
        while let Some(end) = log.find('\n').filter(|_| log.len() > LOG_BYTES) {
            log.drain(..=end);
        }
    }

    /// Brings the object's one Event up to date, as the recorder does, unless the object has had its ration.
    pub async fn warn(
        &self,
        api: &Api,
        object: &Object,
        reason: &str,
        message: &str,
    ) -> Result<()> {
        let first = {
            let mut rations = self.rations.borrow_mut();
            let fresh = || Ration { since: Instant::now(), first: ago(0), sent: 0 };
            let ration = rations.entry(object.uid().to_owned()).or_insert_with(fresh);
            if ration.sent
                >= EVENT_BURST + ration.since.elapsed().as_secs() / EVENT_INTERVAL.as_secs()
            {
                return Ok(());
            }
            ration.sent += 1;
            ration.first.clone()
        };
        let at = EVENT.at(&object.at.namespace, object.uid());
        let involved = json!({"kind": object.at.kind.name, "namespace": at.namespace, "name": object.at.name, "uid": object.uid()});
        let event = json!({
            "type": "Warning", "reason": reason, "message": message,
            "firstTimestamp": first, "lastTimestamp": ago(0), "involvedObject": involved,
        });
        api.ensure(&at, event.clone()).await?;
        api.patch(&at, event).await
    }
}

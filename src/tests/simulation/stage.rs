//! Puts a world behind the API server in memory, and keeps it in step with the clock.

use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::objects::{View, pod_name};
use super::play::Play;
use super::world::{Phase, World};
use crate::model::{ObjectId, kinds};
use crate::tests::cluster::Cluster;
use crate::tests::harness::Harness;
use crate::tests::runs::inline;

/// A crash loop's state changes with time alone, so the objects are drawn again this often.
const REDRAW: i64 = 20;

pub struct Stage {
    pub play: Play,
    pub start: Timestamp,
    pub target: ObjectId,
    /// This is when the plugin first changed the held object.
    pub written: Option<i64>,
    drawn: Vec<ObjectId>,
    drawn_at: i64,
    /// The held object is like this unless the plugin has changed it.
    expected: Option<Value>,
}

impl Stage {
    pub fn open(world: World) -> (Harness, Arc<Mutex<Self>>) {
        let play = Play::new(world);
        let place = if play.world.project.is_packaged() { "" } else { "shop/" };
        let harness = inline(&format!("ask: {} {place}web", play.world.project.kind));
        let mut server = harness.server();
        let start = server.cluster.now();
        let target = server.cluster.insert(&View { play: &play, start }.target());
        let mut stage = Self {
            play,
            start,
            target,
            written: None,
            drawn: Vec::new(),
            drawn_at: 0,
            expected: None,
        };
        stage.draw(&mut server.cluster);
        let stage = Arc::new(Mutex::new(stage));
        let shared = stage.clone();
        server.before_request = Box::new(move |cluster| shared.lock().unwrap().catch_up(cluster));
        drop(server);
        (harness, stage)
    }

    pub fn catch_up(&mut self, cluster: &mut Cluster) {
        let held = cluster.objects.get(&self.target);
        if held != self.expected.as_ref() {
            self.written.get_or_insert(self.play.now);
            let switch = self.play.world.project.switch;
            if held.zip(switch).is_some_and(|(held, switch)| held.pointer(switch).is_some()) {
                self.play.switch();
            }
            self.expected = held.cloned();
        }
        let now = cluster.now().duration_since(self.start).as_secs();
        if now == self.play.now {
            return;
        }
        let is_crashing = self.play.world.controller.at(now).1 == Phase::Crashing;
        if self.play.advance(now) || is_crashing && now - self.drawn_at >= REDRAW {
            self.draw(cluster);
        } else {
            let view = View { play: &self.play, start: self.start };
            view.leases().iter().for_each(|lease| _ = cluster.insert(lease));
        }
    }

    fn draw(&mut self, cluster: &mut Cluster) {
        for id in self.drawn.drain(..) {
            cluster.objects.remove(&id);
            if id.namespace != self.target.namespace {
                cluster.objects.remove(&kinds::NAMESPACE.id("", &id.namespace));
            }
        }
        let view = View { play: &self.play, start: self.start };
        let objects = view.surroundings().into_iter().chain(view.leases());
        self.drawn.extend(objects.map(|object| cluster.insert(&object)));
        let controller = &self.play.world.controller;
        cluster
            .logs
            .insert(kinds::POD.id(&controller.namespace, &pod_name(controller)), view.log());
        if self.play.finished.is_some() {
            cluster.objects.remove(&self.target);
        } else if let Some(held) = cluster.objects.get_mut(&self.target) {
            json_patch::merge(held, &view.reported());
        }
        (self.expected, self.drawn_at) =
            (cluster.objects.get(&self.target).cloned(), self.play.now);
    }

    /// Returns the state in which the plugin is first asked, as a file for tests/rules.
    pub fn as_fixture(world: World) -> String {
        let (harness, stage) = Self::open(world);
        let (stage, server) = (stage.lock().unwrap(), harness.server());
        let key = |id: &ObjectId| format!("{} {}", id.kind, id.short());
        let mut fixture = format!("ask: {}\nobjects:\n", key(&stage.target));
        for id in
            indexmap::IndexSet::<_>::from_iter([&stage.target].into_iter().chain(&stage.drawn))
        {
            let mut fields = server.cluster.objects[id].clone();
            let known = json!({"apiVersion": null, "kind": null, "metadata": {"uid": null, "name": null, "namespace": null}});
            json_patch::merge(&mut fields, &known);
            let mut sketch = json!({"fields": fields, "log": server.cluster.logs.get(id)});
            crate::model::drop_nulls(&mut sketch);
            fixture += &format!("  {}: {sketch}\n", key(id));
        }
        fixture
    }
}

//! The files in tests/rules.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Deserialize;

use super::cluster::{Cluster, Reaction, id_of};
use super::sketch::Sketches;
use crate::diagnosis::{Query, Request};
use crate::text;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Fixture {
    /// Files in tests/rules/parts, whose objects come first.
    uses: Vec<String>,
    /// The object to ask about.
    ask: String,
    /// In its place: the objects of a `--manifest`.
    manifest: Vec<String>,
    objects: Sketches,
    reactions: Vec<Reaction>,
    /// Resources, by their plural, that the user may not read.
    forbidden: Vec<String>,
    /// The `finalizers` of a rule file.
    pub rule_file: Option<serde_json::Value>,
    /// Gives Azure credentials, and the error code for each ID that is gone.
    pub azure: Option<BTreeMap<String, String>>,
    /// Gives access to AWS. By ID or tag: `gone`, `unknown`, or what holds it. All else exists.
    pub aws: Option<BTreeMap<String, InAws>>,
    /// As for `--remote`: that cluster's name. `there` has its objects.
    pub remote: Option<String>,
    there: Sketches,
    /// As for `--assume-gone`. A variant does not inherit it.
    pub assume_gone: Vec<String>,
    /// The ID of every rule that must be reported.
    pub causes: BTreeSet<String>,
    /// Every object whose data must be said to be destroyed. A variant does not inherit it.
    pub destroys: BTreeSet<String>,
    /// As `RULE COST`: every remedy that `abandon` must carry out.
    pub applies: BTreeSet<String>,
    /// In a variant: remedies that the first case applies, and this one must not.
    pub withholds: BTreeSet<String>,
    /// `why` must say each of these, and none of `neverSays`. Line breaks do not count.
    pub says: Vec<String>,
    pub never_says: Vec<String>,
    /// In an example of the catalog, as `FIELD COST`: every switch that is set on a person's word.
    pub switches: BTreeSet<String>,
    /// By name: the same case with some changes.
    variants: IndexMap<String, Fixture>,
}

#[derive(Clone, Deserialize)]
#[serde(untagged)]
pub enum InAws {
    Word(String),
    HeldBy(Vec<crate::cloud::aws::Holder>),
}

/// The first case of a file, or one of its variants.
pub struct Case {
    pub name: String,
    /// Parts first, and itself last.
    layers: Vec<Fixture>,
}

pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/rules")
}

pub fn paths() -> Vec<PathBuf> {
    let files = walkdir::WalkDir::new(folder()).min_depth(2).sort_by_file_name().into_iter();
    let paths = files.map(|file| file.unwrap().into_path());
    paths
        .filter(|path| text::is_yaml_or_json(path) && !path.starts_with(folder().join("parts")))
        .collect()
}

fn parse<T: serde::de::DeserializeOwned>(yaml: &str) -> T {
    serde_saphyr::from_str_with_options(yaml, serde_saphyr::options! { strict_booleans: true })
        .unwrap_or_else(|error| panic!("{error}"))
}

fn layers(fixture: Fixture) -> Vec<Fixture> {
    let part = |name| {
        parse(&std::fs::read_to_string(folder().join(format!("parts/{name}.yaml"))).unwrap())
    };
    let mut all: Vec<_> = fixture.uses.iter().flat_map(|name| layers(part(name))).collect();
    all.push(fixture);
    all
}

pub fn cases(yaml: &str) -> Vec<Case> {
    cases_of(parse(yaml))
}

/// An example file of the catalog holds several fixtures, each under its name.
pub fn examples(yaml: &str) -> Vec<Case> {
    let named = parse::<IndexMap<String, Fixture>>(yaml).into_iter();
    let of_one = |(name, fixture): (String, Fixture)| {
        let cases = cases_of(fixture).into_iter();
        cases.map(move |case| Case { name: format!("{name}, {}", case.name), ..case })
    };
    named.flat_map(of_one).collect()
}

fn cases_of(fixture: Fixture) -> Vec<Case> {
    let first = layers(fixture.clone());
    let variants = fixture
        .variants
        .into_iter()
        .map(|(name, variant)| Case { name, layers: [first.clone(), layers(variant)].concat() });
    [Case { name: "as written".to_owned(), layers: first.clone() }]
        .into_iter()
        .chain(variants)
        .collect()
}

impl Case {
    pub fn expected(&self) -> &Fixture {
        self.layers.last().unwrap()
    }

    /// From the last layer that sets it.
    pub fn setting<'a, T>(&'a self, pick: impl Fn(&'a Fixture) -> Option<T>) -> Option<T> {
        self.layers.iter().rev().find_map(pick)
    }

    pub fn query(&self) -> Query {
        let request = |written: &String| {
            let id = id_of(written);
            let type_name = format!("{}.{}", id.kind, id.kind.group);
            Request { type_name, name: id.name, namespace: Some(id.namespace), uid: None }
        };
        let asked = self.setting(|it| match &it.manifest[..] {
            [] => (!it.ask.is_empty()).then(|| Query::Objects(vec![request(&it.ask)])),
            listed => Some(Query::Manifest(listed.iter().map(request).collect())),
        });
        asked.expect("it has no `ask`")
    }

    pub fn remote_cluster(&self) -> Cluster {
        let mut cluster = Cluster::new();
        self.layers.iter().for_each(|layer| cluster.apply(&layer.there));
        cluster
    }

    pub fn cluster(&self) -> Cluster {
        let mut cluster = Cluster::new();
        for layer in &self.layers {
            cluster.apply(&layer.objects);
            cluster.forbidden.extend(layer.forbidden.clone());
            cluster.reactions.extend(layer.reactions.clone());
        }
        cluster
    }
}

//! No two modules with one parent may need each other, in the plugin or in the e2e suite.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};

type Module = Vec<String>;

/// Every path that a file names, outside its tests.
#[derive(Default)]
struct Paths(Vec<Module>);

fn is_for_tests(attributes: &[syn::Attribute]) -> bool {
    let is_cfg_test = |list: &syn::MetaList| list.tokens.to_string() == "test";
    attributes
        .iter()
        .any(|it| it.path().is_ident("test") || it.meta.require_list().is_ok_and(is_cfg_test))
}

impl Paths {
    fn add_tree(&mut self, mut path: Module, tree: &syn::UseTree) {
        match tree {
            syn::UseTree::Path(step) => {
                self.add_tree([path, vec![step.ident.to_string()]].concat(), &step.tree)
            }
            syn::UseTree::Group(group) => {
                group.items.iter().for_each(|tree| self.add_tree(path.clone(), tree))
            }
            syn::UseTree::Name(syn::UseName { ident })
            | syn::UseTree::Rename(syn::UseRename { ident, .. }) => {
                path.push(ident.to_string());
                self.0.push(path);
            }
            syn::UseTree::Glob(_) => self.0.push(path),
        }
    }
}

impl Visit<'_> for Paths {
    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Use(import) => self.add_tree(Vec::new(), &import.tree),
            syn::Item::Mod(syn::ItemMod { attrs, .. })
            | syn::Item::Fn(syn::ItemFn { attrs, .. })
                if is_for_tests(attrs) => {}
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.0.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }
}

fn modules(root: &Path) -> BTreeMap<Module, Vec<Module>> {
    let files = walkdir::WalkDir::new(root).into_iter().map(|file| file.unwrap().into_path());
    let parsed = files.filter(|file| file.extension().is_some_and(|it| it == "rs")).map(|file| {
        let relative = file.strip_prefix(root).unwrap().with_extension("");
        let parts = relative.iter().map(|part| part.to_string_lossy().into_owned());
        let mut paths = Paths::default();
        paths.visit_file(&syn::parse_file(&std::fs::read_to_string(&file).unwrap()).unwrap());
        (parts.filter(|part| !["mod", "main", "lib"].contains(&part.as_str())).collect(), paths.0)
    });
    parsed.collect()
}

/// The modules that lie on a cycle, or lead to one, each with the siblings that it needs.
fn tangled(modules: &BTreeMap<Module, Vec<Module>>) -> BTreeMap<Module, BTreeSet<Module>> {
    let mut needs = BTreeMap::<Module, BTreeSet<Module>>::new();
    for (from, paths) in modules {
        for path in paths {
            let ups = path.iter().take_while(|part| *part == "super").count();
            let mut to = match path[0].as_str() {
                "crate" => path[1..].to_vec(),
                "super" => [&from[..from.len() - ups], &path[ups..]].concat(),
                _ => continue,
            };
            let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
            // A name that the parent only passes on belongs to the sibling that it comes from.
            let is_source = |path: &&Module| path.len() == 2 && path.last() == to.get(shared);
            if let Some(source) = modules[&from[..shared]].iter().find(is_source) {
                to[shared] = source[0].clone();
            }
            if let (Some(from), Some(to)) = (from.get(..=shared), to.get(..=shared))
                && from != to
                && modules.contains_key(to)
            {
                needs.entry(from.to_vec()).or_default().insert(to.to_vec());
            }
        }
    }
    loop {
        let before = needs.clone();
        needs.values_mut().for_each(|needed| needed.retain(|module| before.contains_key(module)));
        needs.retain(|_, needed| !needed.is_empty());
        if needs == before {
            return needs;
        }
    }
}

#[test]
fn there_are_no_import_cycles() {
    for root in ["src", "e2e/src"] {
        let tangled = tangled(&modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join(root)));
        let lines = tangled.iter().map(|(from, to)| {
            format!(
                "{} needs {:?}",
                from.join("::"),
                Vec::from_iter(to.iter().flat_map(|it| it.last()))
            )
        });
        assert!(tangled.is_empty(), "in {root}:\n{}", Vec::from_iter(lines).join("\n"));
    }
}

#[test]
fn only_the_command_line_imports_the_explanations() {
    for (module, paths) in modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")) {
        let may_import =
            module.first().is_none_or(|top| ["cli", "explain", "tests"].contains(&top.as_str()));
        let imports =
            paths.iter().any(|path| path.starts_with(&["crate".into(), "explain".into()]));
        assert!(may_import || !imports, "{} imports explain", module.join("::"));
    }
}

#[test]
fn a_cycle_through_a_re_export_is_found() {
    let path =
        |written: &str| written.split_terminator("::").map(str::to_owned).collect::<Module>();
    let modules = [("", "b::Thing"), ("a", "crate::Thing"), ("b", "super::a::Other")];
    assert_eq!(
        tangled(&modules.map(|(name, import)| (path(name), vec![path(import)])).into()).len(),
        2
    );
}

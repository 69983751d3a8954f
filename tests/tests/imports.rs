//! The imports between the modules of a crate have no cycle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use pathfinding::prelude::strongly_connected_components;
use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree};

/// The names after `crate`.
type Name = Vec<String>;

#[derive(Default)]
struct Module {
    name: Name,
    /// All paths in its code, as they are written.
    uses: Vec<Name>,
    /// Those of its `use` items, by their last names.
    imports: BTreeMap<String, Name>,
}

fn leaves(tree: &UseTree, prefix: Name) -> Vec<Name> {
    let with = |name: &syn::Ident| [prefix.clone(), vec![name.to_string()]].concat();
    match tree {
        UseTree::Path(path) => leaves(&path.tree, with(&path.ident)),
        UseTree::Name(syn::UseName { ident }) | UseTree::Rename(syn::UseRename { ident, .. }) => {
            vec![with(ident)]
        }
        UseTree::Glob(_) => vec![prefix],
        UseTree::Group(group) => {
            group.items.iter().flat_map(|it| leaves(it, prefix.clone())).collect()
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &ItemUse) {
        let paths = leaves(&item.tree, Name::new());
        self.imports.extend(paths.iter().map(|path| (path[path.len() - 1].clone(), path.clone())));
        self.uses.extend(paths);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.uses.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    /// A module within a file counts as part of it.
    fn visit_item_mod(&mut self, item: &ItemMod) {
        let mut inner = Self::default();
        visit::visit_item_mod(&mut inner, item);
        self.uses.extend(
            inner.uses.into_iter().filter(|path| item.ident != "tests" && path[0] == "crate"),
        );
    }
}

fn read_modules(path: &Path, name: Name, modules: &mut BTreeMap<Name, Module>) {
    if path.is_dir() {
        for path in path.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let stem = path.file_stem().unwrap().to_str().unwrap().to_owned();
            let own = Some(stem).filter(|stem| !["lib", "main", "mod"].contains(&&**stem));
            read_modules(&path, name.iter().cloned().chain(own).collect(), modules);
        }
    } else if path.extension().is_some_and(|it| it == "rs") {
        let mut module = Module { name: name.clone(), ..Module::default() };
        module.visit_file(&syn::parse_file(&std::fs::read_to_string(path).unwrap()).unwrap());
        modules.insert(name, module);
    }
}

/// The module that defines what `from` calls `path`.
fn definer<'a>(
    modules: &'a BTreeMap<Name, Module>,
    from: &'a Module,
    path: &[String],
) -> &'a Module {
    let Some((first, rest)) = path.split_first() else { return from };
    let next = match &**first {
        "crate" => Name::new(),
        "super" => from.name[..from.name.len() - 1].to_vec(),
        _ => [&from.name, &path[..1]].concat(),
    };
    match (modules.get(&next), from.imports.get(first)) {
        (Some(module), _) => definer(modules, module, rest),
        (None, Some(source)) if source[0] != *first => definer(modules, from, source),
        (None, _) => from,
    }
}

fn cycles(modules: &BTreeMap<Name, Module>) -> Vec<Vec<String>> {
    let imports = |name: &&Name| {
        let module = &modules[*name];
        BTreeSet::from_iter(module.uses.iter().map(|path| &definer(modules, module, path).name))
    };
    let components = strongly_connected_components(&Vec::from_iter(modules.keys()), imports);
    let cycles = components.into_iter().filter(|component| component.len() > 1);
    cycles.map(|cycle| cycle.iter().map(|name| name.join("::")).collect()).collect()
}

#[test]
fn no_crate_has_a_cycle() {
    let mut found = Vec::new();
    for folder in Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates").read_dir().unwrap() {
        let (source, mut modules) = (folder.unwrap().path().join("src"), BTreeMap::new());
        read_modules(&source, Name::new(), &mut modules);
        found.extend(
            cycles(&modules).into_iter().map(|cycle| format!("{}: {cycle:?}", source.display())),
        );
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn a_cycle_is_found_through_a_re_export() {
    let (folder, mut modules) = (tempfile::tempdir().unwrap(), BTreeMap::new());
    for (file, text) in [
        ("lib.rs", "pub use a::A;"),
        ("a.rs", "pub struct A(super::b::B);"),
        ("b.rs", "use crate::A;"),
    ] {
        std::fs::write(folder.path().join(file), text).unwrap();
    }
    read_modules(folder.path(), Name::new(), &mut modules);
    assert_eq!(cycles(&modules).concat().len(), 2);
}

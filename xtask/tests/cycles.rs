//! No crate has a cycle of imports beyond a pair of files.
//!
//! A file depends on each file that defines something it names, through any re-exports. Unit tests do not count, nor
//! do calls of methods, whose types only the compiler knows.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use syn::visit::{self, Visit};
use syn::{Item, ItemMod, ItemUse, UseTree, Visibility};

/// A path such as `crate::grammar::term`, by its segments.
type Segments = Vec<String>;

/// The one trait's default methods call the solvers, which take that trait. What its file imports does not count.
const ONE_TRAIT: [&str; 1] = ["univariate"];

/// What one file defines, imports and names.
#[derive(Default)]
struct Module {
    children: Vec<String>,
    defined: BTreeSet<String>,
    imported: BTreeMap<String, Segments>,
    globs: Vec<Segments>,
    named: Vec<Segments>,
}

impl Module {
    fn import(&mut self, tree: &UseTree, prefix: &[String], is_used_here: bool) {
        let joined = |segment: &syn::Ident| [prefix, &[segment.to_string()]].concat();
        let (name, path) = match tree {
            UseTree::Path(step) => return self.import(&step.tree, &joined(&step.ident), is_used_here),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.import(tree, prefix, is_used_here));
            }
            UseTree::Glob(_) => return self.globs.push(prefix.to_vec()),
            UseTree::Name(name) if name.ident == "self" => (prefix.last().unwrap().clone(), prefix.to_vec()),
            UseTree::Name(name) => (name.ident.to_string(), joined(&name.ident)),
            UseTree::Rename(name) => (name.rename.to_string(), joined(&name.ident)),
        };
        if is_used_here {
            self.named.push(path.clone());
        }
        self.imported.insert(name, path);
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        let name = match item {
            Item::Const(item) => Some(&item.ident),
            Item::Enum(item) => Some(&item.ident),
            Item::Fn(item) => Some(&item.sig.ident),
            Item::Macro(item) => item.ident.as_ref(),
            Item::Static(item) => Some(&item.ident),
            Item::Struct(item) => Some(&item.ident),
            Item::Trait(item) => Some(&item.ident),
            Item::Type(item) => Some(&item.ident),
            _ => None,
        };
        self.defined.extend(name.map(ToString::to_string));
        visit::visit_item(self, item);
    }

    fn visit_item_mod(&mut self, module: &ItemMod) {
        let name = module.ident.to_string();
        if name == "tests" {
            return;
        }
        if module.content.is_none() {
            self.children.push(name);
        } else {
            self.defined.insert(name);
            visit::visit_item_mod(self, module);
        }
    }

    fn visit_item_use(&mut self, item: &ItemUse) {
        self.import(&item.tree, &[], matches!(item.vis, Visibility::Inherited));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.named.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }
}

/// A crate's files, by the paths of their modules.
struct Crate(BTreeMap<Segments, Module>);

impl Crate {
    fn read(source: &Path) -> Self {
        let mut modules = BTreeMap::new();
        let mut waiting = vec![Segments::new()];
        while let Some(path) = waiting.pop() {
            let stem = source.join(PathBuf::from_iter(&path));
            let places = [stem.join("lib.rs"), stem.join("mod.rs"), stem.with_extension("rs")];
            let text = places.iter().find_map(|place| std::fs::read_to_string(place).ok()).unwrap();
            let mut module = Module::default();
            module.visit_file(&syn::parse_file(&text).unwrap());
            waiting.extend(module.children.iter().map(|child| [&path, std::slice::from_ref(child)].concat()));
            modules.insert(path, module);
        }
        Self(modules)
    }

    /// The module that defines what `path` means in the module `at`. None if that is outside the crate.
    fn definer(&self, at: &[String], path: &[String]) -> Option<Segments> {
        let (first, rest) = path.split_first()?;
        let module = &self.0[at];
        match first.as_str() {
            "crate" => self.definer(&[], rest),
            "super" => self.definer(at.split_last()?.1, rest),
            _ if module.children.contains(first) => self.definer(&[at, &path[..1]].concat(), rest),
            _ if module.defined.contains(first) => Some(at.to_vec()),
            _ if let Some(full) = module.imported.get(first) => {
                // An import that starts with its own name is from another crate.
                (&full[0] != first).then(|| self.definer(at, &[full, rest].concat()))?
            }
            _ => {
                let mut globs = module.globs.iter().filter(|glob| module.children.contains(&glob[0]));
                globs.find_map(|glob| self.definer(at, &[glob, path].concat()))
            }
        }
    }

    /// The modules that `start` depends on, however indirectly.
    fn reached(&self, start: &Segments) -> BTreeSet<Segments> {
        let mut reached = BTreeSet::new();
        let mut waiting = vec![start.clone()];
        while let Some(at) = waiting.pop() {
            if at == ONE_TRAIT {
                continue;
            }
            let needed = self.0[&at].named.iter().filter_map(|path| self.definer(&at, path));
            waiting.extend(needed.filter(|module| reached.insert(module.clone())));
        }
        reached
    }

    /// Each set of more than two files that all depend on each other.
    fn cycles(&self) -> BTreeSet<Vec<String>> {
        let reached: BTreeMap<_, _> = self.0.keys().map(|start| (start, self.reached(start))).collect();
        let cycle = |start: &Segments| -> Vec<String> {
            let members = reached[start].iter().filter(|other| reached[other].contains(start));
            members.map(|member| member.join("::")).collect()
        };
        self.0.keys().map(cycle).filter(|members| members.len() > 2).collect()
    }
}

#[test]
fn no_cycle_is_longer_than_a_pair() {
    let mut all = Vec::new();
    for package in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../crates")).unwrap() {
        let package = package.unwrap().path();
        let cycles = Crate::read(&package.join("src")).cycles();
        all.extend(cycles.iter().map(|members| format!("{}: {}", package.display(), members.join(", "))));
    }
    assert!(all.is_empty(), "{}", all.join("\n"));
}

#[test]
fn a_cycle_is_found_through_a_re_export() {
    let source = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("lib.rs", "mod a; mod b; mod c; mod d; pub use a::*;"),
        ("a.rs", "use crate::b::{self, B}; pub struct A(B);"),
        ("b.rs", "pub struct B(super::c::C);"),
        ("c.rs", "use crate::A; pub struct C(Box<A>);"),
        ("d.rs", "pub struct D(crate::A);"),
    ] {
        std::fs::write(source.path().join(name), text).unwrap();
    }
    let cycles = Crate::read(source.path()).cycles();
    assert_eq!(Vec::from_iter(cycles), [["a", "b", "c"]]);
}

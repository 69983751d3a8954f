//! Lists the variants of each kernel, with the source and the bindings of each.

use std::collections::BTreeMap;

use wesl::syntax::{AccessMode, AddressSpace, Attribute, DeclarationKind, ExpressionNode};

use crate::reflect::{Scope, name_of};
use crate::sources::{Sources, choices, declarations, file_path};

/// A constant that is declared as `one_of` its `choices`.
struct Parameter<'a> {
    name: String,
    choices: &'a [ExpressionNode],
}

impl Parameter<'_> {
    fn is_bool(&self) -> bool {
        self.choices[0].to_string().parse::<bool>().is_ok()
    }

    /// `value` as a literal of both Rust and WGSL, but for the latter's suffix.
    fn literal(&self, value: u32, suffix: &str) -> String {
        if self.is_bool() { (value != 0).to_string() } else { format!("{value}{suffix}") }
    }
}

/// Those of `files`: the numbers and then the switches, each in alphabetical order.
fn parameters<'a>(sources: &'a Sources, files: &[String]) -> Vec<Parameter<'a>> {
    let mut all: Vec<_> = (files.iter().flat_map(|file| declarations(&sources.0[file].syntax)))
        .filter_map(|it| Some(Parameter { name: it.ident.to_string(), choices: choices(it)? }))
        .collect();
    all.sort_by_key(|it| (it.is_bool(), it.name.clone()));
    all
}

fn combinations(scope: Scope<'_>, parameters: &[Parameter<'_>]) -> Vec<Vec<(String, u32)>> {
    let Some((last, others)) = parameters.split_last() else { return vec![Vec::new()] };
    let value =
        |choice| (last.name.clone(), scope.value("", choice).expect("a choice is a literal"));
    (combinations(scope, others).iter())
        .flat_map(|rest| last.choices.iter().map(|it| [&rest[..], &[value(it)]].concat()))
        .collect()
}

/// Every binding in `files`, used or not, so that kernels with a file in common can share a group.
fn bindings(scope: Scope<'_>, files: &[String]) -> String {
    let mut all = BTreeMap::new();
    for file in files {
        for it in declarations(&scope.sources.0[file].syntax) {
            let ix = it.attributes.iter().find_map(|attribute| match attribute.node() {
                Attribute::Binding(ix) => scope.value(file, ix),
                _ => None,
            });
            let (Some(ix), Some(ty), name) = (ix, &it.ty, &it.ident) else { continue };
            let access = match it.kind {
                DeclarationKind::Var(Some((AddressSpace::Uniform, _))) => "Uniform",
                DeclarationKind::Var(Some((_, Some(AccessMode::ReadWrite)))) => "ReadWrite",
                _ => "Read",
            };
            let layout =
                scope.layout(file, ty).unwrap_or_else(|| panic!("{file}: cannot size {name}"));
            let (bytes, stride) = (layout.bytes, layout.stride.unwrap_or(0));
            let binding = format!(
                "Binding {{ name: \"{name}\", access: Access::{access}, bytes: {bytes}, stride: {stride} }},"
            );
            assert!(all.insert(ix, binding).is_none(), "{}: binding {ix} is taken", scope.kernel);
        }
    }
    assert!(all.keys().copied().eq(0..all.len() as u32), "{}: bindings have a gap", scope.kernel);
    all.into_values().collect()
}

/// The variants of all kernels, as Rust.
#[derive(Default)]
pub struct Table {
    programs: Vec<String>,
    variants: Vec<String>,
}

impl Table {
    /// Adds the variants of `kernel`, and returns the Rust item that names them.
    pub fn add(&mut self, sources: &Sources, kernel: &str) -> String {
        let (scope, root) = (Scope { sources, kernel, values: &[] }, &sources.0[kernel]);
        // Only conditional imports make it necessary to link a kernel more than once.
        let mut flags = parameters(sources, &[kernel.to_owned()]);
        flags.retain(|flag| root.text.contains(&format!("@if({})", flag.name)));
        let (mut arms, mut signature) = (String::new(), Vec::new());
        for flags in combinations(scope, &flags) {
            let mut linked = sources.link(kernel, &flags);
            let files: Vec<_> = linked.modules.iter().map(file_path).collect();
            let parameters = parameters(sources, &files);
            (linked.syntax.global_declarations).retain(|item| {
                !parameters.iter().any(|it| name_of(item).as_ref() == Some(&it.name))
            });
            let (body, poison) =
                (linked.syntax.to_string(), crate::poison::statements(&linked.syntax));
            let program_ix = self.programs.len();
            self.programs.push(format!(
                "Program {{ label: {kernel:?}, body: {body:?}, poison: {poison:?} }}"
            ));

            for values in combinations(scope, &parameters) {
                let scope = Scope { values: &values, ..scope };
                let is_excluded = files.iter().any(|it| scope.is_excluded_by(it));
                if is_excluded || !flags.iter().all(|flag| values.contains(flag)) {
                    continue;
                }
                let each = || parameters.iter().zip(values.iter().map(|&(_, value)| value));
                let pattern: Vec<_> = each().map(|(it, value)| it.literal(value, "")).collect();
                arms += &format!("({}) => {},\n", pattern.join(", "), self.variants.len());
                let constants: String = each()
                    .map(|(it, value)| format!("const {} = {};\n", it.name, it.literal(value, "u")))
                    .collect();
                let lanes = root.entry_point().and_then(|size| scope.value(kernel, size));
                self.variants.push(format!(
                    "Entry {{ program_ix: {program_ix}, constants: {constants:?}, lanes: {}, bindings: &[{}] }}",
                    lanes.unwrap_or_else(|| panic!("{kernel}: cannot work out the workgroup size")),
                    bindings(scope, &files),
                ));
            }
            signature = parameters;
        }
        let name = kernel.rsplit('/').next().unwrap_or(kernel);
        let ty = "super::KernelVariant";
        if signature.is_empty() {
            return format!(
                "pub const {}: {ty} = {ty}({});\n",
                name.to_uppercase(),
                self.variants.len() - 1
            );
        }
        let names: Vec<_> = signature.iter().map(|it| it.name.to_lowercase()).collect();
        let typed: String = (names.iter().zip(&signature))
            .map(|(name, it)| format!("{name}: {}, ", if it.is_bool() { "bool" } else { "u32" }))
            .collect();
        format!(
            "pub const fn {name}({typed}) -> {ty} {{
                {ty}(match ({}) {{ {arms} _ => panic!(\"{kernel} has no such variant\") }})
            }}\n",
            names.join(", "),
        )
    }

    pub fn finish(self) -> String {
        format!(
            "pub(super) static PROGRAMS: &[Program] = &[{}];\npub(super) const VARIANTS: &[Entry] = &[{}];\n",
            self.programs.join(",\n"),
            self.variants.join(",\n"),
        )
    }
}

//! Writes the WGSL with which tests fill workgroup memory with garbage.

use wesl::syntax::{
    AddressSpace, DeclarationKind, GlobalDeclaration, TranslationUnit, TypeExpression,
};

use crate::reflect::{element_of, name_of};
use crate::sources::declarations;

/// Statements for the start of `main`, where `lane` and `N_POISON_LANES` are in scope.
pub fn statements(kernel: &TranslationUnit) -> String {
    let shared = declarations(kernel)
        .filter(|it| matches!(it.kind, DeclarationKind::Var(Some((AddressSpace::Workgroup, _)))));
    shared.filter_map(|it| Some(fill(kernel, &it.ident.to_string(), it.ty.as_ref()?))).collect()
}

fn fill(kernel: &TranslationUnit, place: &str, ty: &TypeExpression) -> String {
    let name = ty.ident.to_string();
    let mut items = kernel.global_declarations.iter().map(|item| item.node());
    match (items.find(|item| name_of(item).as_ref() == Some(&name)), element_of(ty)) {
        (Some(GlobalDeclaration::TypeAlias(alias)), _) => fill(kernel, place, &alias.ty),
        (Some(GlobalDeclaration::Struct(it)), _) => (it.members.iter())
            .map(|member| fill(kernel, &format!("{place}.{}", member.ident), &member.ty))
            .collect(),
        (_, Some(element)) if name == "array" => {
            let length = &ty.template_args.as_ref().expect("it has an element")[1].expression;
            // The lanes share the outermost array.
            let depth = place.matches('[').count();
            let (first, step) = if depth == 0 { ("lane", "N_POISON_LANES") } else { ("0u", "1u") };
            let body = fill(kernel, &format!("{place}[i{depth}]"), element);
            format!(
                "for (var i{depth} = {first}; i{depth} < ({length}); i{depth} += {step}) {{ {body}}}\n"
            )
        }
        _ if name == "atomic" => format!("atomicStore(&{place}, 0x5a5a5a5b);\n"),
        _ => format!("{place} = {ty}(0x5a5a5a5b);\n"),
    }
}

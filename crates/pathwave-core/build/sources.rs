//! The files in `shaders/`, and how WESL finds them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use wesl::syntax::{
    Attribute, Declaration, Expression, ExpressionNode, GlobalDeclaration, PathOrigin,
    TranslationUnit,
};
use wesl::{CompileOptions, CompileResult, ModulePath, NoMangler, ResolveError, Resolver};

pub struct File {
    pub text: String,
    pub syntax: TranslationUnit,
}

impl File {
    fn parse(path: &str, text: String) -> Self {
        let syntax = text.parse().unwrap_or_else(|error| {
            panic!("{path}: {}", wesl::Diagnostic::from(error).with_source(text.clone()))
        });
        Self { text, syntax }
    }

    /// The workgroup size, if the file is a kernel.
    pub fn entry_point(&self) -> Option<&ExpressionNode> {
        self.syntax.global_declarations.iter().find_map(|item| {
            let GlobalDeclaration::Function(function) = item.node() else { return None };
            function.attributes.iter().find_map(|attribute| match attribute.node() {
                Attribute::WorkgroupSize(size) => Some(&size.x),
                _ => None,
            })
        })
    }
}

/// The constants and variables of a module.
pub fn declarations(syntax: &TranslationUnit) -> impl Iterator<Item = &Declaration> {
    syntax.global_declarations.iter().filter_map(|item| match item.node() {
        GlobalDeclaration::Declaration(declaration) => Some(declaration),
        _ => None,
    })
}

/// The arguments of `const NAME = one_of(...)`.
pub fn choices(declaration: &Declaration) -> Option<&[ExpressionNode]> {
    match declaration.initializer.as_ref()?.node() {
        Expression::FunctionCall(call) if *call.ty.ident.name() == "one_of" => {
            Some(&call.arguments)
        }
        _ => None,
    }
}

pub fn module_path(path: &str) -> ModulePath {
    ModulePath::new(PathOrigin::Absolute, path.split('/').map(String::from).collect())
}

pub fn file_path(module: &ModulePath) -> String {
    match &module.origin {
        PathOrigin::Package(name) => name.clone(),
        _ => module.components.join("/"),
    }
}

/// Every file, under a path such as `astar/search`.
pub struct Sources(pub BTreeMap<String, File>);

impl Sources {
    pub fn read(root: &Path) -> Self {
        let list = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
        let mut texts = vec![("model".to_owned(), crate::model::source())];
        for folder in list(root) {
            for file in list(&folder.path()) {
                let name =
                    format!("{}/{}", folder.file_name().display(), file.file_name().display());
                let Some(path) = name.strip_suffix(".wgsl") else { continue };
                let mut text = fs::read_to_string(file.path()).expect("a shader is readable");
                // Applications paste this file into plain WGSL, so it cannot hold its own import.
                if path == "field/sample" {
                    text.insert_str(0, "import kernel::pathwave_field;");
                }
                texts.push((path.to_owned(), text));
            }
        }
        Self(
            texts
                .into_iter()
                .map(|(path, text)| (path.clone(), File::parse(&path, text)))
                .collect(),
        )
    }

    /// Joins `kernel` and all that it uses into plain WGSL. Names are kept, for readable errors.
    pub fn link(&self, kernel: &str, flags: &[(String, u32)]) -> CompileResult {
        let mut options = CompileOptions::default();
        options.features.default = wesl::Feature::Error;
        options
            .features
            .flags
            .extend(flags.iter().map(|(name, on)| (name.clone(), (*on != 0).into())));
        let linker = Linker { sources: self, kernel };
        wesl::compile(&module_path(kernel), &linker, &NoMangler, &options)
            .unwrap_or_else(|error| panic!("linking {kernel}: {error}"))
    }
}

struct Linker<'a> {
    sources: &'a Sources,
    kernel: &'a str,
}

impl Resolver for Linker<'_> {
    fn resolve_source<'a>(&'a self, path: &ModulePath) -> Result<Cow<'a, str>, ResolveError> {
        let missing = || ResolveError::ModuleNotFound(path.clone(), "not in shaders/".into());
        let text = &self.sources.0.get(&file_path(path)).ok_or_else(missing)?.text;
        let import = format!("import {}::", module_path(self.kernel));
        // Any valid expression can stand in for `one_of`, as each variant declares its own value.
        Ok(text.replace("import kernel::", &import).replace("= one_of(", "= array(").into())
    }
}

//! Works out the values of constants and the layouts of types, and declares them in Rust.

use wesl::syntax::{
    DeclarationKind, Expression, GlobalDeclaration, ImportContent, LiteralExpression, Struct,
    TypeExpression,
};

use crate::sources::{Sources, choices, file_path, module_path};

/// The types in this file stand for those of the same name in the model crate.
const MODEL_TYPES: &str = "common/model_types";

pub struct Layout {
    /// For a type that ends in a runtime-sized array, the bytes before that.
    pub bytes: u32,
    align: u32,
    /// The bytes of each element of that array.
    pub stride: Option<u32>,
    /// The Rust type with the same layout, unless there is implicit padding.
    host: Option<String>,
    fields: Vec<(String, String)>,
}

impl Layout {
    fn new(bytes: u32, align: u32, host: Option<String>) -> Self {
        Self { bytes, align, stride: None, host, fields: Vec::new() }
    }
}

/// What names mean in one variant of one kernel. Without a kernel, all that needs one is `None`.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub sources: &'a Sources,
    pub kernel: &'a str,
    pub values: &'a [(String, u32)],
}

pub fn name_of(item: &GlobalDeclaration) -> Option<String> {
    match item {
        GlobalDeclaration::Declaration(it) => Some(it.ident.to_string()),
        GlobalDeclaration::Struct(it) => Some(it.ident.to_string()),
        GlobalDeclaration::TypeAlias(it) => Some(it.ident.to_string()),
        _ => None,
    }
}

/// The `T` of `array<T>` or `atomic<T>`.
pub fn element_of(ty: &TypeExpression) -> Option<&TypeExpression> {
    match ty.template_args.as_ref()?.first()?.expression.node() {
        Expression::TypeOrIdentifier(element) => Some(element),
        _ => None,
    }
}

fn lists(content: &ImportContent, name: &str) -> bool {
    match content {
        ImportContent::Item(item) => *item.ident.name() == name,
        ImportContent::Collection(all) => all.iter().any(|it| lists(&it.content, name)),
    }
}

impl<'a> Scope<'a> {
    /// Follows imports from `file` to the file that declares `name`.
    fn find(self, file: &str, name: &str) -> Option<(&'a str, &'a GlobalDeclaration)> {
        let file = if file == "kernel" { self.kernel } else { file };
        let (file, found) = self.sources.0.get_key_value(file)?;
        let mut items = found.syntax.global_declarations.iter().map(|item| item.node());
        if let Some(item) = items.find(|item| name_of(item).as_deref() == Some(name)) {
            return Some((file, item));
        }
        let import = found.syntax.imports.iter().find(|import| lists(&import.content, name))?;
        self.find(&file_path(&module_path(file).join_path(import.path.as_ref()?)), name)
    }

    pub fn constant(self, file: &str, name: &str) -> Option<u32> {
        match self.find(file, name)? {
            (_, GlobalDeclaration::Declaration(it)) if choices(it).is_some() => {
                self.values.iter().find(|(other, _)| other == name).map(|&(_, value)| value)
            }
            (file, GlobalDeclaration::Declaration(it)) if it.kind == DeclarationKind::Const => {
                self.value(file, it.initializer.as_ref()?)
            }
            _ => None,
        }
    }

    /// Whether `file` rules out the variant that these values make.
    pub fn is_excluded_by(self, file: &str) -> bool {
        let unknown = || panic!("{file}: cannot work out IS_VARIANT");
        self.find(file, "IS_VARIANT").is_some()
            && self.constant(file, "IS_VARIANT").unwrap_or_else(unknown) == 0
    }

    /// The value of a `u32` or `bool` expression.
    pub fn value(self, file: &str, expression: &Expression) -> Option<u32> {
        match expression {
            Expression::Literal(LiteralExpression::U32(value)) => Some(*value),
            Expression::Literal(LiteralExpression::AbstractInt(value)) => (*value).try_into().ok(),
            Expression::Literal(LiteralExpression::Bool(value)) => Some((*value).into()),
            Expression::Parenthesized(inner) => self.value(file, &inner.expression),
            Expression::TypeOrIdentifier(name) => self.constant(file, &name.ident.name()),
            Expression::FunctionCall(call) if *call.ty.ident.name() == "select" => {
                let which = self.value(file, call.arguments.get(2)?)?;
                self.value(file, &call.arguments[which as usize])
            }
            Expression::Unary(unary) if unary.operator.to_string() == "!" => {
                Some(1 - self.value(file, &unary.operand)?)
            }
            Expression::Binary(binary) => {
                let (a, b) = (self.value(file, &binary.left)?, self.value(file, &binary.right)?);
                match binary.operator.to_string().as_str() {
                    "+" => a.checked_add(b),
                    "-" => a.checked_sub(b),
                    "*" => a.checked_mul(b),
                    "/" => a.checked_div(b),
                    "<<" => a.checked_shl(b),
                    ">>" => a.checked_shr(b),
                    ">=" => Some((a >= b).into()),
                    "==" => Some((a == b).into()),
                    "&&" => Some(a & b),
                    "||" => Some(a | b),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    pub fn layout(self, file: &str, ty: &TypeExpression) -> Option<Layout> {
        let name = ty.ident.to_string();
        match name.as_bytes() {
            b"u32" | b"i32" | b"f32" => Some(Layout::new(4, 4, Some(name))),
            &[b'v', b'e', b'c', n @ b'2'..=b'4', scalar @ (b'u' | b'i' | b'f')] => {
                let n = u32::from(n - b'0');
                let host = format!("[{}32; {n}]", char::from(scalar));
                Some(Layout::new(4 * n, 4 * n.next_power_of_two(), Some(host)))
            }
            b"atomic" => self.layout(file, element_of(ty)?),
            b"array" => {
                let Layout { bytes, align, host, .. } = self.layout(file, element_of(ty)?)?;
                let stride = bytes.next_multiple_of(align);
                let Some(length) = ty.template_args.as_ref()?.get(1) else {
                    return Some(Layout { stride: Some(stride), ..Layout::new(0, align, None) });
                };
                let n = self.value(file, &length.expression)?;
                let host = host.filter(|_| stride == bytes).map(|host| format!("[{host}; {n}]"));
                Some(Layout::new(n * stride, align, host))
            }
            _ => self.named_layout(file, &name),
        }
    }

    fn named_layout(self, file: &str, name: &str) -> Option<Layout> {
        let (file, item) = self.find(file, name)?;
        let mut layout = match item {
            GlobalDeclaration::TypeAlias(alias) => self.layout(file, &alias.ty)?,
            GlobalDeclaration::Struct(it) => self.struct_layout(file, it)?,
            _ => return None,
        };
        if file == MODEL_TYPES {
            layout.host = Some(format!("pathwave_model::{name}"));
        }
        Some(layout)
    }

    fn struct_layout(self, file: &str, it: &Struct) -> Option<Layout> {
        let (mut whole, mut host_bytes) = (Layout::new(0, 1, None), 0);
        for member in &it.members {
            assert!(member.attributes.is_empty(), "{file}: pad {} with a field", it.ident);
            let part = self.layout(file, &member.ty)?;
            whole.bytes = whole.bytes.next_multiple_of(part.align) + part.bytes;
            (whole.align, whole.stride) = (whole.align.max(part.align), part.stride);
            if let Some(host) = part.host {
                whole.fields.push((member.ident.to_string(), host));
                host_bytes += part.bytes;
            }
        }
        if whole.stride.is_none() {
            whole.bytes = whole.bytes.next_multiple_of(whole.align);
        }
        let path = format!("crate::shaders::{}::{}", file.replace('/', "::"), it.ident);
        whole.host = (host_bytes == whole.bytes).then_some(path);
        Some(whole)
    }

    /// The constants and structs of `file` that are the same in every kernel, in Rust.
    pub fn host_items(self, file: &str) -> String {
        let items = self.sources.0[file].syntax.global_declarations.iter();
        items.filter_map(|item| self.host_item(file, item)).collect()
    }

    fn host_item(self, file: &str, item: &GlobalDeclaration) -> Option<String> {
        let name = name_of(item)?;
        if let Some(value) = self.constant(file, &name) {
            return Some(format!("pub const {name}: u32 = {value};\n"));
        }
        let Layout { bytes, stride, host, fields, .. } = self.named_layout(file, &name)?;
        let host = host?;
        if file == MODEL_TYPES {
            let names: Vec<_> = fields.iter().map(|(name, _)| name).collect();
            let test = name.to_lowercase();
            return Some(format!(
                "const _: () = assert!(size_of::<{host}>() == {bytes});
                #[test] fn {test}_is_as_in_the_model() {{
                    crate::shader_tests::assert_field_order::<{host}>(&{names:?});
                }}\n"
            ));
        }
        let name = name + if stride.is_some() { "Header" } else { "" };
        let fields: Vec<_> =
            fields.iter().map(|(name, ty)| format!("pub r#{name}: {ty}")).collect();
        matches!(item, GlobalDeclaration::Struct(_))
            .then(|| format!("host_struct!({name} {{ {} }});\n", fields.join(", ")))
    }
}

//! Links each kernel in `shaders/`, and generates the host's view of them. `src/shaders.rs`
//! describes what comes out, and what a shader may say to this script.

mod kernel;
mod model;
mod poison;
mod reflect;
mod sources;

use std::collections::BTreeMap;
use std::path::Path;

use reflect::Scope;
use sources::Sources;

fn main() {
    // `shaders` is a link to the top-level folder, so that `cargo package` includes it. Many
    // Windows checkouts turn a link into a text file, and there that folder is used directly.
    let root = if Path::new("shaders").is_dir() { "shaders" } else { "../../shaders" };
    println!("cargo::rustc-env=PATHWAVE_SHADERS={root}");
    println!("cargo::rerun-if-changed={root}");

    let sources = Sources::read(Path::new(root));
    let (mut folders, mut kernels) = (BTreeMap::<_, String>::new(), kernel::Table::default());
    for (path, file) in &sources.0 {
        let Some((folder, name)) = path.split_once('/') else { continue };
        let items = Scope { sources: &sources, kernel: "", values: &[] }.host_items(path);
        let code = folders.entry(folder).or_default();
        *code += &format!("pub mod {name} {{\n{items}}}\n");
        if file.entry_point().is_some() {
            *code += &kernels.add(&sources, path);
        }
    }
    let modules = folders.iter().map(|(name, code)| format!("pub mod {name} {{\n{code}}}\n"));
    let code = modules.collect::<String>() + &kernels.finish();
    let out = std::env::var_os("OUT_DIR").expect("cargo sets it");
    std::fs::write(Path::new(&out).join("shaders.rs"), code).expect("OUT_DIR is writable");
}

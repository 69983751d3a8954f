//! Writes a module and its JavaScript to a folder. wasm-bindgen's own command takes minutes longer to build.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let [_, module, folder] = &Vec::from_iter(std::env::args_os())[..] else {
        bail!("usage: glue MODULE.wasm FOLDER");
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("pathwave").web(true)?.typescript(true);
    bindgen.remove_name_section(true).omit_default_module_path(false).generate(folder)
}

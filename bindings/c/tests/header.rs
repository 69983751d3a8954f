//! The committed header is the one that the sources give.

use std::path::Path;

#[test]
fn the_header_is_up_to_date() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs"));
    let has_changed = builder.generate().unwrap().write_to_file(folder.join("include/pathwave.h"));
    assert!(!has_changed, "include/pathwave.h was out of date, and has been written anew");
}

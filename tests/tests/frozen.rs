//! The programs and data in `release-1` stay as they were released. Its README says why.

use std::fs;
use std::path::{Path, PathBuf};

/// Every other file of the package is frozen.
const EDITABLE: [&str; 3] = ["Cargo.toml", "README.md", "rustfmt.toml"];

/// Each frozen file, and the 64-bit FNV-1a hash of its bytes.
const FROZEN: &[(&str, u64)] = &[
    ("data/closed.csv", 0x9707f55d5a7a58b0),
    ("data/diffusion.bin", 0x766087cd1b50b8ef),
    ("data/field-cost.csv", 0x842389ebdcd0ba4c),
    ("data/field-cost.npy", 0xa46c049540199f2f),
    ("data/field-direction.csv", 0xf9b63d67e9a7f5f5),
    ("data/field-direction.npy", 0x9e4d59e99f4f8a64),
    ("data/field-goal.csv", 0x085215ee998b0fe0),
    ("data/field-goal.npy", 0xc1e7eb924526de41),
    ("data/hashes.txt", 0x8dc66e2f68a2379e),
    ("data/profile-ros.toml", 0xe34ba793b55e9d74),
    ("data/profile.toml", 0xff27b402ae33eb1f),
    ("data/queries.csv", 0x56120a3ad0e25159),
    ("data/roads.co", 0x70e4ef9f4d2f592c),
    ("data/roads.csv", 0x03bf387041ca8e04),
    ("data/roads.gr", 0xeaaca1499cb882a8),
    ("data/yard.bmp", 0xadc94de710956999),
    ("data/yard.csv", 0xa98f11dffc0f2c71),
    ("data/yard.map", 0xbbbb8889cc200265),
    ("data/yard.pgm", 0xc61193d7bda7fd81),
    ("data/yard.png", 0x5376be19c2103587),
    ("data/yard.scen", 0x1f7aa9fe0a9a4af9),
    ("data/yard.tmj", 0xffd7593da7669559),
    ("data/yard.tmx", 0x9c3cc54dd99ce93e),
    ("data/yard.tsv", 0x01cb5a70d4dd021e),
    ("data/yard.txt", 0x13856df1273dd709),
    ("data/yard.yaml", 0x57013b54e956d0a9),
    ("embedding.rs", 0xb57c6fbb60f74cda),
    ("program/digest.rs", 0x675ea420e333ecff),
    ("program/errors.rs", 0x99bdda7f67364637),
    ("program/fields.rs", 0x09098d61d9ae645a),
    ("program/files.rs", 0x6d33b61bdc498c91),
    ("program/graphs.rs", 0x5fddcdca014b51b8),
    ("program/grids.rs", 0x4be8a55dc0d54ba2),
    ("program/main.rs", 0xf726f280da6c8e53),
    ("program/model.rs", 0xead7667f652ac5af),
    ("program/renderer.rs", 0xa1ed3d7947c0bb9b),
    ("program/sample.wgsl", 0xb5f8ba4fdc5f0761),
    ("program/scene.rs", 0x1b0de091716ba169),
    ("program/scheduler.rs", 0xbf202a299a395702),
    ("program/stored.rs", 0x4a615c7acb47ce3c),
    ("program/traits.rs", 0x1c53086bb9247141),
];

fn package() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("release-1")
}

fn hash(bytes: &[u8]) -> u64 {
    let step = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, step)
}

/// The files under `folder`, without the hidden ones that editors and file browsers leave.
fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries
        .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
        .map(|entry| entry.path())
        .flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] })
        .collect()
}

#[test]
fn no_frozen_file_has_changed() {
    for &(name, expected) in FROZEN {
        let found = fs::read(package().join(name)).ok().map(|bytes| hash(&bytes));
        assert_eq!(found, Some(expected), "release-1/{name} is frozen: restore it");
    }
}

#[test]
fn no_file_has_been_added() {
    let known = || FROZEN.iter().map(|&(name, _)| name).chain(EDITABLE);
    for path in files(&package()) {
        assert!(known().any(|name| path == package().join(name)), "{path:?} was not released");
    }
}

#[test]
fn the_package_is_in_the_workspace_and_uses_only_public_crates() {
    let workspace = fs::read_to_string(package().join("../../Cargo.toml")).unwrap();
    assert!(workspace.contains("\"tests/release-1\""), "release-1 has left the workspace");
    let manifest = fs::read_to_string(package().join("Cargo.toml")).unwrap();
    for name in manifest.split("pathwave-").skip(1) {
        assert!(name.starts_with("io") || name.starts_with("release-1"), "pathwave-{name}");
    }
}

//! Installs Pathwave as its users do, away from the checkout, and solves a map on the GPU.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::adapter;
use crate::process::{cargo, root, run};

const CRATES: [&str; 6] =
    ["pathwave-model", "pathwave-cpu", "pathwave-core", "pathwave", "pathwave-io", "pathwave-cli"];
const PROGRAM: &str = r#"
use pathwave::*;

fn main() -> Result<(), Error> {
    let mut engine = Engine::builder().backend(Backend::Gpu).build()?;
    let map = engine.add_map(Map::new(3, 1, &[1, 2, 1])?);
    let layer = engine.add_layer(map, Profile::default())?;
    let paths = engine.solve(layer, &[Request::new((0, 0), (2, 0))])?;
    assert_eq!(paths.get(0).and_then(Path::cost), Some(Cost(3 * 169)));
    Ok(())
}"#;

/// Both ways take what is committed.
pub fn check() -> Result<()> {
    adapter::ensure_one()?;
    let (folder, root) = (tempfile::tempdir()?, root().canonicalize()?);
    let (away, version) = (folder.path(), env!("CARGO_PKG_VERSION"));
    let cargo_away = |arguments: &str| {
        let mut command = cargo(arguments);
        command.current_dir(away).env("CARGO_TARGET_DIR", away.join("target"));
        command
    };
    fs::write(away.join("map.txt"), ".2.\n")?;

    let mut package = cargo("package --no-verify --target-dir");
    run(package.arg(away).args(CRATES.into_iter().flat_map(|name| ["--package", name])))?;
    // The packages stand in for those of a registry.
    let mut patches = String::from("[patch.crates-io]\n");
    for name in CRATES {
        run(Command::new("tar")
            .arg("xzf")
            .arg(format!("package/{name}-{version}.crate"))
            .current_dir(away))?;
        patches += &format!("{name} = {{ path = '{name}-{version}' }}\n");
    }
    fs::create_dir(away.join(".cargo"))?;
    fs::write(away.join(".cargo/config.toml"), patches)?;

    let url = format!("file://{}", root.display());
    let sources = [
        (["--path".into(), format!("pathwave-cli-{version}")], format!("'{version}'")),
        (["--git".into(), url.clone()], format!("{{ git = '{url}' }}")),
    ];
    for (source, dependency) in sources {
        run(cargo_away("install --debug --force --root . pathwave-cli").args(source))?;
        solve_with(away)?;
        fs::create_dir_all(away.join("user/src"))?;
        fs::write(away.join("user/src/main.rs"), PROGRAM)?;
        fs::write(
            away.join("user/Cargo.toml"),
            format!(
                "[package]\nname = 'user'\nedition = '2024'\n[dependencies]\npathwave = {dependency}\n"
            ),
        )?;
        run(&mut cargo_away("run --manifest-path user/Cargo.toml"))?;
    }
    Ok(())
}

fn solve_with(away: &Path) -> Result<()> {
    let arguments = "solve map.txt --from 0,0 --to 2,0 --backend gpu --format jsonl".split(' ');
    let output =
        Command::new(away.join("bin/pathwave")).args(arguments).current_dir(away).output()?;
    let expected = br#"{"status":"found","cost":3,"path":[[0,0],[2,0]]}"#;
    ensure!(output.stdout.trim_ascii() == expected, "the installed command gave {output:?}");
    Ok(())
}

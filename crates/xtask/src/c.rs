//! Installs the C library, and uses it as its users do.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::process::{cargo, output, program, root, run, succeeds};
use crate::{adapter, apt};

const STRICT: [&str; 4] = ["-Wall", "-Wextra", "-pedantic", "-Werror"];
/// The numbers of `PathwaveBackend`.
const GPU: &str = "1";
const CPU: &str = "2";

/// Builds both libraries, and puts them under `prefix` with the header and the package files.
pub fn install(prefix: &Path, profile: &str) -> Result<()> {
    let sources = root().join("bindings/c");
    let header = fs::read_to_string(sources.join("include/pathwave.h"))?;
    let abi = header.lines().find_map(|line| line.strip_prefix("#define PATHWAVE_ABI_VERSION "));
    let plain = format!("{DLL_PREFIX}pathwave_c{DLL_SUFFIX}");
    let mut build = cargo("rustc --package pathwave-c --message-format json --profile");
    build.arg(profile).args(["--", "--print", "native-static-libs"]);
    let mut shared = plain.clone();
    if cfg!(target_os = "macos") {
        build.arg(format!("-Clink-arg=-Wl,-install_name,@rpath/{shared}"));
    } else if cfg!(unix) {
        shared = format!("{plain}.{}", abi.context("the header has no ABI version")?);
        build.arg(format!("-Clink-arg=-Wl,-soname,{shared}"));
    }
    let Built { files, system_libraries } = Built::by(&mut build)?;

    // A program may have the old library mapped, so each file is replaced and not written over.
    let put = |name: &str, contents: &[u8]| -> Result<()> {
        let path = prefix.join(name);
        let (draft, failure) = (path.with_extension("new"), || path.display().to_string());
        fs::create_dir_all(path.parent().unwrap_or(prefix)).with_context(failure)?;
        fs::write(&draft, contents).and_then(|()| fs::rename(&draft, &path)).with_context(failure)
    };
    put("include/pathwave.h", header.as_bytes())?;
    for file in files {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        put(&format!("lib/{}", if name == plain { &shared } else { &*name }), &fs::read(&file)?)?;
    }
    if shared != plain {
        run(Command::new("ln").args(["-sf", &shared]).arg(prefix.join("lib").join(plain)))?;
    }
    let archive = if cfg!(target_env = "msvc") { "pathwave_c.lib" } else { "libpathwave_c.a" };
    for template in fs::read_dir(sources.join("package"))? {
        let template = template?;
        let name = template.file_name().to_string_lossy().into_owned();
        let folder = if name.ends_with(".pc") { "pkgconfig" } else { "cmake/pathwave" };
        let text = fs::read_to_string(template.path())?
            .replace("@VERSION@", env!("CARGO_PKG_VERSION"))
            .replace("@SHARED@", &shared)
            .replace("@STATIC@", archive)
            .replace("@SYSTEM_LIBRARIES@", &system_libraries);
        put(&format!("lib/{folder}/{name}"), text.as_bytes())?;
    }
    Ok(())
}

struct Built {
    files: Vec<PathBuf>,
    /// The linker's flags for what the static library needs.
    system_libraries: String,
}

impl Built {
    fn by(build: &mut Command) -> Result<Self> {
        let messages = output(build)?;
        let messages: Vec<Value> = messages.lines().flat_map(serde_json::from_str).collect();
        let last = messages.iter().rev().find_map(|it| it["filenames"].as_array());
        let files = last.into_iter().flatten().filter_map(Value::as_str).map(PathBuf::from);
        let mut notes = messages.iter().filter_map(|it| it["message"]["message"].as_str());
        let libraries = notes.find_map(|note| note.strip_prefix("native-static-libs: "));
        Ok(Self {
            files: files.filter(|file| file.is_file()).collect(),
            system_libraries: libraries.context("rustc named no system libraries")?.into(),
        })
    }
}

/// Runs the tests, the quick start and the examples against an installed debug build.
pub fn check() -> Result<()> {
    adapter::ensure_one()?;
    let tools = ["cc", "c++", "cmake", "make", "pkg-config", "valgrind"];
    let has_tools = tools.iter().all(|it| succeeds(Command::new(it).arg("--version")));
    apt::ensure(has_tools, &["g++", "cmake", "make", "pkg-config", "valgrind"])?;
    run(&mut cargo("test --package pathwave-c"))?;
    let folder = tempfile::tempdir()?;
    let (prefix, sources) = (folder.path(), root().join("bindings/c"));
    install(prefix, "dev")?;

    let compile = |source: &Path, package: &str, more: &[&str]| -> Result<PathBuf> {
        let mut query = Command::new("pkg-config");
        query.args(["--cflags", "--libs", package]);
        let flags = output(query.env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig")))?;
        let binary = prefix.join(source.file_stem().unwrap_or_default());
        let mut compiler = program("cc");
        compiler.args(STRICT).args(more).arg(source).arg("-o").arg(&binary);
        compiler.arg(format!("-Wl,-rpath,{}", prefix.join("lib").display()));
        run(compiler.args(flags.split_whitespace())).map(|()| binary)
    };
    let api = compile(&sources.join("tests/api.c"), "pathwave", &["-std=c99", "-pthread"])?;
    run(program(&api).arg(GPU))?;
    run(without_leaks(&api).arg(CPU))?;

    fs::write(prefix.join("quick_start.c"), quick_start()?)?;
    let hashing = ["-include", "bindings/c/tests/quick_start.h"];
    let binary = compile(&prefix.join("quick_start.c"), "pathwave-static", &hashing)?;
    expect_in(&mut program(binary), "the hash is golden")?;

    let build = prefix.join("build");
    let mut configure = program("cmake");
    configure.arg("-S").arg(sources.join("examples")).arg("-B").arg(&build);
    configure.env("CFLAGS", STRICT.join(" ")).env("CXXFLAGS", STRICT.join(" "));
    run(configure.env("CMAKE_PREFIX_PATH", prefix))?;
    run(program("cmake").arg("--build").arg(&build))?;
    expect_in(without_leaks(&build.join("game_loop")).arg("cpu"), "\n90 paths that cost 133.1")?;
    expect_in(&mut program(build.join("fleet")), "found 40: 1,20 22,20 22,1\n")
}

/// The GPU's drivers leak, so the program must keep to the CPU.
fn without_leaks(binary: &Path) -> Command {
    let mut command = program("valgrind");
    command.args(["--quiet", "--error-exitcode=1", "--leak-check=full"]);
    command.args(["--errors-for-leak-kinds=definite,indirect", "--show-possibly-lost=no"]);
    // Optimised Rust may compare the unset payload of a `None`, and then drop the result.
    command.arg("--undef-value-errors=no");
    command.arg(binary);
    command
}

fn expect_in(command: &mut Command, expected: &str) -> Result<()> {
    let printed = output(command)?;
    ensure!(printed.contains(expected), "{command:?} printed {printed:?}, without {expected:?}");
    Ok(())
}

/// The first C program of the manual.
fn quick_start() -> Result<String> {
    let page = fs::read_to_string(root().join("docs/c.md"))?;
    let lines = page.lines().skip_while(|line| *line != "```c").skip(1);
    let lines = Vec::from_iter(lines.take_while(|line| *line != "```"));
    ensure!(lines.len() <= 15, "the quick start has {} lines", lines.len());
    Ok(lines.join("\n") + "\n")
}

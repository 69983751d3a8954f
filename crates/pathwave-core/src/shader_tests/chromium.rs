//! Chromium's WebGPU compiles every variant. Unlike naga, it proves that each barrier is in uniform
//! control flow.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

const NOT_UNIFORM: &str = "@compute @workgroup_size(64)
    fn main(@builtin(local_invocation_index) lane: u32) { if lane == 0u { workgroupBarrier(); } }";

/// Logs a line for each of `shaders`.
const SCRIPT: &str = r#"
    const device = await (await navigator.gpu?.requestAdapter())?.requestDevice();
    for (const [label, code] of shaders) {
        const info = await device?.createShaderModule({ code }).getCompilationInfo();
        const faults = info?.messages.map(it => `line ${it.lineNum}: ${it.message}`) ?? ["no WebGPU"];
        console.log(`RESULT ${label}: ${faults.join(" ").replaceAll("\n", " ") || "fine"}`);
    }"#;

#[test]
#[ignore = "needs Chromium; `cargo xtask portability` runs it"]
fn every_variant_compiles_in_chromium() {
    let mut shaders: Vec<_> =
        crate::shaders::KernelVariant::all().map(|it| (it.label(), it.source())).collect();
    shaders.push(("the control", NOT_UNIFORM.into()));
    let mut results = compile_all(&shaders);
    assert_eq!(results.len(), shaders.len(), "{results:#?}");
    assert!(results.pop().unwrap().contains("uniform control flow"));
    results.retain(|result| !result.contains(": fine\""));
    assert!(results.is_empty(), "{results:#?}");
}

fn compile_all(shaders: &[(&str, String)]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let (page, list) = (folder.path().join("shaders.html"), serde_json::json!(shaders));
    std::fs::write(
        &page,
        format!("<meta charset=utf-8><script type=module>const shaders = {list};{SCRIPT}</script>"),
    )
    .unwrap();
    let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n");
    let mut chromium = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()))
        .args([
            "--headless",
            "--enable-unsafe-webgpu",
            "--use-webgpu-adapter=swiftshader",
            "--enable-logging=stderr",
        ])
        .args([
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
        ])
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", folder.path().join("profile").display()))
        .arg(page)
        .stderr(Stdio::piped())
        .spawn()
        .expect("Chromium is on the PATH, or CHROMIUM names it");
    let (log, (sender, lines)) = (BufReader::new(chromium.stderr.take().unwrap()), mpsc::channel());
    std::thread::spawn(move || {
        log.lines()
            .map_while(Result::ok)
            .filter(|line| line.contains("RESULT"))
            .try_for_each(|line| sender.send(line))
    });
    let results =
        shaders.iter().map_while(|_| lines.recv_timeout(Duration::from_secs(120)).ok()).collect();
    chromium.kill().and_then(|()| chromium.wait()).unwrap();
    results
}

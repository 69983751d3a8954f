//! FXC, the compiler that DX12 has unless an application ships DXC, takes the kernels. It refuses
//! some valid shaders, and is slow over large ones.

use std::collections::HashSet;
use std::process::Command;

use naga::back::{hlsl, pipeline_constants};

use super::validated;
use crate::shaders::{KernelVariant, without_unrolling};

/// FXC cannot index a vector that it writes to, unless it can unroll the loop.
const REFUSED: &str = "@group(0) @binding(0) var<storage, read_write> words: array<u32>;
    @compute @workgroup_size(1) fn main() {
        var quad = vec4u();
        for (var ix = 0u; ix < words[0]; ix++) { quad[words[ix]] = ix; }
        words[0] = dot(quad, quad);
    }";

/// What wgpu's DX12 back end gives to FXC, but for the numbers of the registers.
fn to_hlsl(label: &str, source: &str) -> String {
    let (module, info) = validated(label, &without_unrolling(source));
    let main = Some((naga::ShaderStage::Compute, "main"));
    let (module, info) =
        pipeline_constants::process_overrides(&module, &info, main, &Default::default()).unwrap();
    let options = hlsl::Options {
        special_constants_binding: Some(hlsl::BindTarget { space: 1, ..Default::default() }),
        // These two are as in `device/kernel.rs`.
        zero_initialize_workgroup_memory: false,
        force_loop_bounding: label != "labels/query",
        ..Default::default()
    };
    let (mut text, pipeline) = (String::new(), Default::default());
    hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap();
    text
}

/// The CPU seconds that FXC took, or its errors.
fn compile(label: &str, source: &str) -> Result<f64, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("kernel.hlsl"), to_hlsl(label, source)).unwrap();
    let timer = std::env::var_os("FXC_TIMER").expect("`cargo xtask fxc` sets it");
    let mut wine = Command::new("wine");
    let ended = wine.arg(timer).arg("kernel.hlsl").current_dir(&folder).output().unwrap();
    let seconds = String::from_utf8_lossy(&ended.stdout).trim().parse();
    seconds.map_err(|_| String::from_utf8_lossy(&ended.stderr).into_owned())
}

/// Those whose names have each line of `FXC_VARIANTS`. Without any, the first of each linked source.
fn chosen() -> Vec<KernelVariant> {
    let (parts, mut seen) = (std::env::var("FXC_VARIANTS").unwrap_or_default(), HashSet::new());
    let is_chosen = |variant: &KernelVariant| match parts.as_str() {
        "" => seen.insert(variant.body()),
        _ => parts.lines().all(|part| format!("{variant:?}").contains(part)),
    };
    KernelVariant::all().filter(is_chosen).collect()
}

#[test]
#[ignore = "needs Wine and FXC; `cargo xtask fxc` runs it"]
fn the_kernels_compile_with_fxc() {
    let control = compile("the control", REFUSED);
    assert!(control.as_ref().is_err_and(|errors| errors.contains("error X35")), "{control:?}");
    let (variants, mut refusals) = (chosen(), String::new());
    assert!(!variants.is_empty(), "no variant has such a name");
    for variant in variants {
        match compile(variant.label(), &variant.source()) {
            Ok(seconds) => println!("{seconds:6.2} s  {variant:?}"),
            Err(errors) => refusals += &format!("{variant:?}:\n{errors}"),
        }
    }
    assert!(refusals.is_empty(), "{refusals}");
}

#[test]
fn the_unrolling_can_be_turned_off_wherever_there_is_any() {
    let mut unrolled = HashSet::new();
    for variant in KernelVariant::all().filter(|it| it.body().contains("UNROLLS")) {
        assert_ne!(without_unrolling(variant.body()), variant.body(), "{variant:?}");
        unrolled.insert(variant.label());
    }
    assert!(unrolled.contains("field/raise") && unrolled.contains("hpa/intra_edges"));
}

//! What can be proved of the shaders without a device: that every variant is valid, translates
//! for each graphics API, keeps within the portable limits, and lays out data as the host does.

mod chromium;
mod fxc;

use std::fmt::Debug;

use bytemuck::Pod;
use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, ArraySize, Module, StorageAccess, TypeInner};
use rayon::prelude::*;

use crate::SAMPLE_WGSL;
use crate::shaders::{Access, KernelVariant};

/// Metal has 31 arguments of each kind. Some are left for the driver and for later changes.
const MAX_METAL_ARGUMENTS: usize = 24;

fn validated(label: impl Debug, source: &str) -> (Module, ModuleInfo) {
    let module = naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{label:?}: {}", error.emit_to_string(source)));
    let info = (Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module))
        .unwrap_or_else(|error| panic!("{label:?}: {}", error.emit_to_string(source)));
    (module, info)
}

fn for_every_variant(check: impl Fn(KernelVariant, &Module, &ModuleInfo) + Sync) {
    let variants: Vec<_> = KernelVariant::all().collect();
    assert!(!variants.is_empty());
    variants.into_par_iter().for_each(|variant| {
        let (module, info) = validated(variant, &variant.source());
        check(variant, &module, &info);
    });
}

/// The generated tests call this for each type of the model. Its fields may be private.
pub(crate) fn assert_field_order<T: Pod + Debug>(names: &[&str]) {
    let text = format!("{:#?}", T::zeroed());
    let fields =
        text.lines().filter_map(|line| Some(line.strip_prefix("    ")?.split_once(':')?.0));
    let fields: Vec<_> = fields.filter(|name| !name.starts_with(' ')).collect();
    assert!(names.is_empty() || fields == names, "{fields:?} in Rust, {names:?} in WGSL");
}

#[test]
fn every_variant_translates_to_spirv_msl_and_hlsl() {
    for_every_variant(|variant, module, info| {
        let spirv = spv::write_vec(module, info, &spv::Options::default(), None).unwrap();
        assert_eq!(spirv[0], 0x0723_0203);

        let options = msl::Options { lang_version: (2, 1), ..Default::default() };
        let (metal, _) = msl::write_string(module, info, &options, &Default::default()).unwrap();
        assert!(metal.contains("kernel void main_"), "{variant:?}");

        let (mut direct3d, options, pipeline) =
            (String::new(), hlsl::Options::default(), Default::default());
        hlsl::Writer::new(&mut direct3d, &options, &pipeline).write(module, info, None).unwrap();
        assert!(direct3d.contains("[numthreads("), "{variant:?}");
    });
}

#[test]
fn every_variant_is_within_the_limits_of_webgpu_and_metal() {
    let limits = wgpu::Limits::default();
    for_every_variant(|variant, module, _| {
        let workgroup_sizes: Vec<_> = (module.global_variables.iter())
            .filter(|(_, global)| global.space == AddressSpace::WorkGroup)
            .map(|(_, global)| {
                module.types[global.ty].inner.size(module.to_ctx()).next_multiple_of(16)
            })
            .collect();
        let bindings = variant.bindings();
        let n_uniform = bindings.iter().filter(|it| it.access == Access::Uniform).count() as u32;
        let n_storage = bindings.len() as u32 - n_uniform;
        assert!(
            workgroup_sizes.iter().sum::<u32>() <= limits.max_compute_workgroup_storage_size,
            "{variant:?}"
        );
        assert!(n_storage <= limits.max_storage_buffers_per_shader_stage, "{variant:?}");
        assert!(n_uniform <= limits.max_uniform_buffers_per_shader_stage, "{variant:?}");
        assert!(variant.lanes() <= limits.max_compute_invocations_per_workgroup, "{variant:?}");
        // naga makes an argument of each workgroup variable, and adds a buffer for array lengths.
        assert!(workgroup_sizes.len() <= MAX_METAL_ARGUMENTS, "{variant:?}");
        assert!(bindings.len() < MAX_METAL_ARGUMENTS, "{variant:?}");
    });
}

/// The bytes before a type's runtime-sized array, and that array's stride.
fn sizes(module: &Module, ty: &TypeInner) -> (u64, u64) {
    match ty {
        TypeInner::Array { size: ArraySize::Dynamic, stride, .. } => (0, (*stride).into()),
        TypeInner::Struct { members, span } => {
            let last = members.last().unwrap();
            match sizes(module, &module.types[last.ty].inner) {
                (_, 0) => ((*span).into(), 0),
                (_, stride) => (last.offset.into(), stride),
            }
        }
        _ => (ty.size(module.to_ctx()).into(), 0),
    }
}

#[test]
fn the_build_script_sees_every_variant_as_naga_does() {
    for_every_variant(|variant, module, _| {
        assert_eq!(module.entry_points[0].workgroup_size, [variant.lanes(), 1, 1], "{variant:?}");
        for (_, global) in module.global_variables.iter() {
            let Some(place) = &global.binding else { continue };
            let access = match global.space {
                AddressSpace::Storage { access } if access.contains(StorageAccess::STORE) => {
                    Access::ReadWrite
                }
                AddressSpace::Storage { .. } => Access::Read,
                _ => Access::Uniform,
            };
            let ours = variant.bindings()[place.binding as usize];
            assert_eq!(
                (Some(ours.name), 0, ours.access, (ours.bytes, ours.stride)),
                (
                    global.name.as_deref(),
                    place.group,
                    access,
                    sizes(module, &module.types[global.ty].inner)
                ),
                "{variant:?}"
            );
        }
    });
}

#[test]
fn the_poison_reaches_every_workgroup_variable() {
    for variant in KernelVariant::all() {
        let (module, info) = validated(variant, &variant.poisoned_source());
        let poison = module.functions.iter().find(|(_, it)| it.name.as_deref() == Some("poison"));
        for (handle, global) in module.global_variables.iter() {
            let is_poisoned = poison.is_some_and(|(poison, _)| !info[poison][handle].is_empty());
            assert_eq!(
                is_poisoned,
                global.space == AddressSpace::WorkGroup,
                "{variant:?}: {:?}",
                global.name
            );
        }
    }
}

#[test]
fn the_public_sampler_is_plain_wgsl() {
    let binding = "@group(0) @binding(0) var<storage, read> pathwave_field: array<u32>;";
    validated("SAMPLE_WGSL", &[SAMPLE_WGSL, binding].concat());
}

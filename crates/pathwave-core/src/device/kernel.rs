use std::collections::HashMap;

use super::buffer::Buffer;
use super::handle::Device;
use crate::shaders::{Access, Binding, KernelVariant};
use crate::{GpuError, Result};

/// Buffers, bound for the kernels that declare the same bindings.
#[derive(Debug)]
pub(crate) struct Bindings(pub(super) wgpu::BindGroup);

/// A compiled shader.
#[derive(Clone, Debug)]
pub(crate) struct Kernel {
    pub(super) pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
}

/// Every kernel that has been asked for, compiled when it was first needed.
#[derive(Debug, Default)]
pub(crate) struct Kernels(HashMap<KernelVariant, Result<Kernel>>);

impl Kernels {
    pub fn has(&self, variant: KernelVariant) -> bool {
        self.0.contains_key(&variant)
    }

    pub fn get(&mut self, device: &Device, variant: KernelVariant) -> Result<Kernel> {
        self.get_or(variant, || device.compile(variant))
    }

    /// A failure is kept too, as compiling can take seconds. Only a lack of memory may pass.
    fn get_or(
        &mut self,
        variant: KernelVariant,
        compile: impl FnOnce() -> Result<Kernel>,
    ) -> Result<Kernel> {
        let outcome = self.0.entry(variant).or_insert_with(compile).clone();
        if matches!(outcome, Err(GpuError::OutOfMemory)) {
            self.0.remove(&variant);
        }
        outcome
    }
}

impl Device {
    /// wgpu takes equal layouts for one and the same.
    fn layout(&self, label: &'static str, bindings: &[Binding]) -> wgpu::BindGroupLayout {
        let entry =
            |(binding, Binding { access, .. }): (u32, &Binding)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty: wgpu::BindingType::Buffer {
                    ty: match access {
                        Access::Uniform => wgpu::BufferBindingType::Uniform,
                        Access::Read => wgpu::BufferBindingType::Storage { read_only: true },
                        Access::ReadWrite => wgpu::BufferBindingType::Storage { read_only: false },
                    },
                    has_dynamic_offset: false,
                    min_binding_size: None,
                },
                count: None,
            };
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some(label),
            entries: &(0..).zip(bindings).map(entry).collect::<Vec<_>>(),
        })
    }

    pub fn bind(&self, kernel: &Kernel, buffers: &[&Buffer]) -> Result<Bindings> {
        self.bind_raw(kernel, buffers.iter().map(|buffer| &buffer.raw))
    }

    pub fn bind_raw<'a>(
        &self,
        kernel: &Kernel,
        buffers: impl IntoIterator<Item = &'a wgpu::Buffer>,
    ) -> Result<Bindings> {
        let entries: Vec<_> = (0..)
            .zip(buffers)
            .map(|(binding, buffer)| wgpu::BindGroupEntry {
                binding,
                resource: buffer.as_entire_binding(),
            })
            .collect();
        let (label, layout) = (Some("pathwave"), &kernel.layout);
        let settings = wgpu::BindGroupDescriptor { label, layout, entries: &entries };
        self.checked(|| Bindings(self.device.create_bind_group(&settings)))
    }

    /// naga adds a counter to every loop, so that none can be endless. Labels are read 10 to 17% faster
    /// on an H100 without.
    #[expect(unsafe_code, reason = "a measured gain")]
    fn module(&self, variant: KernelVariant, source: String) -> wgpu::ShaderModule {
        let (label, source) = (Some(variant.label()), wgpu::ShaderSource::Wgsl(source.into()));
        let mut checks = wgpu::ShaderRuntimeChecks::checked();
        checks.force_loop_bounding = variant.label() != "labels/query";
        // SAFETY: all bounds checks stay, so that kernel only has to end. Each of its steps is charged
        // against the slice, and each loop within one is counted or scans for a bit that the engine has
        // set. Its tables are the engine's own, and triage lets only open cells through.
        unsafe {
            self.device.create_shader_module_trusted(
                wgpu::ShaderModuleDescriptor { label, source },
                checks,
            )
        }
    }

    fn compile(&self, variant: KernelVariant) -> Result<Kernel> {
        let is_poisoned = cfg!(all(feature = "poison-workgroup-memory", debug_assertions));
        let source = if is_poisoned { variant.poisoned_source() } else { variant.source() };
        self.checked(|| {
            let layout = self.layout(variant.label(), variant.bindings());
            let pipeline_layout =
                self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    label: Some(variant.label()),
                    bind_group_layouts: &[Some(&layout)],
                    ..Default::default()
                });
            let module = self.module(variant, source);
            let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(variant.label()),
                layout: Some(&pipeline_layout),
                module: &module,
                entry_point: Some("main"),
                compilation_options: wgpu::PipelineCompilationOptions {
                    // The code that naga would add takes FXC minutes to compile.
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            });
            Kernel { pipeline, layout }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shaders::{crowd, sight};

    #[test]
    fn a_kernel_that_failed_to_compile_is_not_compiled_again() {
        let mut kernels = Kernels::default();
        let mut error_of =
            |variant, cause| kernels.get_or(variant, || Err(GpuError::device(cause))).err();
        assert_eq!(error_of(sight::look(false), "first"), Some(GpuError::device("first")));
        assert_eq!(error_of(sight::look(false), "second"), Some(GpuError::device("first")));
        assert_eq!(error_of(crowd::WALK, "third"), Some(GpuError::device("third")));
    }

    #[test]
    fn a_kernel_is_compiled_again_after_a_lack_of_memory() {
        let mut kernels = Kernels::default();
        for error in [GpuError::OutOfMemory, GpuError::device("refused")] {
            assert_eq!(
                kernels.get_or(sight::look(false), || Err(error.clone())).err(),
                Some(error)
            );
        }
    }
}

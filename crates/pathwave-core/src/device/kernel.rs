use super::buffer::Buffer;
use super::compilation::{Compilation, Compilations, Compile};
use super::handle::Device;
use crate::Result;
use crate::shaders::{Access, Binding, KernelVariant};

/// Buffers, bound for the kernels that declare the same bindings.
#[derive(Debug)]
pub(crate) struct Bindings(pub(super) wgpu::BindGroup);

/// A shader, which can be bound while it is still being compiled.
pub(crate) type Kernel = Compilation<wgpu::BindGroupLayout, wgpu::ComputePipeline>;
pub(crate) type Kernels = Compilations<wgpu::BindGroupLayout, wgpu::ComputePipeline>;

impl Device {
    /// The layout of `variant`, and what compiles it.
    pub fn compiler(
        &self,
        variant: KernelVariant,
    ) -> Result<(wgpu::BindGroupLayout, Compile<wgpu::ComputePipeline>)> {
        let layout = self.checked(|| self.layout(variant.label(), variant.bindings()))?;
        let device = self.clone();
        Ok((layout.clone(), Box::new(move || device.compile(variant, &layout))))
    }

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
        let is_dx12 = self.backend() == wgpu::Backend::Dx12;
        let source = if is_dx12 { crate::shaders::without_unrolling(&source) } else { source };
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

    fn compile(
        &self,
        variant: KernelVariant,
        layout: &wgpu::BindGroupLayout,
    ) -> (wgpu::ComputePipeline, Result<()>) {
        let is_poisoned = cfg!(all(feature = "poison-workgroup-memory", debug_assertions));
        let source = if is_poisoned { variant.poisoned_source() } else { variant.source() };
        self.with_objection(|| {
            let pipeline_layout =
                self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    label: Some(variant.label()),
                    bind_group_layouts: &[Some(layout)],
                    ..Default::default()
                });
            let module = self.module(variant, source);
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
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
            })
        })
    }
}

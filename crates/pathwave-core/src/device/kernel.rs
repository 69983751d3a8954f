use super::{Buffer, Device};
use crate::GpuError;
use crate::shader::Shader;

/// How kernels see one binding.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Access {
    Uniform,
    Read,
    ReadWrite,
}

/// The bindings that a family of kernels shares.
#[derive(Debug)]
pub(crate) struct Interface {
    label: &'static str,
    group: wgpu::BindGroupLayout,
    pipeline: wgpu::PipelineLayout,
}

/// Buffers bound to an [`Interface`].
#[derive(Debug)]
pub(crate) struct Bindings(pub(super) wgpu::BindGroup);

/// A compiled shader.
#[derive(Clone, Debug)]
pub(crate) struct Kernel(pub(super) wgpu::ComputePipeline);

impl Device {
    pub fn interface(&self, label: &'static str, bindings: &[Access]) -> Interface {
        let entry = |(binding, access): (u32, &Access)| wgpu::BindGroupLayoutEntry {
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
        let group = self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some(label),
            entries: &(0..).zip(bindings).map(entry).collect::<Vec<_>>(),
        });
        let pipeline = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(label),
            bind_group_layouts: &[Some(&group)],
            ..Default::default()
        });
        Interface { label, group, pipeline }
    }

    pub fn bind(&self, interface: &Interface, buffers: &[&Buffer]) -> Result<Bindings, GpuError> {
        let entries: Vec<_> = (0..)
            .zip(buffers)
            .map(|(binding, buffer)| wgpu::BindGroupEntry {
                binding,
                resource: buffer.handle.as_entire_binding(),
            })
            .collect();
        let (label, layout) = (Some(interface.label), &interface.group);
        let settings = wgpu::BindGroupDescriptor { label, layout, entries: &entries };
        self.checked(|| Bindings(self.device.create_bind_group(&settings)))
    }

    pub fn compile(&self, interface: &Interface, shader: &Shader) -> Result<Kernel, GpuError> {
        self.checked(|| {
            let module = self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some(shader.label),
                source: wgpu::ShaderSource::Wgsl(shader.source.as_str().into()),
            });
            Kernel(self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(shader.label),
                layout: Some(&interface.pipeline),
                module: &module,
                entry_point: Some("main"),
                compilation_options: wgpu::PipelineCompilationOptions::default(),
                cache: None,
            }))
        })
    }
}

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::{Buffer, Device};
use crate::GpuError;
use crate::shader::{Recipe, Shader};

/// How kernels see one binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Access {
    Uniform,
    Read,
    ReadWrite,
}

/// Buffers, bound for the kernels whose recipes list the same bindings.
#[derive(Debug)]
pub(crate) struct Bindings(pub(super) wgpu::BindGroup);

/// A compiled shader.
#[derive(Clone, Debug)]
pub(crate) struct Kernel {
    pub(super) pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
}

/// The kernels of one family, compiled as they are first needed.
#[derive(Debug)]
pub(crate) struct Kernels<R>(HashMap<R, Kernel>);

impl<R> Default for Kernels<R> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<R: Recipe> Kernels<R> {
    pub fn get(&mut self, device: &Device, recipe: R) -> Result<Kernel, GpuError> {
        Ok(match self.0.entry(recipe) {
            Entry::Occupied(entry) => entry.get().clone(),
            Entry::Vacant(entry) => {
                entry.insert(device.compile(recipe.bindings(), &recipe.shader())?).clone()
            }
        })
    }
}

impl Device {
    /// wgpu takes equal layouts for one and the same.
    fn layout(&self, label: &'static str, bindings: &[Access]) -> wgpu::BindGroupLayout {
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
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some(label),
            entries: &(0..).zip(bindings).map(entry).collect::<Vec<_>>(),
        })
    }

    pub fn bind(&self, kernel: &Kernel, buffers: &[&Buffer]) -> Result<Bindings, GpuError> {
        self.bind_raw(kernel, buffers.iter().map(|buffer| buffer.raw()))
    }

    pub fn bind_raw<'a>(
        &self,
        kernel: &Kernel,
        buffers: impl IntoIterator<Item = &'a wgpu::Buffer>,
    ) -> Result<Bindings, GpuError> {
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

    fn compile(&self, bindings: &[Access], shader: &Shader) -> Result<Kernel, GpuError> {
        self.checked(|| {
            let layout = self.layout(shader.label, bindings);
            let pipeline_layout =
                self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    label: Some(shader.label),
                    bind_group_layouts: &[Some(&layout)],
                    ..Default::default()
                });
            let module = self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some(shader.label),
                source: wgpu::ShaderSource::Wgsl(shader.source.as_str().into()),
            });
            let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(shader.label),
                layout: Some(&pipeline_layout),
                module: &module,
                entry_point: Some("main"),
                compilation_options: wgpu::PipelineCompilationOptions::default(),
                cache: None,
            });
            Kernel { pipeline, layout }
        })
    }
}

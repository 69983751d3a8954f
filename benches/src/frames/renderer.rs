//! Keeps the GPU busy for part of each frame, as a game's own drawing does.

use std::time::Duration;

use anyhow::Result;
use pathwave::wgpu;
use pathwave_tests::application::Application;

use crate::time;

const BUSY_WORK: &str = "
    @group(0) @binding(0) var<storage, read_write> word: atomic<u32>;

    @compute @workgroup_size(256)
    fn main(@builtin(global_invocation_id) id: vec3u) {
        var bits = id.x;
        for (var round = 0u; round < 30000u; round++) {
            bits = bits * bits + round;
        }
        atomicXor(&word, bits);
    }";
const TRIAL_GROUPS: u32 = 4096;

/// A kernel that does nothing of use, for a set time.
#[derive(Debug)]
pub struct Renderer<'a> {
    application: &'a Application,
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    n_groups: u32,
}

impl<'a> Renderer<'a> {
    /// One that takes about `frame_time` for each frame.
    pub fn new(application: &'a Application, frame_time: Duration) -> Result<Self> {
        let (device, source) = (&application.device, wgpu::ShaderSource::Wgsl(BUSY_WORK.into()));
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("the renderer"),
            layout: None,
            module: &device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let (word, layout) = (application.upload(&[0]), &pipeline.get_bind_group_layout(0));
        let entries = &[wgpu::BindGroupEntry { binding: 0, resource: word.as_entire_binding() }];
        let bindings =
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
        let trial = Self { application, pipeline, bindings, n_groups: TRIAL_GROUPS };
        let (elapsed, _) = time(if frame_time.is_zero() { 1 } else { 100 }, || {
            trial.draw();
            device.poll(wgpu::PollType::wait_indefinitely())
        })?;
        let n_groups = (f64::from(TRIAL_GROUPS) * frame_time.div_duration_f64(elapsed)) as u32;
        Ok(Self { n_groups: n_groups.min(u16::MAX.into()), ..trial })
    }

    /// Submits one frame's work.
    pub fn draw(&self) {
        self.application.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &self.bindings, &[]);
            pass.dispatch_workgroups(self.n_groups, 1, 1);
        });
    }
}

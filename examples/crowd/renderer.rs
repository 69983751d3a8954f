//! The example's own pipelines. All that they take from Pathwave is the buffers of the fields or the crowd.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use pathwave::wgpu::{self, BindingResource, BufferUsages, TextureUsages};
use pathwave::{Cell, Map};

use crate::common::gpu::{Drawing, Gpu, render_pass};
use crate::town::{HEIGHT, N_TEAMS, WIDTH};

const SCENE_WGSL: &str = include_str!("scene.wgsl");
const TRAIL_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Agent {
    pub position: Vec2,
    pub velocity: Vec2,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Scene {
    goals: [[f32; 4]; N_TEAMS],
    size: [f32; 2],
    frame: u32,
    n_agents: u32,
}

/// How the agents move in a frame.
pub enum Motion<'a> {
    None,
    /// Along a field for each team, on the GPU.
    Along(&'a [wgpu::Buffer; N_TEAMS]),
    To(&'a [Agent]),
    /// As in the buffer of a crowd.
    Like(&'a wgpu::Buffer),
}

pub struct Renderer {
    gpu: Gpu,
    scene: wgpu::Buffer,
    agents: wgpu::Buffer,
    terrain: wgpu::TextureView,
    trails: wgpu::TextureView,
    steer: [wgpu::ComputePipeline; N_TEAMS],
    copy: wgpu::ComputePipeline,
    /// To fade the trails, to add the agents to them, and to lay them over the map.
    passes: [wgpu::RenderPipeline; 3],
    frame: u32,
    n_agents: u32,
}

impl Renderer {
    pub fn new(gpu: Gpu, format: wgpu::TextureFormat, map: &Map, n_agents: u32) -> Self {
        // Those who are off the map are placed anew by their first step.
        let agents =
            vec![Agent { position: Vec2::NEG_ONE, velocity: Vec2::ZERO }; n_agents as usize];
        Self {
            scene: gpu.buffer("scene", BufferUsages::UNIFORM, &[0; size_of::<Scene>()]),
            agents: gpu.buffer("agents", BufferUsages::STORAGE, bytemuck::cast_slice(&agents)),
            terrain: gpu.terrain(map),
            trails: trails(&gpu, [1, 1]),
            steer: steering_pipelines(&gpu),
            copy: gpu.compute_pipeline(
                &gpu.shader("copy", &[SCENE_WGSL, include_str!("copy.wgsl")]),
                "main",
                &[],
            ),
            passes: drawing_pipelines(&gpu, format),
            frame: 0,
            n_agents,
            gpu,
        }
    }

    pub fn set_map(&self, map: &Map) {
        self.gpu.write_terrain(&self.terrain, map);
    }

    pub fn draw(&mut self, motion: Motion<'_>, goals: [Cell; N_TEAMS], target: &wgpu::Texture) {
        if self.trails.texture().size() != target.size() {
            self.trails = trails(&self.gpu, [target.width(), target.height()]);
        }
        self.frame += 1;
        let goals = goals.map(|goal| [goal.x as f32 + 0.5, goal.y as f32 + 0.5, 0.0, 0.0]);
        let scene = Scene {
            goals,
            size: [WIDTH as f32, HEIGHT as f32],
            frame: self.frame,
            n_agents: self.n_agents,
        };
        self.gpu.queue.write_buffer(&self.scene, 0, bytemuck::bytes_of(&scene));

        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        match motion {
            Motion::None => {}
            Motion::Along(fields) => self.steer(&mut encoder, fields),
            Motion::Like(bodies) => self.copy(&mut encoder, bodies),
            Motion::To(agents) => {
                self.gpu.queue.write_buffer(&self.agents, 0, bytemuck::cast_slice(agents))
            }
        }
        let ([fade, shine, compose], screen) =
            (&self.passes, target.create_view(&Default::default()));
        self.pass(&mut encoder, fade, &[0], &self.trails, 3);
        self.pass(&mut encoder, shine, &[0, 2], &self.trails, 2 * self.n_agents);
        self.pass(&mut encoder, compose, &[0, 1, 3], &screen, 3);
        self.gpu.queue.submit([encoder.finish()]);
    }

    fn steer(&self, encoder: &mut wgpu::CommandEncoder, fields: &[wgpu::Buffer; N_TEAMS]) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for (pipeline, field) in self.steer.iter().zip(fields) {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(
                0,
                &self.bind(
                    pipeline.get_bind_group_layout(0),
                    &[0, 1, 2, 3],
                    field.as_entire_binding(),
                ),
                &[],
            );
            pass.dispatch_workgroups(self.n_agents.div_ceil(64 * N_TEAMS as u32), 1, 1);
        }
    }

    fn copy(&self, encoder: &mut wgpu::CommandEncoder, bodies: &wgpu::Buffer) {
        let (mut pass, layout) =
            (encoder.begin_compute_pass(&Default::default()), self.copy.get_bind_group_layout(0));
        pass.set_pipeline(&self.copy);
        pass.set_bind_group(0, &self.bind(layout, &[0, 2, 3], bodies.as_entire_binding()), &[]);
        pass.dispatch_workgroups(self.n_agents.div_ceil(64), 1, 1);
    }

    fn pass(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        pipeline: &wgpu::RenderPipeline,
        bindings: &[u32],
        view: &wgpu::TextureView,
        n_vertices: u32,
    ) {
        let mut pass = render_pass(encoder, view);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(
            0,
            &self.bind(
                pipeline.get_bind_group_layout(0),
                bindings,
                BindingResource::TextureView(&self.trails),
            ),
            &[],
        );
        pass.draw(0..n_vertices, 0..1);
    }

    /// Of the scene, the terrain, the agents and `last`, those that a pipeline uses.
    fn bind(
        &self,
        layout: wgpu::BindGroupLayout,
        bindings: &[u32],
        last: BindingResource<'_>,
    ) -> wgpu::BindGroup {
        let resources = [
            self.scene.as_entire_binding(),
            BindingResource::TextureView(&self.terrain),
            self.agents.as_entire_binding(),
            last,
        ];
        self.gpu.bind(&layout, &resources, bindings)
    }
}

fn trails(gpu: &Gpu, size: [u32; 2]) -> wgpu::TextureView {
    gpu.texture("trails", size, TRAIL_FORMAT, TextureUsages::RENDER_ATTACHMENT)
}

fn steering_pipelines(gpu: &Gpu) -> [wgpu::ComputePipeline; N_TEAMS] {
    let module =
        gpu.shader("steer", &[SCENE_WGSL, pathwave::SAMPLE_WGSL, include_str!("steer.wgsl")]);
    std::array::from_fn(|team| gpu.compute_pipeline(&module, "main", &[("TEAM", team as f64)]))
}

fn drawing_pipelines(gpu: &Gpu, screen: wgpu::TextureFormat) -> [wgpu::RenderPipeline; 3] {
    use wgpu::PrimitiveTopology::{LineList, TriangleList};
    let module = gpu.shader("draw", &[SCENE_WGSL, include_str!("draw.wgsl")]);
    [
        ("cover", "fade", TriangleList, TRAIL_FORMAT),
        ("place_agent", "shine", LineList, TRAIL_FORMAT),
        ("cover", "compose", TriangleList, screen),
    ]
    .map(|(vertex, fragment, topology, format)| {
        gpu.render_pipeline(&module, Drawing { vertex, fragment, topology, format })
    })
}

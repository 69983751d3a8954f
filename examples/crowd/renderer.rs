//! The example's own pipelines. All that they take from Pathwave is the fields' buffers.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use pathwave::wgpu::util::DeviceExt;
use pathwave::wgpu::{self, BindingResource, BufferUsages, TextureUsages};
use pathwave::{Cell, Map};

use crate::town::{HEIGHT, N_TEAMS, WIDTH};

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
}

pub struct Renderer {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    scene: wgpu::Buffer,
    agents: wgpu::Buffer,
    terrain: wgpu::TextureView,
    trails: wgpu::TextureView,
    steer: [wgpu::ComputePipeline; N_TEAMS],
    /// To fade the trails, to add the agents to them, and to lay them over the map.
    passes: [wgpu::RenderPipeline; 3],
    frame: u32,
    n_agents: u32,
}

pub fn texture(
    device: &wgpu::Device,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureView {
    let settings = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    device.create_texture(&settings).create_view(&Default::default())
}

impl Renderer {
    pub fn new(
        device: wgpu::Device,
        queue: wgpu::Queue,
        format: wgpu::TextureFormat,
        n_agents: u32,
    ) -> Self {
        let buffer = |contents, usage| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents,
                usage: usage | BufferUsages::COPY_DST,
            })
        };
        // Those who are off the map are placed anew by their first step.
        let agents =
            vec![Agent { position: Vec2::NEG_ONE, velocity: Vec2::ZERO }; n_agents as usize];
        Self {
            scene: buffer(&[0; size_of::<Scene>()], BufferUsages::UNIFORM),
            agents: buffer(bytemuck::cast_slice(&agents), BufferUsages::STORAGE),
            terrain: texture(
                &device,
                [WIDTH, HEIGHT],
                wgpu::TextureFormat::R8Uint,
                TextureUsages::COPY_DST,
            ),
            trails: texture(&device, [1, 1], TRAIL_FORMAT, TextureUsages::RENDER_ATTACHMENT),
            steer: steering_pipelines(&device),
            passes: drawing_pipelines(&device, format),
            frame: 0,
            n_agents,
            device,
            queue,
        }
    }

    pub fn set_map(&self, map: &Map) {
        let cells =
            (0..HEIGHT as i32).flat_map(|y| (0..WIDTH as i32).map(move |x| Cell::new(x, y)));
        let weights: Vec<_> = cells.filter_map(|cell| Some(map.terrain(cell)?.0)).collect();
        let (texture, layout) = (
            self.terrain.texture(),
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(WIDTH), ..Default::default() },
        );
        self.queue.write_texture(texture.as_image_copy(), &weights, layout, texture.size());
    }

    pub fn draw(&mut self, motion: Motion<'_>, goals: [Cell; N_TEAMS], target: &wgpu::Texture) {
        if self.trails.texture().size() != target.size() {
            self.trails = texture(
                &self.device,
                [target.width(), target.height()],
                TRAIL_FORMAT,
                TextureUsages::RENDER_ATTACHMENT,
            );
        }
        self.frame += 1;
        let goals = goals.map(|goal| [goal.x as f32 + 0.5, goal.y as f32 + 0.5, 0.0, 0.0]);
        let scene = Scene {
            goals,
            size: [WIDTH as f32, HEIGHT as f32],
            frame: self.frame,
            n_agents: self.n_agents,
        };
        self.queue.write_buffer(&self.scene, 0, bytemuck::bytes_of(&scene));

        let mut encoder = self.device.create_command_encoder(&Default::default());
        match motion {
            Motion::None => {}
            Motion::Along(fields) => self.steer(&mut encoder, fields),
            Motion::To(agents) => {
                self.queue.write_buffer(&self.agents, 0, bytemuck::cast_slice(agents))
            }
        }
        let ([fade, shine, compose], screen) =
            (&self.passes, target.create_view(&Default::default()));
        self.pass(&mut encoder, fade, &[0], &self.trails, 3);
        self.pass(&mut encoder, shine, &[0, 2], &self.trails, 2 * self.n_agents);
        self.pass(&mut encoder, compose, &[0, 1, 3], &screen, 3);
        self.queue.submit([encoder.finish()]);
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

    fn pass(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        pipeline: &wgpu::RenderPipeline,
        bindings: &[u32],
        view: &wgpu::TextureView,
        n_vertices: u32,
    ) {
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let attachment =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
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
        let entry = |&binding: &u32| wgpu::BindGroupEntry {
            binding,
            resource: resources[binding as usize].clone(),
        };
        let entries: Vec<_> = bindings.iter().map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries: &entries,
        })
    }
}

fn module(device: &wgpu::Device, sources: &[&str]) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(
        (include_str!("scene.wgsl").to_owned() + &sources.concat()).into(),
    );
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
}

fn steering_pipelines(device: &wgpu::Device) -> [wgpu::ComputePipeline; N_TEAMS] {
    let module = module(device, &[pathwave::SAMPLE_WGSL, include_str!("steer.wgsl")]);
    std::array::from_fn(|team| {
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("steer"),
            layout: None,
            module: &module,
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[("TEAM", team as f64)],
                ..Default::default()
            },
            cache: None,
        })
    })
}

fn drawing_pipelines(
    device: &wgpu::Device,
    screen: wgpu::TextureFormat,
) -> [wgpu::RenderPipeline; 3] {
    use wgpu::PrimitiveTopology::{LineList, TriangleList};
    let module = module(device, &[include_str!("draw.wgsl")]);
    let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    [
        ("cover", "fade", TriangleList, TRAIL_FORMAT),
        ("place_agent", "shine", LineList, TRAIL_FORMAT),
        ("cover", "compose", TriangleList, screen),
    ]
    .map(|(vertex, fragment, topology, format)| {
        let targets = &[Some(wgpu::ColorTargetState { blend, ..format.into() })];
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(fragment),
            layout: None,
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: Some(fragment),
                compilation_options: Default::default(),
                targets,
            }),
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    })
}

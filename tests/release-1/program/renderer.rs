//! The engine on an application's device, whose shaders and commands rely on the buffers' layouts.

use anyhow::{Context, Result, ensure};
use pathwave::wgpu::util::DeviceExt;
use pathwave::*;

use crate::digest::check;
use crate::fields::{CROWD_STEPS, agents};
use crate::scene::{FAR, HEIGHT, HOME, IN_WALL, SEALED, Scene, WIDTH, cells, edits, field_spec};

/// Copies through a binding, since the engine promises no other use of its buffers.
const COPY_WGSL: &str = "
    @group(0) @binding(0) var<storage, read> source: array<u32>;
    @group(0) @binding(1) var<storage, read_write> copy: array<u32>;

    @compute @workgroup_size(1)
    fn main(@builtin(global_invocation_id) id: vec3u) {
        copy[id.x] = source[id.x];
    }";

struct Renderer {
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Renderer {
    /// With WebGPU's default limits and no features, which is all that the engine may need.
    fn lending() -> Result<(Self, Scene)> {
        let instance = wgpu::Instance::default();
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let scene = Scene::on(Engine::builder().backend(Backend::Gpu).device(&device, &queue))?;
        Ok((Self { device, queue }, scene))
    }

    fn submit<T>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let outcome = record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        outcome
    }

    fn buffer(&self, words: &[u32], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let contents = bytemuck::cast_slice(words);
        let label = Some("release 1");
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label, contents, usage })
    }

    /// Runs a shader from `input` in binding 0 to `n_words` in binding 1, and returns those.
    fn run(
        &self,
        wgsl: &str,
        input: &wgpu::Buffer,
        [x, y]: [u32; 2],
        n_words: u32,
    ) -> Result<Vec<u32>> {
        use wgpu::BufferUsages as Usage;
        let (label, zeros) = (Some("release 1"), vec![0; n_words as usize]);
        let output = self.buffer(&zeros, Usage::STORAGE | Usage::COPY_SRC);
        let staging = self.buffer(&zeros, Usage::MAP_READ | Usage::COPY_DST);
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: None,
            module: &self
                .device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
            entry_point: Some("main"),
            compilation_options: Default::default(),
            cache: None,
        });
        let bindings = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[(0, input), (1, &output)].map(|(binding, buffer)| wgpu::BindGroupEntry {
                binding,
                resource: buffer.as_entire_binding(),
            }),
        });
        self.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &bindings, &[]);
            pass.dispatch_workgroups(x, y, 1);
            drop(pass);
            encoder.copy_buffer_to_buffer(&output, 0, &staging, 0, output.size());
        });
        staging.map_async(wgpu::MapMode::Read, .., |outcome| outcome.expect("the buffer maps"));
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(bytemuck::pod_collect_to_vec(&staging.get_mapped_range(..)?))
    }

    fn read(&self, buffer: &wgpu::Buffer, n_words: u32) -> Result<Vec<u32>> {
        self.run(COPY_WGSL, buffer, [n_words, 1], n_words)
    }
}

pub fn field_in_a_shader() -> Result<()> {
    let Scene { mut engine, layer, .. } = Scene::new(Backend::Gpu)?;
    let (device, queue) = engine.gpu_device().context("no GPU is open")?;
    let renderer = Renderer { device: device.clone(), queue: queue.clone() };
    let wgsl = [SAMPLE_WGSL, include_str!("sample.wgsl")].concat();
    let size = [WIDTH + 2, HEIGHT + 2];
    let specs = [
        ("goals", field_spec().with_cost_limit(Cost(9000))),
        ("one-goal", FieldSpec::new(FAR)),
        ("directions", FieldSpec::new(FAR).with_detail(FieldDetail::Directions)),
    ];
    for (name, spec) in &specs {
        let field = engine.field(layer, spec)?;
        let buffer = field.buffer().context("the field is not on the GPU")?;
        let samples = renderer.run(&wgsl, buffer, size, 5 * size[0] * size[1])?;
        check(&format!("shader/{name}"), &samples);
    }

    // The documented layout, read without `SAMPLE_WGSL`.
    let field = engine.field(layer, &specs[0].1)?;
    let (grid, buffer) = (engine.read_field(&field)?, field.buffer().context("no buffer")?);
    let header = renderer.read(buffer, 8)?;
    assert_eq!([header[0], header[1], header[4]], [WIDTH, HEIGHT, 9000]);
    let n_cells = WIDTH.next_multiple_of(32) * HEIGHT.next_multiple_of(32);
    let words = renderer.read(buffer, header[2].max(header[3]) + n_cells)?;
    let word = |ix: u32| words[ix as usize];
    let clockwise = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];
    for cell in cells(WIDTH, HEIGHT) {
        let (x, y, sample) = (cell.x as u32, cell.y as u32, grid.sample(cell));
        let (tile, block) = (y / 32 * WIDTH.div_ceil(32) + x / 32, y % 32 / 4 * 8 + x % 32 / 4);
        let ix = tile * 1024 + block * 16 + y % 4 * 4 + x % 4;
        let flow = match (word(8 + ix / 8) >> (4 * (ix % 8))) & 15 {
            0 => Flow::Unreached,
            15 => Flow::Arrived,
            code => {
                let (dx, dy) = clockwise[code as usize - 1];
                Flow::Toward(Cell::new(cell.x + dx, cell.y + dy))
            }
        };
        assert_eq!(flow, sample.flow);
        if flow != Flow::Unreached {
            assert_eq!(Some(Cost(!word(header[2] + ix))), sample.cost);
            assert_eq!(Some(word(header[3] + ix) as usize), sample.goal);
        }
    }
    Ok(())
}

pub fn recorded_crowd() -> Result<()> {
    let (renderer, Scene { mut engine, layer, .. }) = Renderer::lending()?;
    let (field, mut crowd) = (engine.field(layer, &field_spec())?, Crowd::new(agents()));
    assert_eq!(renderer.submit(|encoder| crowd.record_move(encoder, &field)), Err(Error::NotOnGpu));
    engine.move_crowd(&mut crowd, &field)?;
    for _ in 1..CROWD_STEPS {
        renderer.submit(|encoder| crowd.record_move(encoder, &field))?;
    }
    let moved = engine.read_crowd(&crowd)?;
    check("crowd", &moved);
    let words = renderer.read(crowd.buffer().context("no buffer")?, 4 * moved.len() as u32)?;
    for (agent, words) in moved.iter().zip(words.chunks(4)) {
        assert_eq!(agent.position(), [words[0] as i32, words[1] as i32]);
    }
    let mut other = Scene::new(Backend::Gpu)?.engine;
    assert_eq!(other.read_crowd(&crowd), Err(Error::ForeignCrowd));
    Ok(())
}

const MAX_POINTS: usize = 6;
const HEADER_WORDS: usize = 6;
const ANSWER_WORDS: usize = 3 + MAX_POINTS;

/// Each answer's status and cost, and for a path its length and the points that were written.
fn answers(renderer: &Renderer, batch: &mut GpuBatch, ends: &[[Cell; 2]]) -> Result<Vec<Vec<u32>>> {
    let words: Vec<_> =
        ends.iter().flatten().flat_map(|end| [end.x as u32, end.y as u32]).collect();
    let requests = renderer.buffer(&words, wgpu::BufferUsages::STORAGE);
    renderer.submit(|encoder| batch.start(encoder, &requests))?;
    for _ in 0..1000 {
        renderer.submit(|encoder| batch.search(encoder, 4000));
        let n_words = HEADER_WORDS + ends.len() * ANSWER_WORDS;
        let words = renderer.read(batch.answers(), n_words as u32)?;
        let (n_answered, is_out_of_memory) = (words[0] as usize, words[5] != 0);
        ensure!(!is_out_of_memory, "the batch is out of scratch memory");
        if n_answered == ends.len() {
            let defined = |answer: &[u32]| match answer[0] {
                1 | 7 => answer[..3 + MAX_POINTS.min(answer[2] as usize)].to_vec(),
                _ => answer[..2].to_vec(),
            };
            return Ok(words[HEADER_WORDS..].chunks(ANSWER_WORDS).map(defined).collect());
        }
    }
    anyhow::bail!("the batch does not finish")
}

pub fn batch_in_buffers() -> Result<()> {
    let (renderer, Scene { mut engine, map, layer }) = Renderer::lending()?;
    let ends = [
        [HOME, Cell::new(3, 2)],
        [HOME, SEALED],
        [Cell::new(-1, 0), FAR],
        [IN_WALL, FAR],
        [HOME, IN_WALL],
        [HOME, FAR],
    ];
    let spec = GpuBatchSpec::new(ends.len() as u32, MAX_POINTS as u32).with_scratch_memory(4 << 20);
    let mut batch = engine.gpu_batch(layer, spec)?;
    let (before, after) = (engine.map_version(map)?, engine.edit_map(map, &edits())?);
    assert_eq!(batch.map_version(), before);
    let fresh = answers(&renderer, &mut batch, &ends)?;
    assert_eq!(fresh.iter().map(|answer| answer[0]).collect::<Vec<_>>(), [1, 2, 3, 4, 5, 7]);
    check("batch/fresh", &fresh);
    engine.update_gpu_batch(&mut batch)?;
    assert_eq!(batch.map_version(), after);
    check("batch/updated", &answers(&renderer, &mut batch, &ends)?);

    let short = renderer.buffer(&[0; 4], wgpu::BufferUsages::STORAGE);
    let refused = renderer.submit(|encoder| batch.start(encoder, &short));
    let Err(Error::Gpu { fault, message, .. }) = refused else { panic!("{refused:?}") };
    let _: String = message;
    assert_eq!(fault, GpuFault::Unsuitable);

    let line = engine.add_map(Map::new(4, 1, &[255_u8; 4])?);
    let steep = Profile::default().with_step_costs(StepCosts::new(1 << 23, 1 << 23)?);
    let steep = engine.add_layer(line, steep)?;
    let spec = GpuBatchSpec::new(1, MAX_POINTS as u32).with_scratch_memory(4 << 20);
    let ends = [[Cell::new(0, 0), Cell::new(3, 0)]];
    assert_eq!(answers(&renderer, &mut engine.gpu_batch(steep, spec)?, &ends)?, [[6, u32::MAX]]);
    Ok(())
}

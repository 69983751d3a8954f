//! Runs the frames into a texture, in lockstep.

use anyhow::{Context, Result};
use pathwave::wgpu;

use crate::Args;
use crate::app::App;
use crate::renderer::{self, Renderer};

/// A row is a multiple of 256 bytes, as a copy needs.
const SIZE: [u32; 2] = [1600, 900];
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

pub fn run(args: &Args) -> Result<()> {
    let instance = wgpu::Instance::default();
    let adapter =
        pollster::block_on(wgpu::util::initialize_adapter_from_env_or_default(&instance, None))?;
    let mut app = App::new(&adapter, FORMAT, args)?;
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
    let target = renderer::texture(&app.renderer.device, SIZE, FORMAT, usage);
    for _ in 0..args.frames {
        app.draw_frame(target.texture())?;
        app.renderer.device.poll(wgpu::PollType::wait_indefinitely())?;
    }
    let Some(path) = &args.image else { return Ok(()) };
    let pixels = read(&app.renderer, target.texture())?;
    image::save_buffer(path, &pixels, SIZE[0], SIZE[1], image::ColorType::Rgba8)
        .with_context(|| format!("{} could not be written", path.display()))
}

fn read(Renderer { device, queue, .. }: &Renderer, texture: &wgpu::Texture) -> Result<Vec<u8>> {
    let buffer = &device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("the picture"),
        size: (4 * SIZE[0] * SIZE[1]).into(),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIZE[0]), ..Default::default() };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        texture.size(),
    );
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(buffer.get_mapped_range(..)?.to_vec())
}

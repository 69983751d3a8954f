//! The window, the mouse and the keys.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use pathwave::wgpu::{self, CurrentSurfaceTexture};
use pathwave::{Cell, Terrain};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{MouseButton, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use crate::Args;
use crate::app::{App, Mode};
use crate::town::{HEIGHT, WIDTH};

pub fn run(args: Args) -> Result<()> {
    let mut program = Program { args, view: None, outcome: Ok(()) };
    EventLoop::new().context("there is no display; try --headless")?.run_app(&mut program)?;
    program.outcome
}

struct Program {
    args: Args,
    view: Option<View>,
    outcome: Result<()>,
}

struct View {
    app: App,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    window: Arc<Window>,
    cursor: Cell,
    held: Option<MouseButton>,
    brush: Terrain,
}

impl ApplicationHandler for Program {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.outcome = View::open(events, &self.args).map(|view| self.view = Some(view));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.view) {
            (WindowEvent::CloseRequested, _) => events.exit(),
            (event, Some(view)) if self.outcome.is_ok() => self.outcome = view.handle(event),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        match (&self.outcome, &self.view) {
            (Ok(()), view) => view.iter().for_each(|view| view.window.request_redraw()),
            (Err(_), _) => events.exit(),
        }
    }
}

impl View {
    fn open(events: &ActiveEventLoop, args: &Args) -> Result<Self> {
        let attributes = Window::default_attributes()
            .with_inner_size(LogicalSize::new(1280, 720))
            .with_title(title(args.mode));
        let (window, instance) =
            (Arc::new(events.create_window(attributes)?), wgpu::Instance::default());
        let surface = instance.create_surface(Arc::clone(&window))?;
        let adapter = pollster::block_on(wgpu::util::initialize_adapter_from_env_or_default(
            &instance,
            Some(&surface),
        ))?;
        let mut config = surface
            .get_default_config(&adapter, 1, 1)
            .context("the adapter cannot draw in the window")?;
        let formats = surface.get_capabilities(&adapter).formats;
        config.format =
            formats.into_iter().find(wgpu::TextureFormat::is_srgb).unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let app = App::new(&adapter, config.format, args)?;
        let mut view = Self {
            app,
            surface,
            config,
            window,
            cursor: Cell::new(0, 0),
            held: None,
            brush: Terrain::WALL,
        };
        view.configure();
        Ok(view)
    }

    fn handle(&mut self, event: WindowEvent) -> Result<()> {
        match event {
            WindowEvent::RedrawRequested => self.draw()?,
            WindowEvent::Resized(_) => self.configure(),
            WindowEvent::ModifiersChanged(keys) => {
                self.brush = if keys.state().shift_key() { Terrain::OPEN } else { Terrain::WALL }
            }
            WindowEvent::MouseInput { state, button, .. } => {
                self.held = state.is_pressed().then_some(button);
                self.drag_to(self.cursor)?;
            }
            WindowEvent::CursorMoved { position, .. } => {
                let scale = |at: f64, cells: u32, pixels: u32| {
                    (at * f64::from(cells) / f64::from(pixels)) as i32
                };
                self.drag_to(Cell::new(
                    scale(position.x, WIDTH, self.config.width),
                    scale(position.y, HEIGHT, self.config.height),
                ))?;
            }
            WindowEvent::KeyboardInput { event, .. }
                if event.state.is_pressed() && !event.repeat =>
            {
                let mode = match event.logical_key.to_text() {
                    Some("1") => Mode::Field,
                    Some("2") => Mode::Diffusion,
                    Some("3") => Mode::Hpa,
                    _ => return Ok(()),
                };
                self.app.set_mode(mode);
                self.window.set_title(&title(mode));
            }
            _ => {}
        }
        Ok(())
    }

    fn drag_to(&mut self, cell: Cell) -> Result<()> {
        let from = std::mem::replace(&mut self.cursor, cell);
        match self.held {
            Some(MouseButton::Left) => self.app.move_nearest_goal(cell),
            Some(MouseButton::Right) => self.app.paint(from, cell, self.brush)?,
            _ => {}
        }
        Ok(())
    }

    fn draw(&mut self) -> Result<()> {
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => {
                self.app.draw_frame(&frame.texture)?;
                self.app.renderer.queue.present(frame);
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {}
            CurrentSurfaceTexture::Outdated => self.configure(),
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                bail!("the window's surface was lost")
            }
        }
        Ok(())
    }

    fn configure(&mut self) {
        let size = self.window.inner_size();
        (self.config.width, self.config.height) = (size.width.max(1), size.height.max(1));
        // wgpu needs an idle queue for this.
        self.app
            .world
            .scheduler
            .hold(|| self.surface.configure(&self.app.renderer.device, &self.config));
    }
}

fn title(mode: Mode) -> String {
    format!(
        "Pathwave: {mode:?}. Left button: goal. Right button: wall (Shift: clear). 1: field, 2: diffusion, 3: HPA*"
    )
}

//! 100,000 agents in three teams, guided by Pathwave on the renderer's own device.
//!
//! | input | effect |
//! | --- | --- |
//! | left mouse button | moves the nearest goal |
//! | right mouse button | draws walls, or with Shift clears them |
//! | 1, 2, 3, 4 | flow fields, diffusion, HPA*, a crowd that keeps apart |
//!
//! `townsfolk.rs`, `fields.rs` and `travellers.rs` are the parts that use the engine.

mod app;
#[path = "../common/mod.rs"]
mod common;
mod fields;
mod renderer;
mod town;
mod townsfolk;
mod travellers;

use clap::Parser;

use app::{App, Mode};
use common::headless::{self, Canvas};
use common::window;

/// 100,000 agents. The left button moves goals, the right draws walls, and 1 to 4 switch modes
#[derive(Debug, Parser)]
#[command(name = "crowd")]
struct Args {
    /// What guides the agents at first
    #[arg(long, value_enum, default_value_t)]
    mode: Mode,
    /// The number of agents
    #[arg(long, default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    agents: u32,
    #[command(flatten)]
    headless: headless::Args,
}

fn main() -> anyhow::Result<()> {
    env_logger::init();
    let args = Args::parse();
    if !args.headless.is_on {
        return window::run([1280, 720], |gpu, format| App::new(gpu, format, &args));
    }
    let canvas = Canvas::new([1600, 900])?;
    let mut app = App::new(canvas.gpu.clone(), headless::FORMAT, &args)?;
    (0..args.headless.frames).try_for_each(|_| canvas.draw(&mut app))?;
    args.headless.image.map_or(Ok(()), |path| canvas.save(&path))
}

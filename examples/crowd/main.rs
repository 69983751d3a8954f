//! 100,000 agents in three teams, guided by Pathwave on the renderer's own device.
//!
//! | input | effect |
//! | --- | --- |
//! | left mouse button | moves the nearest goal |
//! | right mouse button | draws walls, or with Shift clears them |
//! | 1, 2, 3 | flow fields, diffusion, HPA* |
//!
//! `fields.rs` and `travellers.rs` are the parts that use the engine.

mod app;
mod fields;
mod headless;
mod renderer;
mod town;
mod travellers;
mod window;

use std::path::PathBuf;

use clap::Parser;

use app::Mode;

/// 100,000 agents. The left button moves goals, the right draws walls, and 1, 2 and 3 switch modes
#[derive(Debug, Parser)]
#[command(name = "crowd")]
struct Args {
    /// What guides the agents at first
    #[arg(long, value_enum, default_value_t)]
    mode: Mode,
    /// The number of agents
    #[arg(long, default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    agents: u32,
    /// Run without a window
    #[arg(long)]
    headless: bool,
    /// The frames to run without a window
    #[arg(long, default_value_t = 120, requires = "headless")]
    frames: u32,
    /// Save the last of them as a PNG
    #[arg(long, requires = "headless")]
    image: Option<PathBuf>,
}

fn main() -> anyhow::Result<()> {
    env_logger::init();
    let args = Args::parse();
    if args.headless { headless::run(&args) } else { window::run(args) }
}

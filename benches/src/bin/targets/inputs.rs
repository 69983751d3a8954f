//! What the measurements need from outside the project.

use std::path::PathBuf;

use anyhow::Result;
use pathwave_benches::workload::Workload;

pub const BERLIN: &str = "street/Berlin_0_1024.map";

#[derive(Debug, clap::Args)]
pub struct Inputs {
    /// The folder of public maps
    #[arg(long, env = "PATHWAVE_DATA", default_value = ".")]
    pub data: PathBuf,
    /// A Python that has scikit-image and a release build of pathwave
    #[arg(long, default_value = "python3")]
    pub python: String,
}

impl Inputs {
    pub fn workload(&self, name: &str) -> Result<Workload> {
        Workload::load(&self.data, name.as_ref())
    }
}

//! Runs the scripts in `peers`.

use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use pathwave::Request;
use pathwave_tests::reference::cells;

use crate::workload::Workload;

/// Gives `input` to `script`, and returns the floats that it writes.
pub fn run(
    python: &str,
    script: &str,
    arguments: impl IntoIterator<Item = String>,
    input: &[u8],
) -> Result<Vec<f64>> {
    let mut peer = Command::new(python)
        .args(["-c", script])
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .with_context(|| format!("`{python}` could not be run"))?;
    let sent = peer.stdin.take().map(|mut pipe| pipe.write_all(input));
    let output = peer.wait_with_output()?;
    ensure!(output.status.success(), "the script has failed; `--help` names what it needs");
    sent.transpose()?;
    Ok(bytemuck::pod_collect_to_vec(&output.stdout))
}

/// A map and its requests, as a user of NumPy has them.
#[derive(Debug)]
pub struct Arrays {
    /// Row by row. A wall is 0.
    pub weights: Vec<u8>,
    /// The row and the column of each start, and then of each goal.
    pub ends: Vec<[i64; 2]>,
}

impl Arrays {
    /// With `count` varied requests.
    pub fn new(workload: &Workload, count: usize) -> Result<Self> {
        let Workload { name, map, profile, .. } = workload;
        ensure!(map.scale().is_none(), "{name} has wide weights");
        let weight = |cell| map.terrain(cell).and_then(|it| profile.weight(it).factor());
        let requests = workload.varied(count);
        let ends =
            requests.iter().map(Request::start).chain(requests.iter().map(|it| it.goals()[0]));
        Ok(Self {
            weights: cells(map).map(|cell| weight(cell).map_or(0, u8::from)).collect(),
            ends: ends.map(|cell| [cell.y, cell.x].map(i64::from)).collect(),
        })
    }

    /// The input of a script.
    pub fn to_bytes(&self) -> Vec<u8> {
        [&self.weights, bytemuck::cast_slice(&self.ends)].concat()
    }
}

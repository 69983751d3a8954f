//! The agents of a crowd, and their positions over time.

use std::io::Write;
use std::path::Path;

use pathwave_model::crowd::{AgentSpec, CrowdError};
use pathwave_model::{Cell, Placement};

use crate::FileError;
use crate::field_file::write_numpy_header;
use crate::numbers::{real_number, whole_number};
use crate::output::write_whole;
use crate::table::Table;

const COLUMNS: [&str; 6] = ["x", "y", "goal_x", "goal_y", "radius", "speed"];

/// Reads CSV with the columns `x,y,goal_x,goal_y,radius,speed`, and perhaps `mass`. A position is a point and a goal a
/// cell. With a `placement` both are positions in the world, and lengths are in its units.
///
/// Each agent is handed to `add`, so that its error can be given the line.
///
/// # Errors
/// If the file cannot be read, a row has no such numbers, or `add` fails.
pub fn read_agents(
    path: impl AsRef<Path>,
    placement: Option<Placement>,
    mut add: impl FnMut(AgentSpec) -> Result<(), CrowdError>,
) -> Result<(), FileError> {
    let row = |fields: [&str; 6], [mass]: [&str; 1]| {
        let (real, whole) = (
            |ix: usize| real_number(COLUMNS[ix], fields[ix]),
            |ix: usize| whole_number(COLUMNS[ix], fields[ix]),
        );
        let (position, goal) = match placement {
            Some(it) => (it.point_at([real(0)?, real(1)?]), it.cell_at_f64([real(2)?, real(3)?])),
            None => ([real(0)?, real(1)?], Cell::new(whole(2)?, whole(3)?)),
        };
        let cell_size = placement.map_or(1.0, Placement::cell_size);
        let agent = AgentSpec::new(position).with_destination(goal);
        let mut agent = agent.with_radius(real(4)? / cell_size).with_speed(real(5)? / cell_size);
        if !mass.is_empty() {
            let number = u16::try_from(whole_number("mass", mass)?);
            agent = agent
                .with_mass(number.map_err(|_| format!("mass must be 1 to 65535, not {mass}"))?);
        }
        add(agent).map_err(|error| match error {
            CrowdError::Agent { fault, .. } => fault.to_string(),
            other => other.to_string(),
        })
    };
    Table::open(path.as_ref(), COLUMNS)?.rows_with([Some("mass")], row).collect()
}

/// Writes a NumPy array of the shape (`n_frames`, `n_agents`, 2), whole or not at all. It takes one frame at a time.
///
/// # Errors
/// If the file cannot be written, or `frames` are too few or of another length.
pub fn write_positions(
    path: impl AsRef<Path>,
    [n_frames, n_agents]: [usize; 2],
    frames: impl IntoIterator<Item = Vec<[f64; 2]>>,
) -> Result<(), FileError> {
    write_whole(path.as_ref(), |out| {
        write_numpy_header(out, &[n_frames, n_agents, 2], "<f8")?;
        let mut frames = frames.into_iter();
        for _ in 0..n_frames {
            let frame =
                frames.next().filter(|it| it.len() == n_agents).ok_or("a frame is missing")?;
            frame.as_flattened().iter().try_for_each(|it| out.write_all(&it.to_le_bytes()))?;
        }
        Ok(())
    })
}

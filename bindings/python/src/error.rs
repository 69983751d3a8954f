//! Pathwave's errors as Python's own kinds of exception.

use std::fs::File;
use std::io;

use pathwave::{AgentFault, Cell, CrowdError, Error, GpuFault, ModelError};
use pathwave_io::FileError;
use pyo3::exceptions::{PyIndexError, PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

/// Cells are named by row and column here, and settings by their keywords.
pub fn raise(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    match &error {
        Error::Model(ModelError::OffMap { cell, width, height }) => PyIndexError::new_err(format!(
            "{} is outside the map, whose shape is ({height}, {width})",
            spell(*cell)
        )),
        Error::Model(ModelError::WeightRange { cell, reason, .. }) => PyValueError::new_err(
            format!("the weight at {} is out of range: {reason}", spell(*cell)),
        ),
        Error::Model(ModelError::NotNeighbours(from, to)) => {
            PyValueError::new_err(format!("{} and {} share no side", spell(*from), spell(*to)))
        }
        Error::Model(ModelError::Crowd(CrowdError::Agent { index, fault, .. })) => {
            let turned = match *fault {
                AgentFault::OffMap([x, y]) => AgentFault::OffMap([y, x]),
                AgentFault::InWall([x, y]) => AgentFault::InWall([y, x]),
                AgentFault::DestinationOffMap(Cell { x, y }) => {
                    AgentFault::DestinationOffMap(Cell::new(y, x))
                }
                other => other,
            };
            PyValueError::new_err(format!("agent {index}: {turned}"))
        }
        Error::Model(ModelError::Crowd(CrowdError::NoRoom {
            centre, n_places, n_agents, ..
        })) => {
            let centre = spell(*centre);
            PyValueError::new_err(format!(
                "there is room for only {n_places} of the {n_agents} agents around {centre}"
            ))
        }
        Error::BudgetTooSmall { needed, .. } => {
            PyMemoryError::new_err(format!("{error} (gpu_memory={needed})"))
        }
        Error::HostBudgetTooSmall { needed, .. } => {
            PyMemoryError::new_err(format!("{error} (host_memory={needed})"))
        }
        Error::LabelsTooLarge | Error::Gpu { fault: GpuFault::OutOfMemory, .. } => {
            PyMemoryError::new_err(error.to_string())
        }
        Error::Model(_)
        | Error::NeedsGrid(_)
        | Error::NotAnyAngle(_)
        | Error::Jumps(_)
        | Error::Labels(_)
        | Error::TooManyLinks { .. }
        | Error::LabelFile(_) => PyValueError::new_err(error.to_string()),
        _ => PyRuntimeError::new_err(error.to_string()),
    }
}

/// A file that cannot be opened gives what `open` would raise. Any other has bad contents.
pub fn raise_for_reading(error: FileError) -> PyErr {
    match File::open(error.path()) {
        Err(cause) => io::Error::new(cause.kind(), error).into(),
        Ok(_) => PyValueError::new_err(error.to_string()),
    }
}

pub fn spell(cell: Cell) -> String {
    format!("({}, {})", cell.y, cell.x)
}

/// The value that `name` has among `choices`.
pub fn choose<T>(
    what: &str,
    name: &str,
    choices: impl IntoIterator<Item = (&'static str, T)> + Clone,
) -> PyResult<T> {
    let chosen = choices.clone().into_iter().find(|(known, _)| *known == name);
    chosen.map(|(_, value)| value).ok_or_else(|| {
        let names = Vec::from_iter(choices.into_iter().map(|(known, _)| format!("'{known}'")));
        PyValueError::new_err(format!("{what} must be one of {}, not '{name}'", names.join(", ")))
    })
}

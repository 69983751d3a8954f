//! Why a run ended early, and the exit status that says so.

use std::io::{self, Write};

#[derive(Debug)]
pub enum Failure {
    /// The arguments or the files are at fault.
    BadInput(String),
    /// Whoever reads the output has had enough, as `head` does.
    OutputClosed,
    Other(String),
}

impl Failure {
    pub fn report(self) -> u8 {
        let (message, status) = match self {
            Self::OutputClosed => return 0,
            Self::BadInput(message) => (message, 2),
            Self::Other(message) => (message, 1),
        };
        // With standard error gone too, the status is all that is left to tell.
        _ = writeln!(io::stderr(), "error: {message}");
        status
    }
}

impl From<pathwave::Error> for Failure {
    fn from(error: pathwave::Error) -> Self {
        match error {
            pathwave::Error::BudgetTooSmall { needed, .. } => {
                Self::BadInput(format!("{error} (--memory {}MiB)", needed.div_ceil(1 << 20)))
            }
            pathwave::Error::HostBudgetTooSmall { needed, .. } => {
                Self::BadInput(format!("{error} (--host-memory {}MiB)", needed.div_ceil(1 << 20)))
            }
            pathwave::Error::Model(error) => error.into(),
            pathwave::Error::Jumps(_)
            | pathwave::Error::Labels(_)
            | pathwave::Error::LabelsTooLarge
            | pathwave::Error::TooManyLinks { .. }
            | pathwave::Error::BatchSettings(_)
            | pathwave::Error::NotAnyAngle(_)
            | pathwave::Error::NeedsGrid(_) => Self::BadInput(error.to_string()),
            _ => Self::Other(error.to_string()),
        }
    }
}

impl From<pathwave::ModelError> for Failure {
    fn from(error: pathwave::ModelError) -> Self {
        match error {
            pathwave::ModelError::Mesh(pathwave::MeshError::Layer(_)) => {
                Self::BadInput(format!("{error} (--smooth)"))
            }
            _ => Self::BadInput(error.to_string()),
        }
    }
}

impl From<pathwave_io::FileError> for Failure {
    fn from(error: pathwave_io::FileError) -> Self {
        Self::BadInput(error.to_string())
    }
}

/// Files are read and written by `pathwave_io`, so a bare I/O error is the output's.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::OutputClosed,
            _ => Self::Other(format!("the output cannot be written: {error}")),
        }
    }
}

//! The plain public types, which the machinery uses too.

mod device;
mod error;
mod frame;
mod ids;
mod options;
mod report;

pub use device::{Backend, Device, DeviceKind};
pub(crate) use error::Result;
pub use error::{Error, GpuFault};
pub use frame::{FrameBudget, FrameReport};
pub(crate) use ids::{EngineId, SpaceId};
pub use ids::{GraphId, LayerId, MapId, MapVersion, MeshId};
pub(crate) use options::Settings;
pub use options::{Algorithm, Options};
pub use report::{Reason, Report, Share};

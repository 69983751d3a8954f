//! Several maps side by side in one. No step leads from one to another, but links can.

mod layout;
mod map;
mod parts;

pub use layout::Floor;
pub(crate) use layout::Floors;
pub use parts::PathPart;

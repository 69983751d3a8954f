//! The host side of distance labels, in `shaders/labels/`. `pathwave_model::labels` has the method.

mod banks;
mod fill;
mod joined;
mod query;

pub use query::ResidentLabels;

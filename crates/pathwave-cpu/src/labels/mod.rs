//! Distance labels. `pathwave_model::labels` has the method.

mod fill;
mod matrix;
mod meet;
mod mesh;
mod query;
mod table;
mod walk;

pub use table::{Labels, Tie};

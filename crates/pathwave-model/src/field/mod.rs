//! Distance and flow fields: what is asked for, and the form that both backends give them.

mod follow;
mod grid;
mod spec;
mod tree;
mod words;

pub use follow::follow;
pub use grid::{FieldGrid, FieldSample, Flow};
pub use spec::{FieldContents, FieldDetail, FieldPlan, FieldSpec, Orientation, Seed};
pub use tree::PathTree;
pub use words::{FieldLayout, FieldWords, FlowCode};

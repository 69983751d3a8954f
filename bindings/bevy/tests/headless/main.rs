//! The plugin in apps without a window. They are one program, because Bevy takes long to link.

mod assets;
mod crowds;
mod golden;
mod meshes;
mod support;
mod units;

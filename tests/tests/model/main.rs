//! What is the same code on every backend, and so needs no GPU.

mod kept_paths;
mod layer;
mod meshes;

use wgpu::BufferUsages as Usage;

use crate::memory::Reservation;

/// What a buffer is for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Role {
    Uniform,
    Storage,
    /// The host's window on results.
    Staging,
}

#[derive(Debug)]
pub(crate) struct Buffer {
    pub(super) handle: wgpu::Buffer,
    _reservation: Reservation,
}

impl Buffer {
    pub(super) fn new(
        device: &wgpu::Device,
        label: &str,
        role: Role,
        size: u64,
        reservation: Reservation,
    ) -> Self {
        let usage = Usage::COPY_DST
            | match role {
                Role::Uniform => Usage::UNIFORM,
                Role::Storage => Usage::STORAGE | Usage::COPY_SRC,
                Role::Staging => Usage::MAP_READ,
            };
        let settings =
            wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        Self { handle: device.create_buffer(&settings), _reservation: reservation }
    }

    pub fn raw(&self) -> &wgpu::Buffer {
        &self.handle
    }
}

impl Drop for Buffer {
    /// Frees the memory along with its reservation, even if a bind group still names it.
    fn drop(&mut self) {
        self.handle.destroy();
    }
}

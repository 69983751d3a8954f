use std::fmt;

/// Where searches run. The answers are the same everywhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// Whichever of the CPU and a hardware GPU is faster for the batch, or both at once. The
    /// [`Report`](crate::Report) says why.
    #[default]
    Auto,
    /// The best adapter, even a software one such as lavapipe. It is an error if there is none,
    /// or if it fails.
    Gpu,
    /// Like `Gpu`, but the CPU takes over if there is none or it fails.
    PreferGpu,
    /// The CPU.
    Cpu,
}

/// Something that searches can run on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Device {
    /// The name that its driver reports, or for the CPU its number of threads.
    pub name: String,
    /// What it is.
    pub kind: DeviceKind,
    /// The graphics API that reaches it, such as `vulkan`. Empty for the CPU.
    pub api: &'static str,
    /// The driver's name and version, as far as they are known.
    pub driver: String,
}

/// What a [`Device`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A GPU with memory of its own.
    DiscreteGpu,
    /// A GPU that shares the CPU's memory, or of which nothing more is known.
    IntegratedGpu,
    /// A GPU imitated on the CPU: lavapipe, SwiftShader or WARP. Right, but slow.
    SoftwareGpu,
    /// The CPU backend.
    Cpu,
}

impl Device {
    pub(crate) fn cpu(n_threads: usize) -> Self {
        let name = format!("CPU, {n_threads} thread{}", if n_threads == 1 { "" } else { "s" });
        Self { name, kind: DeviceKind::Cpu, api: "", driver: String::new() }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}

impl fmt::Display for DeviceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::DiscreteGpu => "discrete",
            Self::IntegratedGpu => "integrated",
            Self::SoftwareGpu => "software",
            Self::Cpu => "cpu",
        })
    }
}

pub(crate) type Result<T, E = GpuError> = std::result::Result<T, E>;

/// Why the GPU could not do what was asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GpuError {
    /// The memory budget cannot hold the work.
    #[error("the GPU memory budget of {budget} bytes is too small: {needed} bytes are needed")]
    BudgetTooSmall {
        /// A budget that is enough.
        needed: u64,
        /// The budget that was set.
        budget: u64,
    },
    /// The work needs a larger buffer than the device can bind.
    #[error("{what} needs a buffer of {needed} bytes, but this GPU binds at most {allowed}")]
    BeyondDeviceLimit {
        /// What the buffer is for.
        what: &'static str,
        /// Its size.
        needed: u64,
        /// The device's limit.
        allowed: u64,
    },
    /// The device, or a buffer of the caller's, is not what the work needs.
    #[error("{0}")]
    Unsuitable(String),
    /// The device has less memory free than the budget.
    #[error("the GPU is out of memory")]
    OutOfMemory,
    /// The device could not be opened, refused a command or was lost.
    #[error("the GPU failed: {0}")]
    Device(String),
}

impl GpuError {
    pub(crate) fn cut_short() -> Self {
        Self::device("the driver cut a launch short")
    }

    pub(crate) fn device(cause: impl ToString) -> Self {
        Self::Device(cause.to_string())
    }
}

use std::time::Duration;

/// How much of the GPU the engine may use in one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrameBudget {
    /// As much as it likes.
    #[default]
    Unlimited,
    /// In units of about a microsecond on a large discrete GPU.
    Work(u32),
    /// Measured, if the device has timestamps. Otherwise a microsecond is taken for a unit of work.
    Time(Duration),
}

impl FrameBudget {
    /// In units or in microseconds.
    pub(crate) fn amount(self) -> f64 {
        match self {
            Self::Unlimited => 0.0,
            Self::Work(units) => units.into(),
            Self::Time(time) => time.as_secs_f64() * 1e6,
        }
    }
}

/// What the engine did in a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameReport {
    /// The units of work that it submitted.
    pub work: u64,
    /// The GPU's time for that, as far as it was measured: under a budget, with timestamps.
    pub gpu_time: Duration,
    /// The requests, edits and other work that are not done yet.
    pub backlog: usize,
}

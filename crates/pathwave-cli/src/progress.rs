use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Work that ends sooner shows no bar at all.
const PATIENCE: Duration = Duration::from_millis(500);

/// A bar on standard error, if that is a terminal. It clears itself when dropped.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(n_requests: Option<usize>) -> Self {
        let template = match n_requests {
            Some(_) => "{wide_bar} {human_pos}/{human_len} requests, {eta} left",
            None => "{human_pos} requests",
        };
        Self::with(template, n_requests.unwrap_or(0) as u64)
    }

    pub fn of_steps(n_steps: u32) -> Self {
        Self::with("{wide_bar} {human_pos}/{human_len} steps, {eta} left", n_steps.into())
    }

    fn with(template: &str, length: u64) -> Self {
        let style = ProgressStyle::with_template(template).expect("the template is well formed");
        let bar = ProgressBar::new(length).with_style(style);
        Self(bar.with_finish(ProgressFinish::AndClear))
    }

    pub fn show(&self, n_done: usize) {
        if self.0.elapsed() > PATIENCE {
            self.0.set_position(n_done as u64);
        }
    }

    /// Runs `print` with the bar out of the way.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        if self.0.position() == 0 { print() } else { self.0.suspend(print) }
    }
}

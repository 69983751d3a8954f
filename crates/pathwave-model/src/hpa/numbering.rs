use std::ops::Range;

use range_alloc::RangeAllocator;

/// Hands out ranges of numbers, which stay the same while others are allocated and freed.
#[derive(Debug)]
pub struct Numbering {
    free: RangeAllocator<u64>,
    end: u64,
}

impl Numbering {
    /// Numbers from `first` on.
    pub fn starting_at(first: u64) -> Self {
        Self { free: RangeAllocator::new(first..u64::MAX), end: first }
    }

    /// One more than the greatest number that was ever handed out.
    pub fn end(&self) -> u64 {
        self.end
    }

    /// Trades `run`, which may be empty, for one of `length`.
    pub fn resize(&mut self, run: Range<u64>, length: u64) -> Range<u64> {
        if run.end - run.start == length {
            return run;
        }
        if !run.is_empty() {
            self.free.free_range(run);
        }
        if length == 0 {
            return 0..0;
        }
        let run = self.free.allocate_range(length).expect("no map needs 2^64 numbers");
        self.end = self.end.max(run.end);
        run
    }
}

//! The library's warnings go to the console, unless a call returns them.

use std::cell::RefCell;

use log::{Level, Log, Metadata, Record};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = console)]
    fn warn(message: &str);
}

thread_local! {
    static COLLECTED: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

struct Logger;

impl Log for Logger {
    fn enabled(&self, about: &Metadata<'_>) -> bool {
        about.level() <= Level::Warn
    }

    fn log(&self, record: &Record<'_>) {
        let message = record.args().to_string();
        COLLECTED.with_borrow_mut(|collected| match collected {
            Some(collected) => collected.push(message),
            None => warn(&format!("Pathwave: {message}")),
        });
    }

    fn flush(&self) {}
}

pub fn install() {
    _ = log::set_logger(&Logger);
    log::set_max_level(Level::Warn.to_level_filter());
}

/// What `work` returns, and what it has warned of.
pub fn of<T>(work: impl FnOnce() -> T) -> (T, Vec<String>) {
    COLLECTED.set(Some(Vec::new()));
    (work(), COLLECTED.take().unwrap_or_default())
}

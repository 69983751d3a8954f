//! Errors, as JavaScript gets them.

use std::fmt::Display;

use wasm_bindgen::{JsError, JsValue};

pub struct Fault(JsError);

pub type Result<T = ()> = std::result::Result<T, Fault>;

impl<E: Display> From<E> for Fault {
    fn from(error: E) -> Self {
        Self(JsError::new(&error.to_string()))
    }
}

impl From<Fault> for JsValue {
    fn from(fault: Fault) -> Self {
        fault.0.into()
    }
}

/// The one of `choices` that has the name `given`.
pub fn choose<T>(
    option: &str,
    given: &str,
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> Result<T> {
    let (names, mut values): (Vec<_>, Vec<_>) = choices.into_iter().unzip();
    match names.iter().position(|&name| name == given) {
        Some(ix) => Ok(values.swap_remove(ix)),
        None => Err(format!("{option} must be one of {}, not `{given}`", names.join(", ")).into()),
    }
}

//! Checks what C hands over, as far as it can be checked.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::{ptr, slice};

use bytemuck::CheckedBitPattern;

use crate::failure::{PathwaveResult, Result, guard, invalid};

/// Far more than any call can use, and less than a negative `int` that became a `size_t`.
const MAX_LENGTH: usize = i32::MAX as usize;

pub fn required<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| invalid(format!("{name} is null")))
}

/// Hands what `make` gives to the caller, or null if it fails.
pub fn give<T>(
    out: Option<&mut MaybeUninit<*mut T>>,
    make: impl FnOnce() -> Result<T>,
) -> PathwaveResult {
    guard(|| {
        let out = required(out, "out")?.write(ptr::null_mut());
        *out = Box::into_raw(Box::new(make()?));
        Ok(())
    })
}

pub fn free<T>(owned: Option<Box<T>>) {
    guard(|| {
        drop(owned);
        Ok(())
    });
}

/// C may store any number in an enum, so those that come in are `u32`.
pub fn choice<T: CheckedBitPattern>(number: u32, name: &str) -> Result<T> {
    bytemuck::checked::try_cast(number).map_err(|_| invalid(format!("{number} is no {name}")))
}

pub fn expect_length(length: usize, expected: usize, name: &str) -> Result<()> {
    let wrong = || invalid(format!("{name} must have {expected} entries, not {length}"));
    (length == expected).then_some(()).ok_or_else(wrong)
}

pub fn at_most(length: usize, most: usize, name: &str) -> Result<()> {
    let wrong = || invalid(format!("one call takes up to {most} {name}, not {length}"));
    (length <= most).then_some(()).ok_or_else(wrong)
}

fn checked<T>(first: *const T, length: usize, name: &str) -> Result<*mut T> {
    if length == 0 {
        Ok(ptr::dangling_mut())
    } else if first.is_null() {
        Err(invalid(format!("{name} is null")))
    } else if !first.is_aligned() {
        Err(invalid(format!("{name} is not aligned to {} bytes", align_of::<T>())))
    } else if length > MAX_LENGTH.min(isize::MAX as usize / size_of::<T>()) {
        Err(invalid(format!("{name} cannot have {length} entries")))
    } else {
        Ok(first.cast_mut())
    }
}

/// # Safety
/// If `first` is not null, it points to `length` values that nothing changes during the call.
pub unsafe fn array<'a, T>(first: *const T, length: usize, name: &str) -> Result<&'a [T]> {
    // SAFETY: `checked` has ruled out what the caller does not promise.
    Ok(unsafe { slice::from_raw_parts(checked(first, length, name)?, length) })
}

/// # Safety
/// If `first` is not null, it points to room for `length` values that nothing else uses meanwhile.
pub unsafe fn out_array<'a, T>(
    first: *mut T,
    length: usize,
    name: &str,
) -> Result<&'a mut [MaybeUninit<T>]> {
    // SAFETY: As for `array`.
    Ok(unsafe { slice::from_raw_parts_mut(checked(first, length, name)?.cast(), length) })
}

pub fn fill<T>(array: &mut [MaybeUninit<T>], value_at: impl Fn(usize) -> T) {
    for (ix, slot) in array.iter_mut().enumerate() {
        slot.write(value_at(ix));
    }
}

/// # Safety
/// If `first` is not null, it points to a string that ends in a zero.
pub unsafe fn text<'a>(first: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: It is not null, and the caller promises the rest.
    let text = unsafe { CStr::from_ptr(checked(first, 1, name)?) };
    text.to_str().map_err(|_| invalid(format!("{name} is not UTF-8")))
}

/// A struct of settings, or its defaults for null. Its size tells which header the caller has.
///
/// # Safety
/// `T` begins with that size. If `given` is not null, it points to as many bytes as that says.
pub unsafe fn settings<T: Copy + Default>(given: *const T, name: &str) -> Result<T> {
    if given.is_null() {
        return Ok(T::default());
    }
    // SAFETY: It is aligned for `T`, and so for the size that the caller promises.
    let size = unsafe { checked(given, 1, name)?.cast::<usize>().read() };
    if size != size_of::<T>() {
        let expected = size_of::<T>();
        return Err(invalid(format!("{name}->size must be its sizeof, {expected}, not {size}")));
    }
    // SAFETY: The size says that all of `T` is there.
    Ok(unsafe { given.read() })
}

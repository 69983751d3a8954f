//! Numbers as people and programs write them. A `name` is for the error.

use crate::lines::excerpt;

/// A whole number, also if it is spelt `3.0`. One beyond 32 bits becomes the nearest within them,
/// which is as far off any map.
pub(crate) fn whole_number(name: &str, text: &str) -> Result<i32, String> {
    wide_number(name, text).map(|number| number.clamp(i32::MIN.into(), i32::MAX.into()) as i32)
}

/// Like [`whole_number`], in 64 bits.
pub(crate) fn wide_number(name: &str, text: &str) -> Result<i64, String> {
    const EXACT_IN_A_FLOAT: f64 = (1_u64 << 53) as f64;
    let text = text.trim();
    let (digits, decimals) = text.split_once(['.', ',']).unwrap_or((text, ""));
    // `1.000` is a thousand in much of the world, so it is not taken for one.
    if decimals == "000" && digits != "0" {
        return Err(ambiguous(name, text));
    }
    match (digits.parse::<i128>(), decimals.bytes().all(|digit| digit == b'0')) {
        _ if text.is_empty() => Err(format!("{name} is missing")),
        (Ok(number), true) => Ok(number.clamp(i64::MIN.into(), i64::MAX.into()) as i64),
        // NumPy writes 3.000000000000000000e+00.
        _ => (text.parse().ok())
            .filter(|number: &f64| {
                text.contains(['e', 'E'])
                    && number.fract() == 0.0
                    && number.abs() < EXACT_IN_A_FLOAT
            })
            .map(|number| number as i64)
            .ok_or_else(|| format!("{name} must be a whole number, not `{}`", excerpt(text))),
    }
}

/// A finite number, with a decimal point or comma.
pub(crate) fn real_number(name: &str, text: &str) -> Result<f64, String> {
    match text.trim().split_once(',') {
        _ if text.trim().is_empty() => Err(format!("{name} is missing")),
        Some((whole, decimals)) if decimals.len() == 3 && !matches!(whole, "0" | "-0") => {
            Err(ambiguous(name, text))
        }
        _ => any_number(text.trim())
            .filter(|number| number.is_finite())
            .ok_or_else(|| format!("{name} must be a number, not `{}`", excerpt(text))),
    }
}

/// With a decimal point or comma, infinity too.
pub(crate) fn any_number(text: &str) -> Option<f64> {
    text.parse().or_else(|_| text.replacen(',', ".", 1).parse()).ok()
}

/// What spreadsheets write where a formula has failed, such as `#N/A` or `#DIV/0!`, and their translations.
pub(crate) fn is_error_value(text: &str) -> bool {
    let is_code = |code: &str| {
        code.trim_start_matches(['¡', '¿']).starts_with(char::is_uppercase)
            && !code.contains(|it: char| it.is_lowercase() || it == ' ')
            && (code.ends_with(['!', '?']) || code.contains('/') || code == "NV")
    };
    text.strip_prefix('#').is_some_and(is_code) || text.starts_with("Err:5")
}

pub(crate) fn ambiguous(name: &str, text: &str) -> String {
    format!("{name} is `{}`, which is ambiguous: are those decimals or thousands?", excerpt(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_are_read_as_people_write_them() {
        let ways = [
            ("3", 3),
            (" -4 ", -4),
            ("+5", 5),
            ("3.0", 3),
            ("3,00", 3),
            ("1.20e+01", 12),
            ("99999999999", i32::MAX),
        ];
        for (text, number) in ways {
            assert_eq!(whole_number("x", text), Ok(number));
        }
        for text in ["", "3.5", "1.000", "1,000", "1.5e0", "1e99", "three", "."] {
            assert!(whole_number("x", text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_decimal_comma_is_read_unless_it_could_mark_thousands() {
        assert_eq!(
            ["-1,5", "0,125", "1.250"].map(|text| real_number("x", text)),
            [-1.5, 0.125, 1.25].map(Ok)
        );
        for text in ["1,250", "1,2,3", "nan", "inf", ""] {
            assert!(real_number("x", text).is_err(), "{text}");
        }
    }
}

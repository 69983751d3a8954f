//! The checksum that ends saved labels and saved crowds.

use twox_hash::XxHash64;

/// Ends `file` with its checksum.
pub(crate) fn append(file: &mut Vec<u8>) {
    file.extend(XxHash64::oneshot(0, file).to_le_bytes());
}

/// `rest`, which is the end of `file`, without the checksum. `None` if that is missing or wrong.
pub(crate) fn strip<'a>(file: &[u8], rest: &'a [u8]) -> Option<&'a [u8]> {
    let (body, checksum) = rest.split_last_chunk()?;
    let covered = &file[..file.len() - checksum.len()];
    (u64::from_le_bytes(*checksum) == XxHash64::oneshot(0, covered)).then_some(body)
}

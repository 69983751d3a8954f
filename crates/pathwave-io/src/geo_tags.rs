//! The tags that make a TIFF file a GeoTIFF. They are kept as they are, to be written again.

use std::io::{Read, Seek, Write};

use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use tiff::decoder::Decoder;
use tiff::encoder::{DirectoryEncoder, TiffKind};
use tiff::tags::{ByteOrder, Tag, Type, ValueBuffer};
use tiff::{Directory, TiffResult};

use crate::lattice::{Lattice, plus};

const TAGS: [Tag; 6] = [
    Tag::ModelPixelScaleTag,
    Tag::ModelTiepointTag,
    Tag::ModelTransformationTag,
    Tag::GeoKeyDirectoryTag,
    Tag::GeoDoubleParamsTag,
    Tag::GeoAsciiParamsTag,
];

const MODEL_TYPE_KEY: u16 = 1024;
const MODEL_IS_GEOGRAPHIC: u16 = 2;
const RASTER_TYPE_KEY: u16 = 1025;
const PIXEL_IS_POINT: u16 = 2;
const GEOGRAPHIC_SYSTEM_KEY: u16 = 2048;
const PROJECTED_SYSTEM_KEY: u16 = 3072;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct GeoTags(Vec<RawTag>);

#[derive(Clone, Debug, PartialEq)]
struct RawTag {
    tag: Tag,
    kind: Type,
    /// In this machine's byte order.
    bytes: Vec<u8>,
}

impl GeoTags {
    pub fn read(decoder: &mut Decoder<impl Read + Seek>) -> TiffResult<Self> {
        let mut tags = Vec::new();
        for tag in TAGS {
            let mut value = ValueBuffer::empty(Type::BYTE);
            if decoder.image_ifd().find_tag_buf(tag, &mut value)?.is_some() {
                value.set_byte_order(ByteOrder::native());
                tags.push(RawTag { tag, kind: value.data_type(), bytes: value.as_bytes().into() });
            }
        }
        Ok(Self(tags))
    }

    /// A position without a coordinate system.
    pub fn of(lattice: Lattice) -> Self {
        let doubles = |tag, values: &[f64]| RawTag {
            tag,
            kind: Type::DOUBLE,
            bytes: cast_slice(values).into(),
        };
        let (Lattice { column, row, .. }, [x, y]) = (lattice, lattice.top());
        Self(if lattice.is_north_up() {
            vec![
                doubles(Tag::ModelPixelScaleTag, &[column[0], -row[1], 0.0]),
                doubles(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, x, y, 0.0]),
            ]
        } else {
            let matrix = [
                [column[0], row[0], 0.0, x],
                [column[1], row[1], 0.0, y],
                [0.0; 4],
                [0.0, 0.0, 0.0, 1.0],
            ];
            vec![doubles(Tag::ModelTransformationTag, matrix.as_flattened())]
        })
    }

    pub fn write(
        &self,
        encoder: &mut DirectoryEncoder<'_, impl Write + Seek, impl TiffKind>,
    ) -> TiffResult<()> {
        for RawTag { tag, kind, bytes } in &self.0 {
            let entry = encoder.write_entry_bytes(*kind, bytes)?;
            encoder.extend_from(&Directory::from_iter([(*tag, entry)]));
            // What follows must begin at an even offset. Up to four bytes go into the entry itself.
            if bytes.len() > 4 && bytes.len() % 2 == 1 {
                encoder.write_data(0_u8)?;
            }
        }
        Ok(())
    }

    pub fn lattice(&self, n_rows: u32) -> Option<Lattice> {
        let [scale, tiepoint, matrix] =
            [Tag::ModelPixelScaleTag, Tag::ModelTiepointTag, Tag::ModelTransformationTag]
                .map(|tag| self.values::<f64>(tag, Type::DOUBLE));
        let (origin, column, row) = match (&scale[..], &tiepoint[..], &matrix[..]) {
            // Programs disagree on what a negative scale means.
            (&[dx, dy, ..], &[i, j, _, x, y, _, ..], _) if dx > 0.0 && dy > 0.0 => {
                ([x - i * dx, y + j * dy], [dx, 0.0], [0.0, -dy])
            }
            (_, _, &[a, b, _, x, d, e, _, y, ..]) => ([x, y], [a, d], [b, e]),
            _ => return None,
        };
        let shift = if self.key(RASTER_TYPE_KEY) == Some(PIXEL_IS_POINT) { -0.5 } else { 0.0 };
        Lattice::from_top(plus(plus(origin, shift, column), shift, row), column, row, n_rows)
    }

    /// Whether positions are in degrees. `None` if no coordinate system is given.
    pub fn is_geographic(&self) -> Option<bool> {
        (self.key(MODEL_TYPE_KEY).map(|model| model == MODEL_IS_GEOGRAPHIC))
            .or(self.key(PROJECTED_SYSTEM_KEY).map(|_| false))
            .or(self.key(GEOGRAPHIC_SYSTEM_KEY).map(|_| true))
    }

    /// After a header, each key takes four numbers: its id, 0 if it holds its own value, a count and the value.
    fn key(&self, id: u16) -> Option<u16> {
        let keys = self.values::<u16>(Tag::GeoKeyDirectoryTag, Type::SHORT);
        keys.chunks_exact(4).skip(1).find(|key| key[..2] == [id, 0]).map(|key| key[3])
    }

    fn values<T: Pod>(&self, tag: Tag, kind: Type) -> Vec<T> {
        let found = self.0.iter().find(|it| (it.tag, it.kind) == (tag, kind));
        found.map(|it| pod_collect_to_vec(&it.bytes)).unwrap_or_default()
    }
}

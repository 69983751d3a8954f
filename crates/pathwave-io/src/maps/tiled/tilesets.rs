//! The tilesets and the templates that a map names. Each file is read once.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::rc::Rc;

use super::element::Element;
use super::parse;
use super::properties::Properties;
use super::settings::Settings;
use super::tile::Tile;
use crate::FileError;
use crate::files::Files;

const MAX_TILESETS: usize = 1024;

#[derive(Debug)]
struct Tileset {
    /// A fault is kept until its tile is used.
    tiles: HashMap<u32, Result<Rc<Tile>, FileError>>,
    plain: Rc<Tile>,
    /// Unless its tiles have images of their own, whose numbers can have gaps.
    n_tiles: Option<u32>,
}

/// Those of a map or of a template.
#[derive(Debug)]
pub(super) struct Tilesets {
    /// Each with the number of its first tile, in order.
    sets: Vec<(u32, Option<Rc<Tileset>>)>,
    /// The error for the first whose file is not there.
    pub missing: Option<FileError>,
}

#[derive(Debug)]
pub(super) struct Template {
    pub object: Element,
    pub properties: Properties,
    pub tilesets: Tilesets,
}

pub(super) struct Library<'a> {
    files: &'a Files,
    settings: &'a Settings,
    tilesets: BTreeMap<PathBuf, Rc<Tileset>>,
    templates: BTreeMap<PathBuf, Rc<Template>>,
    /// The name of each property in what has been read, with whether it is true there.
    pub properties: BTreeSet<(String, bool)>,
}

impl<'a> Library<'a> {
    pub fn new(files: &'a Files, map: &Element, settings: &'a Settings) -> Self {
        let (tilesets, templates, properties) = Default::default();
        let mut library = Self { files, settings, tilesets, templates, properties };
        library.note_properties(map);
        library
    }

    pub fn files(self) -> Vec<PathBuf> {
        self.tilesets.into_keys().chain(self.templates.into_keys()).collect()
    }

    /// The one name of a file that `user` names.
    pub fn file_named(&self, user: &Element, name: &str) -> Result<PathBuf, String> {
        self.files.named_in(&user.source.path, name).map(|file| self.files.canonical(file))
    }

    pub fn has_property(&self, name: &str) -> bool {
        self.properties.iter().any(|(other, _)| other.eq_ignore_ascii_case(name))
    }

    pub fn tilesets_of(&mut self, user: &Element) -> Result<Tilesets, FileError> {
        let (mut sets, mut missing) = (Vec::new(), None);
        for set in user.all("tileset") {
            if sets.len() == MAX_TILESETS {
                return Err(set.error(format_args!("there are over {MAX_TILESETS} tilesets")));
            }
            let tiles = match set.attribute("source").map(|source| self.file_named(user, source)) {
                None => Some(Tileset::new(set, self.settings)?),
                Some(Ok(file)) => Some(self.tileset(file)?),
                Some(Err(cause)) => {
                    missing.get_or_insert(set.error(format_args!("a tileset is missing: {cause}")));
                    None
                }
            };
            sets.push((set.whole("firstgid")?, tiles));
        }
        sets.sort_by_key(|&(first, _)| first);
        Ok(Tilesets { sets, missing })
    }

    pub fn template(&mut self, file: PathBuf) -> Result<Rc<Template>, FileError> {
        if !self.templates.contains_key(&file) {
            let mut root = parse::read(self.files, &file, "template")?;
            self.note_properties(&root);
            let tilesets = self.tilesets_of(&root)?;
            let object = root.children.extract_if(.., |it| it.tag == "object").next();
            let mut object = object.ok_or_else(|| root.error("the template has no object"))?;
            // The templates of items may have a `weight` that is not the ground's.
            let properties = Properties::of(&object, self.settings).or_else(|fault| {
                let settings =
                    Settings { weight_property: Some(String::new()), ..self.settings.clone() };
                Properties::of(&object, &settings)
                    .inspect(|_| log::warn!("{fault}; it is passed over"))
            })?;
            // Each of its objects looks through what is left.
            object.children.retain(|it| it.tag != "properties");
            object
                .attributes
                .retain(|(key, _)| ["gid", "width", "height", "rotation"].contains(&&**key));
            self.templates.insert(file.clone(), Rc::new(Template { object, properties, tilesets }));
        }
        Ok(self.templates[&file].clone())
    }

    fn tileset(&mut self, file: PathBuf) -> Result<Rc<Tileset>, FileError> {
        if !self.tilesets.contains_key(&file) {
            let root = parse::read(self.files, &file, "tileset")?;
            self.note_properties(&root);
            self.tilesets.insert(file.clone(), Tileset::new(&root, self.settings)?);
        }
        Ok(self.tilesets[&file].clone())
    }

    fn note_properties(&mut self, element: &Element) {
        if element.tag == "property" {
            let is_true =
                element.attribute("value").is_some_and(|it| it.eq_ignore_ascii_case("true"));
            self.properties.insert((element.name().into(), is_true));
        }
        element.children.iter().for_each(|child| self.note_properties(child));
    }
}

impl Tileset {
    fn new(set: &Element, settings: &Settings) -> Result<Rc<Self>, FileError> {
        let plain = Tile::plain(set)?;
        let is_isometric =
            set.all("grid").any(|it| it.attribute("orientation") == Some("isometric"));
        let tile = |element: &Element| {
            let mut tile = plain.described(element, settings)?;
            if is_isometric && tile.is_shaped() {
                tile.shapes = Err(element.error("isometric collision shapes are not supported"));
            }
            Ok(Rc::new(tile))
        };
        let tiles =
            set.all("tile").map(|it| Ok((it.whole("id")?, tile(it)))).collect::<Result<_, _>>()?;
        let has_image =
            |it: &Element| it.attribute("image").is_some() || it.all("image").next().is_some();
        let is_one_image = set.whole("columns").is_ok_and(|columns| columns > 0)
            && !set.all("tile").any(has_image);
        let n_tiles = set.whole("tilecount").ok().filter(|_| is_one_image);
        Ok(Rc::new(Self { tiles, plain: Rc::new(plain), n_tiles }))
    }
}

impl Tilesets {
    /// `None` if the tile is in no tileset that is there.
    pub fn tile(&self, number: u32) -> Result<Option<Rc<Tile>>, FileError> {
        let tile = |(set, ix): (&Rc<Tileset>, u32)| {
            set.tiles.get(&ix).cloned().unwrap_or_else(|| Ok(set.plain.clone()))
        };
        self.find(number).map(tile).transpose()
    }

    /// The number here of the tile that has `number` among `others`.
    pub fn renumbered(&self, others: &Self, number: u32) -> Option<u32> {
        let (wanted, ix) = others.find(number)?;
        let is_same = |set: &Option<_>| set.as_ref().is_some_and(|it| Rc::ptr_eq(it, wanted));
        self.sets.iter().find(|(_, set)| is_same(set))?.0.checked_add(ix)
    }

    fn find(&self, number: u32) -> Option<(&Rc<Tileset>, u32)> {
        let (first, set) = self.sets[..self.sets.partition_point(|it| it.0 <= number)].last()?;
        let (set, ix) = (set.as_ref()?, number - first);
        set.n_tiles.is_none_or(|count| ix < count).then_some((set, ix))
    }
}

//! What a caller asks a contract for: a profile, an audience, a surface and a tone.

use std::fmt;

use crate::{Map, Value};

/// One of the four parts of a selector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Axis {
    /// A named bundle of the other three, with overrides of its own.
    Profile,
    /// Who reads or listens.
    Audience,
    /// Where the output appears.
    Surface,
    /// The situation.
    Tone,
}

impl Axis {
    /// Every axis, in the order in which selectors are written.
    pub const ALL: [Self; 4] = [Self::Profile, Self::Audience, Self::Surface, Self::Tone];
    /// The axes that a profile can bind, in the order in which their overlays apply.
    pub const VARIANTS: [Self; 3] = [Self::Audience, Self::Surface, Self::Tone];

    /// The key that names one member: `profile`.
    pub fn key(self) -> &'static str {
        match self {
            Self::Profile => "profile",
            Self::Audience => "audience",
            Self::Surface => "surface",
            Self::Tone => "tone",
        }
    }

    /// The key under which a contract defines the members: `profiles`.
    pub fn section(self) -> &'static str {
        match self {
            Self::Profile => "profiles",
            Self::Audience => "audiences",
            Self::Surface => "surfaces",
            Self::Tone => "tones",
        }
    }

    /// The overlay that `data` defines for the member `name`.
    pub fn overlay<'a>(self, data: &'a Map, name: &str) -> Option<&'a Map> {
        self.overlay_of(data.map(self.section())?.get(name)?)
    }

    /// The names that `data` defines on this axis.
    pub fn names(self, data: &Map) -> impl Iterator<Item = &str> {
        data.map(self.section()).into_iter().flat_map(Map::iter).map(|(name, _)| name)
    }

    pub(crate) fn overlay_of(self, member: &Value) -> Option<&Map> {
        let member = member.as_map()?;
        if self == Self::Profile { member.map("overrides") } else { Some(member) }
    }
}

impl fmt::Display for Axis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.key())
    }
}

/// A name, or none, on each axis. The default is the empty selector.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Selector {
    profile: Option<crate::Text>,
    audience: Option<crate::Text>,
    surface: Option<crate::Text>,
    tone: Option<crate::Text>,
}

impl Selector {
    /// The selector that has what `name` gives on each axis.
    pub fn from_fn<'a>(name: impl Fn(Axis) -> Option<&'a str>) -> Self {
        Axis::ALL
            .into_iter()
            .fold(Self::default(), |selector, axis| selector.with(axis, name(axis)))
    }

    /// This selector with `name` on `axis`.
    #[must_use]
    pub fn with<'a>(mut self, axis: Axis, name: impl Into<Option<&'a str>>) -> Self {
        let field = match axis {
            Axis::Profile => &mut self.profile,
            Axis::Audience => &mut self.audience,
            Axis::Surface => &mut self.surface,
            Axis::Tone => &mut self.tone,
        };
        *field = name.into().map(Into::into);
        self
    }

    /// The name on `axis`.
    pub fn get(&self, axis: Axis) -> Option<&str> {
        match axis {
            Axis::Profile => self.profile.as_deref(),
            Axis::Audience => self.audience.as_deref(),
            Axis::Surface => self.surface.as_deref(),
            Axis::Tone => self.tone.as_deref(),
        }
    }

    /// The axes that have a name, with that name.
    pub fn names(&self) -> impl Iterator<Item = (Axis, &str)> {
        Axis::ALL.into_iter().filter_map(|axis| Some((axis, self.get(axis)?)))
    }

    /// The same, in the order in which their overlays apply: the profile's comes last.
    pub fn overlays(&self) -> impl Iterator<Item = (Axis, &str)> {
        let axes = Axis::VARIANTS.into_iter().chain([Axis::Profile]);
        axes.filter_map(|axis| Some((axis, self.get(axis)?)))
    }

    /// Whether no axis has a name.
    pub fn is_empty(&self) -> bool {
        self.names().next().is_none()
    }

    /// The selector that a contract test runs under.
    pub fn of_case(case: &Map) -> Self {
        Self::from_fn(|axis| case.text(axis.key()))
    }
}

impl fmt::Display for Selector {
    /// `profile spoken + tone calm`, or `no selector`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            return f.write_str("no selector");
        }
        for (index, (axis, name)) in self.names().enumerate() {
            write!(f, "{}{axis} {name}", if index == 0 { "" } else { " + " })?;
        }
        Ok(())
    }
}

impl serde::Serialize for Selector {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Axis::ALL.map(|axis| (axis.key(), self.get(axis))))
    }
}

/// Unicode's White_Space is exactly the set that the specification spells out.
pub(crate) fn is_blank_name(name: &str) -> bool {
    name.chars().all(char::is_whitespace)
}

impl<'de> serde::Deserialize<'de> for Selector {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Names {
            profile: Option<String>,
            audience: Option<String>,
            surface: Option<String>,
            tone: Option<String>,
        }
        let Names { profile, audience, surface, tone } = Names::deserialize(deserializer)?;
        let [profile, audience, surface, tone] =
            [profile, audience, surface, tone].map(|name| name.as_deref().map(Into::into));
        Ok(Self { profile, audience, surface, tone })
    }
}

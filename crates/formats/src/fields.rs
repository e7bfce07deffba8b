//! The tree of field paths that a filter reads.

/// One step of a path into a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step<'a> {
    /// The member of an object that has this name.
    Name(&'a str),
    /// Every element of an array, or every member of an object.
    Each,
}

impl Step<'_> {
    /// Whether this step leads to the member called `name`.
    pub(crate) fn admits(self, name: &str) -> bool {
        self == Step::Each || self == Step::Name(name)
    }
}

/// Which parts of a value to build. The default wants none, so decoding only checks the payload.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fields(Want);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Want {
    All,
    Each(Box<Fields>),
    Named { members: Vec<(Box<str>, Fields)>, sieve: Sieve },
}

impl Want {
    const NONE: Self = Self::Named { members: Vec::new(), sieve: Sieve(0) };
}

impl Default for Want {
    fn default() -> Self {
        Self::NONE
    }
}

impl Fields {
    /// The whole value.
    pub const ALL: Self = Self(Want::All);
    pub(crate) const NONE: &Self = &Self(Want::NONE);

    /// Also wants everything at and below `path`.
    pub fn add(&mut self, path: &[Step<'_>]) {
        if self.0 == Want::NONE && path.first() == Some(&Step::Each) {
            self.0 = Want::Each(Box::default());
        }
        match (&mut self.0, path) {
            (Want::Each(inner), [_, rest @ ..]) => inner.add(rest),
            (Want::Named { members, sieve }, [Step::Name(name), rest @ ..]) => {
                sieve.0 |= 1 << Sieve::place(name.as_bytes());
                let known = members.iter().position(|(known, _)| **known == **name);
                let index = known.unwrap_or_else(|| {
                    members.push(((*name).into(), Self::default()));
                    members.len() - 1
                });
                members[index].1.add(rest);
            }
            _ => self.0 = Want::All,
        }
    }

    /// What is wanted of the member called `name`, if anything.
    #[inline]
    pub(crate) fn member(&self, name: &[u8]) -> Option<&Self> {
        match &self.0 {
            Want::Named { sieve, .. } if !sieve.passes(name) => None,
            Want::Named { members, .. } => {
                members.iter().find(|(known, _)| known.as_bytes() == name).map(|(_, inner)| inner)
            }
            Want::All => Some(self),
            Want::Each(inner) => Some(inner),
        }
    }

    #[inline]
    pub(crate) fn sieve(&self) -> Sieve {
        match self.0 {
            Want::Named { sieve, .. } => sieve,
            Want::All | Want::Each(_) => Sieve(u64::MAX),
        }
    }

    /// What is wanted of each element of an array, if anything.
    #[inline]
    pub(crate) fn element(&self) -> Option<&Self> {
        match &self.0 {
            Want::All => Some(self),
            Want::Each(inner) => Some(inner),
            Want::Named { .. } => None,
        }
    }

    /// How many members an object is likely to keep.
    #[inline]
    pub(crate) fn width(&self) -> usize {
        match &self.0 {
            Want::Named { members, .. } => members.len(),
            Want::All | Want::Each(_) => 8,
        }
    }
}

/// A bit for each wanted name, which turns most other names away in one test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sieve(u64);

impl Sieve {
    #[inline(always)]
    fn place(name: &[u8]) -> usize {
        (name.len() + 5 * usize::from(name.first().copied().unwrap_or(0))) % 64
    }

    #[inline(always)]
    pub fn passes(self, name: &[u8]) -> bool {
        self.0 >> Self::place(name) & 1 == 1
    }
}

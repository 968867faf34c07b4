//! Which versions of a provider a constraint admits, and which of them have an argument or a value.

use std::fmt;

use serde::Deserialize;

use crate::model::Provider;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Version([u32; 3]);

impl Version {
    const FIRST: Self = Self([0; 3]);
    const LAST: Self = Self([u32::MAX; 3]);

    /// Also gives how many numbers were written.
    fn parse(text: &str) -> Option<(Self, usize)> {
        let numbers = text.trim().trim_start_matches('v').split(['-', '+']).next()?.split('.');
        let numbers: Vec<u32> = numbers.map(|number| number.parse().ok()).collect::<Option<_>>()?;
        let version = Self(std::array::from_fn(|place| numbers.get(place).copied().unwrap_or(0)));
        (numbers.len() <= 3).then_some((version, numbers.len()))
    }

    /// The first version that has a higher number at this place.
    fn next(self, place: usize) -> Self {
        Self(std::array::from_fn(|at| if at > place { 0 } else { self.0[at].saturating_add(u32::from(at == place)) }))
    }
}

impl TryFrom<String> for Version {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text).map(|(version, _)| version).ok_or_else(|| format!("{text} is not a version"))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}.{}", self.0[0], self.0[1])
    }
}

/// The versions that have something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lifetime {
    /// The first that has it.
    pub since: Option<Version>,
    /// The first that lacks it again.
    pub removed: Option<Version>,
}

impl Lifetime {
    pub fn is_bounded(self) -> bool {
        self != Self::default()
    }

    /// For help text.
    pub fn note(self) -> Option<String> {
        let since = self.since.map(|since| format!("Since provider {since}."));
        let removed = self.removed.map(|removed| format!("Removed in provider {removed}."));
        [since, removed].into_iter().flatten().reduce(|one, other| format!("{one} {other}"))
    }
}

/// How many of the admitted versions have something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    All,
    /// The lowest lacks it.
    OnlyNewer,
    OnlyOlder,
    None,
}

/// The versions of a provider that a constraint admits.
#[derive(Clone, Copy, Debug)]
pub struct Admitted<'a> {
    pub provider: &'static Provider,
    pub constraint: &'a str,
    /// `None` where nothing bounds it from below. Then `init` takes a recent one.
    lowest: Option<Version>,
    /// The first that is too high.
    end: Version,
}

impl<'a> Admitted<'a> {
    /// A clause that does not parse bounds nothing.
    pub fn new(provider: &'static Provider, constraint: &'a str) -> Self {
        let (mut lowest, mut end) = (None, Version::LAST);
        for clause in constraint.split(',').map(str::trim) {
            let (operator, number) = clause.split_at(clause.find(|c| !"<>=!~".contains(c)).unwrap_or(clause.len()));
            let Some((version, written)) = Version::parse(number) else { continue };
            let (from, to) = match operator {
                "" | "=" => (Some(version), version.next(2)),
                "~>" => (Some(version), version.next(written.saturating_sub(2))),
                ">=" => (Some(version), Version::LAST),
                ">" => (Some(version.next(2)), Version::LAST),
                "<=" => (None, version.next(2)),
                "<" => (None, version),
                _ => continue,
            };
            (lowest, end) = (lowest.max(from), end.min(to));
        }
        Self { provider, constraint, lowest, end }
    }

    /// Those that a stack gets by default. The kinds' shapes are of the lowest.
    pub fn by_default(provider: &'static Provider) -> Self {
        Self::new(provider, provider.constraint)
    }

    pub fn lowest(self) -> Option<Version> {
        self.lowest
    }

    pub fn is_as_recent_as_default(self) -> bool {
        Self::by_default(self.provider).lowest.is_none_or(|pinned| pinned < self.end)
    }

    pub fn admits_any(self) -> bool {
        self.lowest.unwrap_or(Version::FIRST) < self.end
    }

    /// Whether the kinds describe any of them.
    pub fn is_described(self) -> bool {
        let [since, removed] =
            [self.provider.majors.start, self.provider.majors.end].map(|major| Some(Version([major, 0, 0])));
        self.support(Lifetime { since, removed }) != Support::None
    }

    pub fn support(self, Lifetime { since, removed }: Lifetime) -> Support {
        let (since, removed) = (since.unwrap_or(Version::FIRST), removed.unwrap_or(Version::LAST));
        match self.lowest {
            _ if since >= self.end => Support::None,
            Some(lowest) if removed <= lowest => Support::None,
            Some(lowest) if lowest < since => Support::OnlyNewer,
            _ if removed < self.end => Support::OnlyOlder,
            _ => Support::All,
        }
    }

    /// Whether it asks for a version that still has an argument which `removed` took away.
    pub fn reaches_back_before(self, removed: Version) -> bool {
        self.lowest.is_some_and(|lowest| lowest < removed)
    }
}

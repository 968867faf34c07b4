//! What every cloud's pool has, whatever it calls it.

use serde_json::Value;

use super::{Fact, State};
use crate::base::Pointer;
use crate::model::kubernetes::TAINT_EFFECTS;
use crate::model::{Architecture, SpecValue};

/// One copy of a pool: `count` and `for_each` are not in it.
#[derive(Clone, Debug)]
pub struct PoolFacts {
    /// The pool's name in the cloud.
    pub name: Fact<String>,
    pub cluster: Fact<String>,
    pub size: Size,
    /// Each type that a node may have. Empty only where there are no nodes.
    pub machines: Vec<Fact<String>>,
    /// What the image is built for, where the pool says so apart from its machines.
    pub architecture: Fact<Architecture>,
    /// GPUs for each node that are asked for apart from the machine type.
    pub gpus: Fact<u64>,
    pub windows: Fact<bool>,
    pub disk_gib: Fact<u64>,
    pub spot: Fact<bool>,
    pub public_ip: Fact<bool>,
    pub max_pods: Fact<u64>,
    pub labels: Entries,
    pub taints: Vec<Fact<Taint>>,
    /// The cloud's own tags, which bills are sorted by.
    pub tags: Entries,
}

impl PoolFacts {
    /// What a kind's facts start from: a Linux pool of which nothing else is known.
    pub fn unknown(spec: &SpecValue) -> Self {
        Self {
            name: Fact::unknown(spec),
            cluster: Fact::unknown(spec),
            size: Size::fixed(Fact::unknown(spec)),
            machines: vec![Fact::unknown(spec)],
            architecture: Fact::unknown(spec),
            gpus: Fact::new(spec, State::Defaulted(0)),
            windows: Fact::new(spec, State::Defaulted(false)),
            disk_gib: Fact::unknown(spec),
            spot: Fact::unknown(spec),
            public_ip: Fact::unknown(spec),
            max_pods: Fact::unknown(spec),
            labels: Entries::unknown(spec),
            taints: Vec::new(),
            tags: Entries::unknown(spec),
        }
    }
}

/// Numbers of nodes, over all zones.
#[derive(Clone, Debug)]
pub struct Size {
    pub autoscaled: Fact<bool>,
    pub min: Fact<u64>,
    pub max: Fact<u64>,
    /// What Terraform asks for, where the pool says.
    pub start: Option<Fact<u64>>,
    /// The most that it may start with, where that could be above `max`.
    pub most_at_start: Option<Fact<u64>>,
}

impl Size {
    pub fn fixed(count: Fact<u64>) -> Self {
        let autoscaled = Fact { state: State::Defaulted(false), at: count.at.clone(), caveat: None };
        Self { autoscaled, min: count.clone(), max: count.clone(), start: Some(count), most_at_start: None }
    }

    /// Bounds that the cloud holds the count to, and that an autoscaler works between unless they are equal.
    pub fn between(min: Fact<u64>, max: Fact<u64>, start: Option<Fact<u64>>) -> Self {
        let autoscaled = Fact { state: State::Defaulted(min.state != max.state), at: max.at.clone(), caveat: None };
        // The rule that keeps a count within its bounds can be waived.
        let most_at_start = start.clone().filter(|start| start.known().is_some());
        Self { autoscaled, min, max, start, most_at_start }
    }

    /// One argument gives the number of nodes, and there are no bounds.
    pub fn is_fixed(&self) -> bool {
        self.max.state != State::Unknown && self.start.as_ref().is_some_and(|start| start.at == self.max.at)
    }

    /// The fact that decides the most nodes that there can be.
    pub fn peak(&self) -> &Fact<u64> {
        let min = Some(&self.min).filter(|min| min.known().is_some());
        // Of equals the last wins, and one that is unknown may be any number.
        let all = min.into_iter().chain(&self.most_at_start).chain([&self.max]);
        all.max_by_key(|count| count.known().copied().unwrap_or(u64::MAX)).unwrap_or(&self.max)
    }

    /// The number of nodes for a pool that cannot scale.
    pub fn count(&self) -> &Fact<u64> {
        self.start.as_ref().unwrap_or(&self.min)
    }
}

/// Labels or tags.
#[derive(Clone, Debug)]
pub struct Entries {
    /// Whether `items` is all that there are. It has the expression, if one stands for the whole map.
    pub whole: Fact<()>,
    pub items: Vec<(String, Fact<String>)>,
    is_map: bool,
    /// How a key must be written here.
    pub spelling: fn(&str) -> String,
}

impl Entries {
    pub fn unknown(place: &SpecValue) -> Self {
        Self { whole: Fact::unknown(place), items: Vec::new(), is_map: false, spelling: str::to_owned }
    }

    pub fn of_map(map: &SpecValue) -> Self {
        let whole = if map.is_unknown() { Fact::read(map, |_| None) } else { Fact::given(map, ()) };
        let items = map.entries().into_iter().map(|(key, value)| (key.into(), entry_value(&value))).collect();
        Self { whole, items, is_map: true, ..Self::unknown(map) }
    }

    /// From blocks that each have the argument `key` and a `value`.
    pub fn of_blocks(list: &SpecValue, key: &str) -> Self {
        let blocks = list.items();
        let entry = |block: &SpecValue| {
            let value = Fact { at: block.pointer().clone(), ..entry_value(&block.get("value")) };
            Some((block.get(key).text()?.to_owned(), value))
        };
        let items: Vec<_> = blocks.iter().filter_map(entry).collect();
        let is_whole = !list.is_unknown() && items.len() == blocks.len();
        Self { whole: if is_whole { Fact::given(list, ()) } else { Fact::unknown(list) }, items, ..Self::unknown(list) }
    }

    pub fn spelt(self, spelling: fn(&str) -> String) -> Self {
        Self { spelling, ..self }
    }

    /// Where an entry that is missing belongs.
    pub fn place_of(&self, key: &str) -> Pointer {
        if self.is_map { self.whole.at.key(key) } else { self.whole.at.clone() }
    }
}

/// Here empty text is a value.
fn entry_value(place: &SpecValue) -> Fact<String> {
    place.text().map_or_else(|| Fact::text(place), |text| Fact::given(place, text.into()))
}

#[derive(Clone, Debug, PartialEq)]
pub struct Taint {
    /// These two are text or an expression.
    pub key: Value,
    pub value: Value,
    pub effect: TaintEffect,
}

impl Taint {
    /// From blocks with `key`, `value` and `effect`.
    pub fn of_blocks(list: &SpecValue) -> Vec<Fact<Self>> {
        let taint = |block: &SpecValue| {
            let effect = TaintEffect::parse(block.get("effect").text()?)?;
            let value = block.get("value").written().cloned().unwrap_or_else(|| "".into());
            Some(Self { key: block.get("key").written()?.clone(), value, effect })
        };
        list.items().iter().map(|block| Fact::new(block, taint(block).map_or(State::Unknown, State::Known))).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TaintEffect(usize);

impl TaintEffect {
    /// In the order of `TAINT_EFFECTS`.
    const IN_CAPITALS: [&str; 3] = ["NO_SCHEDULE", "PREFER_NO_SCHEDULE", "NO_EXECUTE"];

    pub fn parse(text: &str) -> Option<Self> {
        [TAINT_EFFECTS, Self::IN_CAPITALS]
            .iter()
            .find_map(|names| names.iter().position(|name| *name == text))
            .map(Self)
    }

    pub fn as_in_kubernetes(self) -> &'static str {
        TAINT_EFFECTS[self.0]
    }

    pub fn in_capitals(self) -> &'static str {
        Self::IN_CAPITALS[self.0]
    }
}

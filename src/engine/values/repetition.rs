//! `count` and `for_each`.

use serde_json::Value as Json;

use crate::base::eval::{Cause, Evaluator, Origin, Stop, Type, Unknown, Value};
use crate::base::{Expression, Step, expr};

pub enum Repetition {
    Once,
    Count(Expression),
    ForEach(Expression),
    /// OpenTofu's `lifecycle { enabled }`.
    Enabled(Expression),
}

/// What a repetition comes to.
#[derive(Clone)]
pub enum Repeats {
    Once,
    Counted(u64),
    Keyed(Vec<(Value, Value)>),
    /// With the name that a copy reads, and why its value is unknown.
    Unknown(&'static str, Vec<Cause>),
}

impl Repetition {
    pub fn evaluate(&self, evaluator: &mut Evaluator, at: Option<Origin>) -> Repeats {
        let (name, tree) = match self {
            Self::Once => return Repeats::Once,
            Self::Count(tree) | Self::Enabled(tree) => ("count", tree),
            Self::ForEach(tree) => ("each", tree),
        };
        let value = evaluator.value_at(tree, at);
        let repeats = match self {
            Self::Enabled(_) => value.flag().map(|is_on| if is_on { Repeats::Once } else { Repeats::Counted(0) }),
            Self::Count(_) => value.whole().and_then(|count| {
                u64::try_from(count).map(Repeats::Counted).map_err(|_| Stop::Fails("count is negative"))
            }),
            _ if value.items().is_ok_and(|items| !items.is_empty()) && !value.is_set() => match value.ty() {
                Type::List(element) if *element == Type::Unknown => Err(Stop::Unknown),
                _ => Err(Stop::Fails("for_each takes a map or a set, not a list")),
            },
            _ => value.pairs().and_then(|pairs| {
                let has_names = pairs.iter().all(|(key, _)| key.as_text().is_some());
                has_names.then_some(Repeats::Keyed(pairs)).ok_or(Stop::Fails("for_each takes only text as a key"))
            }),
        };
        repeats
            .unwrap_or_else(|stop| Repeats::Unknown(name, Unknown::after(Type::Unknown, [&value, &stop.into()]).causes))
    }
}

/// One copy's key, and the `each` or `count` that it reads.
pub type Turn = (Option<Step>, Vec<(String, Value)>);

impl Repeats {
    pub fn count(&self) -> Option<u64> {
        match self {
            Self::Once => Some(1),
            Self::Counted(count) => Some(*count),
            Self::Keyed(pairs) => Some(pairs.len() as u64),
            Self::Unknown(..) => None,
        }
    }

    pub fn causes(&self) -> &[Cause] {
        if let Self::Unknown(_, causes) = self { causes } else { &[] }
    }

    /// Where the copies are unknown, one stands for all.
    pub fn turns(&self) -> Box<dyn Iterator<Item = Turn> + '_> {
        match self {
            Self::Once | Self::Unknown(..) => Box::new(std::iter::once(self.any_turn())),
            Self::Counted(count) => Box::new((0..*count).map(|index| {
                let count = Value::object([("index", Value::number(&index.to_string()))]);
                (Some(Step::Index(index)), vec![("count".into(), count)])
            })),
            Self::Keyed(pairs) => Box::new(pairs.iter().map(|(key, value)| {
                let each = Value::object([("key", key.clone()), ("value", value.clone())]);
                (key.as_text().map(|key| Step::Key(key.to_string())), vec![("each".into(), each)])
            })),
        }
    }

    /// One that could be any of them.
    pub fn any_turn(&self) -> Turn {
        let unknown = |ty| Value::from(Unknown::new(ty, self.causes().to_vec()));
        let binding = match self {
            Self::Once => return (None, Vec::new()),
            Self::Counted(_) | Self::Unknown("count", _) => {
                ("count".into(), Value::object([("index", unknown(Type::Number))]))
            }
            _ => ("each".into(), Value::object([("key", unknown(Type::String)), ("value", unknown(Type::Unknown))])),
        };
        (None, vec![binding])
    }

    /// The `count` of a pool that stands for all the copies.
    pub fn as_count(&self) -> Option<Json> {
        (!matches!(self, Self::Once)).then(|| self.count().map_or_else(|| expr::wrap("var.count"), Into::into))
    }
}

//! Static references, as `depends_on`, `ignore_changes` and `moved` take them.

use std::fmt;

use hcl_edit::expr::{Expression, TraversalOperator};

use super::{text, with_syntax_tree};

/// Names and literal indexes only, such as `module.eks.aws_eks_node_group.this["a"]`. Never empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address(pub Vec<Step>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Name(String),
    Index(u64),
    Key(String),
}

impl Address {
    pub fn parse(source: &str) -> Option<Self> {
        with_syntax_tree(source, Self::from_tree).ok()?
    }

    pub fn from_tree(tree: &Expression) -> Option<Self> {
        let (root, operators) = match tree {
            Expression::Traversal(traversal) => (traversal.expr.as_variable()?, traversal.operators.as_slice()),
            other => (other.as_variable()?, [].as_slice()),
        };
        let rest = operators.iter().map(|operator| match operator.value() {
            TraversalOperator::GetAttr(name) => Some(Step::Name(name.as_str().into())),
            TraversalOperator::LegacyIndex(index) => Some(Step::Index(*index.value())),
            TraversalOperator::Index(Expression::Number(index)) => index.as_u64().map(Step::Index),
            TraversalOperator::Index(Expression::String(key)) => Some(Step::Key(text::unshield_markers(key))),
            _ => None,
        });
        std::iter::once(Some(Step::Name(root.as_str().into()))).chain(rest).collect::<Option<_>>().map(Self)
    }

    /// The type, if this is a managed resource or an instance of one, perhaps inside modules.
    pub fn resource_type(&self) -> Option<&str> {
        let mut steps = self.0.as_slice();
        loop {
            let [Step::Name(first), Step::Name(_), rest @ ..] = steps else { return None };
            steps = if let [Step::Index(_) | Step::Key(_), after @ ..] = rest { after } else { rest };
            if first != "module" {
                return steps.is_empty().then_some(first);
            }
        }
    }

    /// The names, without the indexes between them.
    pub fn names(&self) -> Vec<&str> {
        self.0.iter().filter_map(|step| if let Step::Name(name) = step { Some(name.as_str()) } else { None }).collect()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(position, step)| match step {
            Step::Name(name) if position == 0 => formatter.write_str(name),
            Step::Name(name) => write!(formatter, ".{name}"),
            Step::Index(index) => write!(formatter, "[{index}]"),
            Step::Key(key) => write!(formatter, "[{}]", text::quoted(key)),
        })
    }
}

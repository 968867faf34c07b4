//! `for` expressions and templates.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::unknown::Hint;
use super::{Evaluator, Outcome, Stop, Type, Unknown, Value};
use crate::base::Expression;
use crate::base::hcl::{For, Loop, Part, Strip};

/// What is needed next is unknown, because this value is.
enum Halt {
    On(Value),
    Stopped(Stop),
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

fn need<T>(value: &Value, read: impl FnOnce(&Value) -> Outcome<T>) -> Result<T, Halt> {
    read(value).map_err(|stop| if stop == Stop::Unknown { Halt::On(value.clone()) } else { stop.into() })
}

/// A template as it is put together.
#[derive(Default)]
struct Output {
    text: String,
    operands: Vec<Value>,
}

impl Evaluator<'_> {
    fn each_of(&mut self, head: &Loop, mut body: impl FnMut(&mut Self) -> Result<(), Halt>) -> Result<(), Halt> {
        let (collection, outer) = (self.evaluate(&head.collection)?, self.bindings.len());
        for (key, value) in need(&collection, Value::pairs)? {
            self.spend(size_of::<(Value, Value)>())?;
            self.bindings.extend(head.names.iter().rev().cloned().zip([value, key]));
            let outcome = body(self);
            self.bindings.truncate(outer);
            outcome?;
        }
        Ok(())
    }

    fn holds(&mut self, condition: &Expression) -> Result<bool, Halt> {
        need(&self.evaluate(condition)?, Value::flag)
    }

    pub(super) fn for_expression(&mut self, each: &For) -> Outcome {
        let (mut items, mut groups) = (Vec::new(), BTreeMap::<Arc<str>, Vec<Value>>::new());
        let mut is_empty = true;
        let looped = self.each_of(&each.head, |evaluator| {
            is_empty = false;
            if !each.condition.as_ref().map_or(Ok(true), |condition| evaluator.holds(condition))? {
                return Ok(());
            }
            let group = match &each.key {
                Some(key) => groups.entry(need(&evaluator.evaluate(key)?, Value::text)?).or_default(),
                None => &mut items,
            };
            if each.key.is_some() && !each.groups && !group.is_empty() {
                return Err(Stop::Fails("two elements have one key").into());
            }
            group.push(evaluator.evaluate(&each.value)?);
            Ok(())
        });
        // Terraform tries the condition once even if there is no element.
        self.doubts += usize::from(each.condition.is_some() && is_empty);
        let entry =
            |(key, mut group): (_, Vec<Value>)| (key, if each.groups { Value::tuple(group) } else { group.remove(0) });
        match looped {
            Ok(()) if each.key.is_some() => Ok(Value::object(groups.into_iter().map(entry))),
            Ok(()) => Ok(Value::tuple(items)),
            Err(Halt::On(unknown)) => self.computed(Err(Stop::Unknown), Type::Unknown, &[unknown]),
            Err(Halt::Stopped(stop)) => Err(stop),
        }
    }

    pub(super) fn template(&mut self, parts: &[Part]) -> Outcome {
        let mut output = Output::default();
        match self.write(parts, &mut output) {
            Ok(()) => {}
            Err(Halt::On(unknown)) => output.operands.push(unknown),
            Err(Halt::Stopped(stop)) => return Err(stop),
        }
        let value = if output.operands.iter().all(|operand| operand.text().is_ok()) {
            output.text.as_str().into()
        } else {
            self.doubts += 1;
            Unknown::after(Type::String, &output.operands).hinting(Hint::NotNull).into()
        };
        self.computed(Ok(value), Type::String, &output.operands)
    }

    fn write(&mut self, parts: &[Part], output: &mut Output) -> Result<(), Halt> {
        for part in parts {
            // How much white space `~` takes depends on how Terraform split the text, which the tree does not keep.
            let strips = match part {
                Part::Text(_) => vec![],
                Part::Interpolation(_, strip) => vec![*strip],
                Part::If { strips, otherwise, .. } => {
                    strips.iter().copied().chain(otherwise.as_ref().map(|it| it.0)).collect()
                }
                Part::For { strips, .. } => strips.to_vec(),
            };
            if strips.iter().any(|strip| *strip != Strip::None) {
                return Err(Halt::On(Stop::Unknown.into()));
            }
            match part {
                Part::Text(text) => self.append(text, output)?,
                Part::Interpolation(tree, _) => {
                    let value = self.evaluate(tree)?;
                    match value.text() {
                        Ok(text) => self.append(&text, output)?,
                        Err(Stop::Unknown) => {}
                        Err(stop) => return Err(stop.into()),
                    }
                    output.operands.push(value);
                }
                Part::If { condition, then, .. } if self.holds(condition)? => self.write(then, output)?,
                Part::If { otherwise, .. } => self.write(otherwise.as_ref().map_or(&[], |(_, parts)| parts), output)?,
                Part::For { head, body, .. } => self.each_of(head, |evaluator| evaluator.write(body, output))?,
            }
        }
        Ok(())
    }

    fn append(&self, text: &str, output: &mut Output) -> Outcome<()> {
        self.spend(text.len()).map(|()| output.text.push_str(text))
    }
}

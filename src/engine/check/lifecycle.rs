//! What `lifecycle` and `autoscaler_owns_size` mean for the pool's own arguments.

use super::terraform::at;
use crate::base::{Address, Pointer, Step, quoted};
use crate::model::{Argument, Check, Context, Example, IgnoreChanges, Level, Nesting, Operation, Reporter, Rule};

pub const RULES: &[&Rule] = &[&IGNORED_ARGUMENT, &FIXED_NAME, &NO_LIVE_SIZE];

const IGNORED_ARGUMENT: Rule = Rule {
    id: "ignore-changes-argument",
    level: Level::Error,
    reason: "Terraform refuses ignore_changes of an argument that does not exist, or a path that skips a block's index.",
    remedy: "Name one of the kind's arguments, as in scaling_config[0].desired_size.",
    source: "Measured with Terraform 1.15 and OpenTofu 1.11",
    example: Example::Pool(r#"{"terraform": {"lifecycle": {"ignore_changes": ["scaling_config.desired_size"]}}}"#),
    check: Check::Pool(ignored_arguments),
};

fn ignored_arguments(&Context { pool, siblings, .. }: &Context, report: &mut Reporter) {
    if !siblings.is_described(pool) {
        return;
    }
    let is_beta = pool.provider().0.name != pool.kind.provider.name;
    let Some(IgnoreChanges::Listed(paths)) = &pool.terraform.lifecycle.ignore_changes else { return };
    for (index, source) in paths.iter().enumerate().filter(|(_, source)| *source != "all") {
        let (pointer, Some(address)) = (at("lifecycle/ignore_changes").index(index), Address::parse(source)) else {
            continue;
        };
        // An argument that is passed through has no schema to check against.
        if pool.spec.get(address.names()[0]).is_some() && pool.kind.spec().find(address.names()[0]).is_none() {
            continue;
        }
        match mend_path(&address.0, pool.kind.spec()) {
            Ok(steps) if steps == address.0 => {}
            Ok(steps) => {
                // Terraform accepts `tags.team`, and then ignores nothing.
                let is_accepted = matches!(steps.split_last(), Some((Step::Key(_), above)) if address.0[..address.0.len() - 1] == *above);
                let meant = Address(steps).to_string();
                report
                    .at(&pointer, format!("Terraform cannot follow {address}. Write {meant}."))
                    .suggest(Some(meant))
                    .warn_if(is_accepted);
            }
            Err(cause) => _ = report.at(&pointer, format!("{address} cannot be ignored: {cause}.")).warn_if(is_beta),
        }
    }
}

/// The steps as Terraform wants them: a name corrected, or the index that a single block needs.
fn mend_path(steps: &[Step], block: &Argument) -> Result<Vec<Step>, String> {
    let (name, mut rest) = match steps {
        [] => return Ok(Vec::new()),
        [Step::Name(name), rest @ ..] => (name, rest),
        _ => return Err(format!("{} has no such index", block.name)),
    };
    let argument = block.arguments.get(name).or_else(|| block.meant_by(name));
    let argument = argument.ok_or_else(|| format!("{} has no argument {name}", block.name))?;
    let mut mended = vec![Step::Name(argument.name.clone())];
    if rest.is_empty() {
        return Ok(mended);
    }
    match (argument.ty.nesting, argument.is_block()) {
        (Nesting::Set, _) => return Err(format!("{name} is a set, which can be ignored only as a whole")),
        (Nesting::One, false) => return Err(format!("{name} has no parts")),
        (Nesting::Map, false) if let [Step::Name(key)] = rest => {
            return Ok([mended, vec![Step::Key(key.clone())]].concat());
        }
        (_, false) => return Ok([mended, rest.to_vec()].concat()),
        // The providers declare every other single block as a list of one.
        (_, true) if argument.name == "timeouts" => {}
        (_, true) => match rest {
            [index @ Step::Index(_), after @ ..] => (mended, rest) = ([mended, vec![index.clone()]].concat(), after),
            _ => mended.push(Step::Index(0)),
        },
    }
    Ok([mended, mend_path(rest, argument)?].concat())
}

const FIXED_NAME: Rule = Rule {
    id: "create-before-destroy-name",
    level: Level::Warning,
    reason: "The cloud refuses a second pool of the same name, and create_before_destroy makes the new one while the old exists.",
    remedy: "Use a name prefix where the kind has one, change the name with each replacement, or drop create_before_destroy.",
    source: "Terraform language: the lifecycle meta-argument",
    example: Example::Pool(r#"{"terraform": {"lifecycle": {"create_before_destroy": true}}}"#),
    check: Check::Pool(fixed_name),
};

fn fixed_name(&Context { pool, .. }: &Context, report: &mut Reporter) {
    let Some(identity) = &pool.kind.schema().identity else { return };
    let name = pool.spec().get(&identity.name);
    if let Some(text) =
        name.text().filter(|_| name.is_filled() && pool.terraform.lifecycle.create_before_destroy == Some(true))
    {
        let message = format!(
            "create_before_destroy needs two pools at once, but {} is fixed at {}. A replacement fails unless the same edit changes the name.",
            name.name(),
            quoted(text)
        );
        report.at(at("lifecycle/create_before_destroy"), message);
    }
}

const NO_LIVE_SIZE: Rule = Rule {
    id: "autoscaler-owns-nothing",
    level: Level::Warning,
    reason: "autoscaler_owns_size adds the kind's live-size argument to ignore_changes, and this kind has none.",
    remedy: "Remove autoscaler_owns_size.",
    source: "Poolsmith",
    example: Example::Pool(r#"{"kind": "tencentcloud_kubernetes_scale_worker", "autoscaler_owns_size": true}"#),
    check: Check::Written(live_size),
};

fn live_size(&Context { pool, .. }: &Context, report: &mut Reporter) {
    if pool.autoscaler_owns_size && pool.kind.schema().live_size.is_none() {
        let pointer = Pointer::new("/autoscaler_owns_size");
        let message = format!("{} has no node count that an autoscaler changes, so this does nothing.", pool.kind.name);
        report.at(&pointer, message).fix(Operation::remove(&pointer));
    }
}

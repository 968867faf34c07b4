//! What the virtual machines are made of, and where they run.

use ssh_key::PublicKey;

use super::PROVIDER_DOCS;
use crate::base::same_choice;
use crate::catalog::prelude::*;

pub const RULES: &[&Rule] = &[&VM_SIZE, &VM_SIZE_SUPPORTED, &ROOT_VOLUME, &SSH_KEY, &TAGS, &RESOURCE_ID, &ZONE];

const VM_SIZE: Rule = Rule {
    id: "gke-azure-vm-size",
    level: Level::Error,
    reason: "The nodes are Azure virtual machines, whose sizes all start with Standard_.",
    remedy: "Use an Azure size, such as Standard_D4s_v3.",
    source: PROVIDER_DOCS,
    example: Example::Spec(r#"{"config": {"vm_size": "DS2_v2"}}"#),
    check: Check::Value(|context, report| {
        check_form(&context.value, report, "an Azure size, such as Standard_D4s_v3", is_azure_size, supported_spelling)
    }),
};

fn is_azure_size(text: &str) -> bool {
    regex!("^(?i-u:standard)_[A-Za-z0-9_-]+$").is_match(text)
}

/// The supported size that `text` spells, with or without its prefix.
fn supported_spelling(text: &str) -> Option<String> {
    let sizes = super::capacity::catalog();
    let find = |text: &str| same_choice(text, sizes.iter().map(|(name, _)| name.as_str())).map(String::from);
    find(text).or_else(|| find(&format!("Standard_{text}")))
}

const VM_SIZE_SUPPORTED: Rule = Rule {
    id: "gke-azure-vm-size-supported",
    level: Level::Warning,
    reason: "Google supports only some Azure sizes, and does not say whether it refuses the others.",
    remedy: "Use a size of the B, Fsv2, DSv2 or Dsv3 series with two vCPUs or more.",
    source: "https://docs.cloud.google.com/kubernetes-engine/multi-cloud/docs/azure/reference/supported-vms",
    example: Example::Spec(r#"{"config": {"vm_size": "Standard_D4s_v5"}}"#),
    check: Check::Value(vm_size_supported),
};

fn vm_size_supported(Context { value: size, .. }: &Context, report: &mut Reporter) {
    let Some(text) = size.text().filter(|text| is_azure_size(text)) else { return };
    let meant = supported_spelling(text);
    let message = match &meant {
        Some(meant) if meant == text => return,
        Some(meant) => format!("Google spells {} as {meant}.", quoted(text)),
        None => format!("{} is not on Google's list of supported sizes. {}", quoted(text), VM_SIZE_SUPPORTED.remedy),
    };
    report.at(size, message).suggest(meant);
}

const ROOT_VOLUME: Rule = Rule {
    id: "gke-azure-root-volume",
    level: Level::Error,
    reason: "A size cannot be negative. Google publishes no minimum, but less than its default may not hold the image.",
    remedy: "Use 32 GiB or more.",
    source: PROVIDER_DOCS,
    example: Example::Spec(r#"{"config": {"root_volume": {"size_gib": -32}}}"#),
    check: Check::Value(|Context { value: size, .. }, report| {
        if let Some(gib @ ..0) = size.int() {
            report.at(size, format!("A disk cannot have {gib} GiB. Use 32 or more."));
        } else if let Some(gib @ 1..32) = size.int() {
            report.at(size, format!("{gib} GiB may not hold the node image. Use 32 or more.")).only_warn();
        }
    }),
};

const SSH_KEY: Rule = Rule {
    id: "gke-azure-ssh-key",
    level: Level::Error,
    reason: "The API takes the text of an OpenSSH public key. Only RSA keys are known to work.",
    remedy: "Paste the contents of a file such as id_rsa.pub.",
    source: PROVIDER_DOCS,
    example: Example::Spec(r#"{"config": {"ssh_config": {"authorized_key": "~/.ssh/id_rsa.pub"}}}"#),
    check: Check::Value(ssh_key),
};

/// Options may come before the key and a comment after it, and both may hold spaces.
fn public_key(line: &str) -> Option<PublicKey> {
    let words: Vec<&str> = line.split_whitespace().collect();
    words.windows(2).find_map(|pair| PublicKey::from_openssh(&pair.join(" ")).ok())
}

/// No message quotes the text, as it may be a private key.
fn ssh_key(Context { value: key, .. }: &Context, report: &mut Reporter) {
    let Some(text) = key.text() else { return };
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let keys = lines.map(public_key).collect::<Option<Vec<_>>>().filter(|keys| !keys.is_empty());
    let message = match &keys {
        Some(keys) if keys.iter().all(|key| key.algorithm().is_rsa()) => return,
        Some(_) => "Only RSA keys are known to work here. Make one with ssh-keygen -t rsa.",
        None if text.contains("PRIVATE KEY") => {
            "authorized_key holds a private key. Keep that secret, and paste its .pub file instead."
        }
        None => "authorized_key must be a whole public key, such as \"ssh-rsa AAAA…\". Paste the .pub file's text.",
    };
    report.at(key, message).warn_if(keys.is_some());
}

const TAGS: Rule = Rule {
    id: "gke-azure-tags",
    level: Level::Error,
    reason: "Google's limits on tags are narrower than Azure's own.",
    remedy: "Keep to 50 tags of letters, digits, spaces and .+-=_:@/ with keys of up to 127 characters and values of up to 255.",
    source: PROVIDER_DOCS,
    example: Example::Spec(r#"{"config": {"tags": {"ticket#": "4410"}}}"#),
    check: Check::Limits,
};

const RESOURCE_ID: Rule = Rule {
    id: "gke-azure-resource-id",
    level: Level::Error,
    reason: "The API finds a subnet, resource group or secret only by its whole ID.",
    remedy: "Use the form that the message gives.",
    source: PROVIDER_DOCS,
    example: Example::Spec(r#"{"subnet_id": "nodes"}"#),
    check: Check::Limits,
};

const ZONE: Rule = Rule {
    id: "gke-azure-zone",
    level: Level::Error,
    reason: "A pool runs in one Azure zone, which goes by its bare number.",
    remedy: "Use one number, and a pool for each zone.",
    source: "https://docs.cloud.google.com/kubernetes-engine/multi-cloud/docs/azure/how-to/create-node-pool",
    example: Example::Spec(r#"{"azure_availability_zone": "1,2,3"}"#),
    check: Check::Limits,
};

//! The forms that Kubernetes gives to labels, taints, quantities and versions, whatever the cloud.

/// What is wrong with a label, annotation or taint key, in words that follow it.
pub fn qualified_name_fault(key: &str) -> Option<&'static str> {
    match key.split_once('/') {
        Some((_, name)) if name.contains('/') => Some("can have only one slash"),
        Some((prefix, _)) if !is_dns_subdomain(prefix) => Some("needs a lower-case DNS name before its slash"),
        Some((_, "")) => Some("needs a name after its slash"),
        Some((_, name)) => label_value_fault(name),
        None if key.is_empty() => Some("cannot be empty"),
        None => label_value_fault(key),
    }
}

/// What is wrong with a label or taint value, in words that follow it. It may be empty.
pub fn label_value_fault(value: &str) -> Option<&'static str> {
    const MARKS: [char; 3] = ['-', '_', '.'];
    if !value.chars().all(|character| character.is_ascii_alphanumeric() || MARKS.contains(&character)) {
        Some("can hold only letters, digits, hyphens, underscores and dots")
    } else if value.starts_with(MARKS) || value.ends_with(MARKS) {
        Some("must start and end with a letter or digit")
    } else {
        (value.len() > 63).then_some("is longer than 63 characters")
    }
}

fn is_dns_subdomain(name: &str) -> bool {
    let is_label = |label: &str| {
        label.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-')
            && !(label.is_empty() || label.starts_with('-') || label.ends_with('-'))
    };
    name.len() <= 253 && name.split('.').all(is_label)
}

/// Whether a key's prefix is `domain` or a subdomain of it.
pub fn is_under(key: &str, domain: &str) -> bool {
    let prefix = key.split_once('/').and_then(|(prefix, _)| prefix.strip_suffix(domain));
    prefix.is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// Whether a key is in a namespace that Kubernetes keeps for itself. Two of its subdomains are open to users.
pub fn is_reserved_label(key: &str) -> bool {
    let is_open = is_under(key, "node.kubernetes.io") || is_under(key, "kubelet.kubernetes.io");
    (is_under(key, "kubernetes.io") || is_under(key, "k8s.io")) && !is_open
}

/// Whether the kubelet refuses to start with this among its `--node-labels`.
pub fn kubelet_refuses_label(key: &str) -> bool {
    const WELL_KNOWN: &[&str] = &[
        "beta.kubernetes.io/arch",
        "beta.kubernetes.io/instance-type",
        "beta.kubernetes.io/os",
        "failure-domain.beta.kubernetes.io/region",
        "failure-domain.beta.kubernetes.io/zone",
        "kubernetes.io/arch",
        "kubernetes.io/hostname",
        "kubernetes.io/os",
        "topology.kubernetes.io/region",
        "topology.kubernetes.io/zone",
    ];
    is_reserved_label(key) && !WELL_KNOWN.contains(&key)
}

pub const TAINT_EFFECTS: [&str; 3] = ["NoSchedule", "PreferNoSchedule", "NoExecute"];

/// A taint as `kubectl` writes it: `key=value:Effect`, or `key:Effect`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Taint<'a> {
    pub key: &'a str,
    pub value: &'a str,
    pub effect: &'a str,
}

impl<'a> Taint<'a> {
    /// Only splits the text; the parts may be malformed.
    pub fn split(text: &'a str) -> Option<Self> {
        let (pair, effect) = text.rsplit_once(':')?;
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        Some(Self { key, value, effect })
    }
}

/// The amount that a quantity such as `10Mi`, `1.5G` or `1e3` stands for.
pub fn quantity(text: &str) -> Option<f64> {
    let end =
        text.find(|character: char| !character.is_ascii_digit() && !"+-.".contains(character)).unwrap_or(text.len());
    let (amount, suffix) = text.split_at(end);
    let power =
        |suffixes: &[&str]| suffixes.iter().zip(0..).find(|(known, _)| **known == suffix).map(|(_, power)| power);
    let binary = power(&["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]).map(|power| 1024_f64.powi(power));
    let decimal = power(&["n", "u", "m", "", "k", "M", "G", "T", "P", "E"]).map(|power| 1000_f64.powi(power - 3));
    let scale = binary.or(decimal).or_else(|| Some(10_f64.powi(suffix.strip_prefix(['e', 'E'])?.parse().ok()?)))?;
    Some(amount.parse::<f64>().ok()? * scale)
}

/// A version such as `1.35`, `1.35.2`, `1.34.6-gke.200` or `1.35-2026.03.04`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KubernetesVersion<'a> {
    pub major: u32,
    pub minor: u32,
    pub patch: Option<u32>,
    /// All that follows the numbers, from its `.` or `-` on.
    pub suffix: &'a str,
}

impl<'a> KubernetesVersion<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let number = |text: &'a str| {
            let (digits, rest) = text.split_at(text.find(['.', '-']).unwrap_or(text.len()));
            Some((digits.parse().ok().filter(|_| !digits.starts_with('+'))?, rest))
        };
        let (major, rest) = number(text)?;
        let (minor, rest) = number(rest.strip_prefix('.')?)?;
        let (patch, suffix) = rest.strip_prefix('.').and_then(number).unzip();
        Some(Self { major, minor, patch, suffix: suffix.unwrap_or(rest) })
    }

    /// The 35 of `1.35`.
    pub fn minor_of_1(self) -> Option<u32> {
        (self.major == 1).then_some(self.minor)
    }
}

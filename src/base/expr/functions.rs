//! The built-in functions that an expression may call.
//!
//! Left out: all that read files or reveal local paths (`file*`, `templatefile`, `abspath`, `pathexpand`),
//! `templatestring`, which can call those, and `nonsensitive` and `ephemeralasnull`, which undo a value's marks.

#[rustfmt::skip]
pub const ALLOWED: &[&str] = &[
    "abs", "alltrue", "anytrue", "base64decode", "base64encode", "base64gunzip", "base64gzip", "base64sha256",
    "base64sha512", "basename", "bcrypt", "can", "ceil", "chomp", "chunklist", "cidrcontains", "cidrhost",
    "cidrnetmask", "cidrsubnet", "cidrsubnets", "coalesce", "coalescelist", "compact", "concat", "contains", "convert",
    "csvdecode", "dirname", "distinct", "element", "endswith", "flatten", "floor", "format", "formatdate",
    "formatlist", "indent", "index", "issensitive", "join", "jsondecode", "jsonencode", "keys", "length", "log",
    "lookup", "lower", "matchkeys", "max", "md5", "merge", "min", "one", "parseint", "plantimestamp", "pow", "range",
    "regex", "regexall", "replace", "reverse", "rsadecrypt", "sensitive", "setintersection", "setproduct",
    "setsubtract", "setunion", "sha1", "sha256", "sha512", "signum", "slice", "sort", "split", "startswith",
    "strcontains", "strrev", "substr", "sum", "textdecodebase64", "textencodebase64", "timeadd", "timecmp",
    "timestamp", "title", "tobool", "tolist", "tomap", "tonumber", "toset", "tostring", "transpose", "trim",
    "trimprefix", "trimspace", "trimsuffix", "try", "upper", "urldecode", "urlencode", "uuid", "uuidv5", "values",
    "yamldecode", "yamlencode", "zipmap",
];

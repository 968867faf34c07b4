//! Azure's VM sizes. All that is known of one follows from its name.

use super::Size;
use crate::model::Machine;

pub fn lookup(name: &str) -> Machine {
    Size::parse(name).map(|size| size.machine()).unwrap_or_default()
}

const TO_64: &[u32] = &[2, 4, 8, 16, 32, 48, 64];
const TO_96: &[u32] = &[2, 4, 8, 16, 32, 48, 64, 96];

/// The text before and after the number, and the numbers on offer. Series with a local disk come first, as they
/// suit either type of OS disk.
const SERIES: &[(&str, &str, &[u32])] = &[
    ("D", "ds_v5", TO_96),
    ("D", "ads_v5", TO_96),
    ("D", "s_v5", TO_96),
    ("D", "as_v5", TO_96),
    ("D", "ds_v6", &[2, 4, 8, 16, 32, 48, 64, 96, 128, 192]),
    ("D", "ads_v6", TO_96),
    ("D", "pds_v6", TO_96),
    ("D", "pds_v5", TO_64),
    ("D", "lds_v5", TO_96),
    ("D", "plds_v6", TO_96),
    ("F", "s_v2", &[2, 4, 8, 16, 32, 48, 64, 72]),
    ("E", "ds_v5", &[2, 4, 8, 16, 20, 32, 48, 64, 96]),
    ("E", "ads_v5", TO_96),
    ("E", "ds_v6", &[2, 4, 8, 16, 32, 48, 64, 96, 128]),
    ("E", "pds_v6", TO_96),
    ("L", "s_v3", &[8, 16, 32, 48, 64, 80]),
    ("B", "s_v2", &[2, 4, 8, 16, 32]),
    ("NC", "as_T4_v3", &[4, 8, 16, 64]),
    ("NV", "ads_A10_v5", &[36, 72]),
    ("NC", "ads_A100_v4", &[24, 48, 96]),
    ("NC", "ads_H100_v5", &[40]),
    ("NC", "adis_H100_v5", &[80]),
    ("ND", "isr_H100_v5", &[96]),
    ("ND", "isr_H200_v5", &[96]),
];

/// Current sizes that most regions have, in order of preference.
pub fn catalog() -> impl Iterator<Item = (String, Machine)> {
    SERIES
        .iter()
        .flat_map(|(family, rest, numbers)| {
            numbers.iter().map(move |number| format!("Standard_{family}{number}{rest}"))
        })
        .map(|name| (name.clone(), lookup(&name)))
}

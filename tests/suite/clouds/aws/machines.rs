use poolsmith::catalog::clouds::aws::machines::{FAMILIES, Name, catalog, lookup};

use crate::clouds::table::{assert_catalogue, assert_machines};

#[test]
#[rustfmt::skip]
fn a_machine_is_known_from_the_table_or_by_name() {
    assert_machines(lookup, &[
        ("m7g.large", "Arm, 2 vCPU, 8 GiB, 0 GPU"),
        ("g5.12xlarge", "x86, 48 vCPU, 192 GiB, 4 GPU"),
        ("g6f.large", "x86, 2 vCPU, 8 GiB, 1 GPU"),
        ("c12gn.large", "Arm"),
        ("Standard_D4s_v5", ""),
    ]);
}

#[test]
fn the_catalogue_is_fully_known_and_starts_with_a_common_type() {
    let catalogue: Vec<_> = catalog().collect();
    assert_catalogue(lookup, &catalogue);
    assert_eq!(catalogue[0].0, "m7i.large");
}

#[test]
fn a_name_agrees_with_the_table() {
    assert!(FAMILIES.len() > 150);
    for (family, sizes) in FAMILIES.iter() {
        for (size, machine) in sizes {
            let text = format!("{family}.{size}");
            let name = Name::parse(&text).unwrap();
            assert!(name.architecture().is_none_or(|named| Some(named) == machine.architecture), "{text}");
            assert_eq!(name.has_gpus(), machine.gpus != Some(0), "{text}");
        }
    }
}

//! Guesses what was meant, and keeps quiet unless one guess is clearly best.

/// Longer text is no slip of the finger, and edit distance is quadratic.
const LONGEST_NAME: usize = 80;

/// What the clouds call the same thing, squashed.
const SYNONYMS: &[&[&str]] = &[
    &["ondemand", "regular", "postpaid", "postpaidbyhour"],
    &["spot", "spotpaid", "preemptible"],
    &["delete", "destroy"],
];

/// Without case and separators, so that `NoSchedule` meets `NO_SCHEDULE` and `diskSize` meets `disk_size`.
pub fn squash(text: &str) -> String {
    text.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The choice that is `given` in another case, or in another cloud's spelling.
pub fn same_choice<'a>(given: &str, choices: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let given = squash(given);
    let synonyms = SYNONYMS.iter().find(|group| group.contains(&given.as_str())).copied().unwrap_or_default();
    let mut exact = choices.clone().filter(|choice| squash(choice) == given);
    exact.next().or_else(|| choices.into_iter().find(|choice| synonyms.contains(&squash(choice).as_str())))
}

/// The one candidate that `given` is a slip away from. Other digits make another name, not a slip.
pub fn closest<'a>(given: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let given = squash(Some(given).filter(|given| given.len() <= LONGEST_NAME)?);
    let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
    let tolerance = (given.len() / 4).min(2);
    let mut near: Vec<(usize, &str)> = candidates
        .map(|candidate| (squash(candidate), candidate))
        .filter(|(squashed, _)| squashed.len().abs_diff(given.len()) <= tolerance && digits(squashed) == digits(&given))
        .map(|(squashed, candidate)| (strsim::osa_distance(&given, &squashed), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .collect();
    near.sort_unstable();
    match near.as_slice() {
        [(best, _), (second, _), ..] if best == second => None,
        ranked => ranked.first().map(|(_, candidate)| *candidate),
    }
}

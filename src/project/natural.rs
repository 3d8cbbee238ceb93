//! The order in which people expect names: `C2` before `C10`, whatever the letter case.

use std::cmp::Ordering;

/// Only equal texts compare as equal.
pub fn natural_cmp(a: &str, b: &str) -> Ordering {
    let shared = a[..a.floor_char_boundary(shared_prefix(a, b))].trim_end_matches(|c: char| c.is_ascii_digit()).len();
    let (mut left, mut right) = (&a[shared..], &b[shared..]);
    while let (Some(l), Some(r)) = (left.chars().next(), right.chars().next()) {
        let order = if l.is_ascii_digit() && r.is_ascii_digit() {
            take_number(&mut left).cmp(&take_number(&mut right))
        } else {
            (left, right) = (&left[l.len_utf8()..], &right[r.len_utf8()..]);
            lowercase(l).cmp(&lowercase(r))
        };
        if order.is_ne() {
            return order;
        }
    }
    left.len().cmp(&right.len()).then_with(|| a.cmp(b))
}

/// The number of bytes that both texts start with.
pub(super) fn shared_prefix(a: &str, b: &str) -> usize {
    a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count()
}

fn lowercase(c: char) -> char {
    if c.is_ascii() { c.to_ascii_lowercase() } else { c.to_lowercase().next().unwrap_or(c) }
}

/// Takes leading digits off `text`, as a key that sorts by value however long they are.
fn take_number<'a>(text: &mut &'a str) -> (usize, &'a str) {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    *text = rest;
    let digits = digits.trim_start_matches('0');
    (digits.len(), digits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_sort_by_value_and_letters_ignore_case() {
        let sorted = ["", "a", "B", "C02", "C2", "c2a", "C10", "C19", "C100", "C99999999999999999999999", "é1", "É2"];
        for (at, earlier) in sorted.iter().enumerate() {
            for later in &sorted[at + 1..] {
                assert!(
                    natural_cmp(earlier, later).is_lt() && natural_cmp(later, earlier).is_gt(),
                    "{earlier} {later}"
                );
            }
        }
    }
}

//! A file in a browser's text box, which knows neither line ends nor encodings.

use similar::{Algorithm, DiffTag};

use super::{decode, encode_like};

/// The text to put in the box. Bytes that cannot be decoded show as U+FFFD, for a person to repair.
pub fn shown(bytes: &[u8]) -> String {
    plain(&decode(bytes).0)
}

/// The file that the box's text means. Lines that were not touched keep their bytes, and new ones end as
/// most lines do.
pub fn apply(original: &[u8], typed: &str) -> Vec<u8> {
    let (before, typed) = (decode(original).0, plain(typed));
    if plain(&before) == typed {
        return original.to_vec();
    }
    let old: Vec<&str> = before.split_inclusive('\n').collect();
    let line_end = if 2 * before.matches("\r\n").count() > before.matches('\n').count() { "\r\n" } else { "\n" };
    let old_shown: Vec<String> = old.iter().map(|line| plain(line)).collect();
    let new: Vec<String> = typed.split_inclusive('\n').map(str::to_owned).collect();
    let mut file = String::new();
    for op in similar::capture_diff_slices(Algorithm::Myers, &old_shown, &new) {
        match op.as_tag_tuple() {
            (DiffTag::Equal, kept, _) => file += &old[kept].concat(),
            (_, _, added) => file += &new[added].concat().replace('\n', line_end),
        }
    }
    encode_like(original, &file)
}

/// Text as it comes back from an input that nobody touched.
pub fn plain(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n").replace('\0', "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn untouched_lines_keep_their_ends_and_the_mark_stays() {
        let file = b"\xef\xbb\xbfa: 1\r\nb: 2\nc: 3\r\n";
        assert_eq!(shown(file), "a: 1\nb: 2\nc: 3\n");
        assert_eq!(apply(file, "a: 1\r\nb: 2\r\nc: 3\r\n"), file);
        assert_eq!(apply(file, "a: 1\nb: 2\nc: 4\nd: 5\n"), b"\xef\xbb\xbfa: 1\r\nb: 2\nc: 4\r\nd: 5\r\n");
    }

    #[test]
    fn a_code_page_stays_until_it_cannot_hold_the_text() {
        let file = b"title: Caf\xe9 cr\xe8me\n";
        assert_eq!(apply(file, "title: Café crème\nid: 1\n"), b"title: Caf\xe9 cr\xe8me\nid: 1\n");
        assert_eq!(apply(file, "title: Café crème\nid: Я\n"), "\u{feff}title: Café crème\nid: Я\n".as_bytes());
    }
}

//! The input events of a key.

use serde_json::{Value, json};

use crate::case::Key;
use crate::case::key::{CONTROL, META, MODIFIERS, SHIFT};

impl Key {
    fn event(&self, down: bool, modifiers: u8) -> (&'static str, Value) {
        let text = match &*self.name {
            _ if !down || modifiers & !SHIFT != 0 => "",
            "Enter" => "\r",
            name if name.chars().count() == 1 => name,
            _ => "",
        };
        let kind = match (down, text) {
            (false, _) => "keyUp",
            (true, "") => "rawKeyDown",
            (true, _) => "keyDown",
        };
        let mut event = json!({"type": kind, "key": self.name, "code": self.code, "text": text,
            "windowsVirtualKeyCode": self.key_code, "modifiers": modifiers});
        // On macOS the system, not the page, turns this key into its command.
        if down && self.name == "a" && matches!(modifiers, CONTROL | META) {
            event["commands"] = json!(["selectAll"]);
        }
        ("Input.dispatchKeyEvent", event)
    }

    /// Each modifier goes down, then the key, and they come up in reverse.
    pub(super) fn events(&self) -> Vec<(&'static str, Value)> {
        let mut held = 0;
        let (mut downs, mut ups) = (Vec::new(), Vec::new());
        for &(name, key_code, bit, _) in MODIFIERS.iter().filter(|(_, _, bit, _)| self.modifiers & bit != 0) {
            let modifier = Self::modifier(name, key_code);
            ups.push(modifier.event(false, held));
            held |= bit;
            downs.push(modifier.event(true, held));
        }
        downs.extend([self.event(true, held), self.event(false, held)]);
        downs.extend(ups.into_iter().rev());
        downs
    }
}

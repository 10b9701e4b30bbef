//! The rule file that a memory becomes.

use serde_json::json;

use super::RuleSet;
use crate::text;

pub struct Promotion<'a> {
    /// Its id.
    pub memory: &'a str,
    pub text: &'a str,
    pub apply_to: &'a [String],
}

impl Promotion<'_> {
    /// From its first words, unless a rule has that id.
    pub fn free_id(&self, rules: &RuleSet) -> String {
        let words = self.text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        let id: String = text::fold(&words.take(6).collect::<Vec<_>>().join("-")).chars().take(40).collect();
        let is_free = id.len() > 8 && rules.all().all(|rule| rule.id().as_str() != id);
        if is_free { id } else { format!("{id}-{}", self.memory).trim_start_matches('-').into() }
    }

    /// JSON is YAML, so no text of the memory's can become a key.
    pub fn markdown(&self) -> String {
        let description = text::clip(self.text.lines().next().unwrap_or_default(), 100).replace(text::is_hidden, " ");
        let scope =
            if self.apply_to.is_empty() { String::new() } else { format!("applyTo: {}\n", json!(self.apply_to)) };
        format!("---\ndescription: {}\n{scope}memory: {}\n---\n{}\n", json!(description), json!(self.memory), self.text)
    }
}

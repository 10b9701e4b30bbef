//! A memory that is to last becomes a rule file, and each then names the other.

use std::sync::Arc;

use serde_json::json;

use super::{Memory, MemoryChange, MemoryError, MemoryRouter};
use crate::base::text;
use crate::rules::{AuthoringError, Reach, Rule, RuleAuthor, RuleSet, Source};

#[derive(Debug, Clone)]
pub struct Promotion {
    /// Its id.
    pub memory: String,
    /// By default from the memory's first words.
    pub rule: Option<String>,
    pub apply_to: Vec<String>,
    /// Whether it goes among the user's own rules, as that of a global memory always does.
    pub for_user: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum PromotionError {
    #[error("{memory} has been promoted already; edit {path}")]
    Promoted { memory: String, path: String },
    #[error(transparent)]
    Memory(#[from] MemoryError),
    #[error(transparent)]
    Authoring(#[from] AuthoringError),
}

impl MemoryRouter<'_> {
    pub fn promote(&self, promotion: Promotion, author: &RuleAuthor<'_>) -> Result<Arc<Rule>, PromotionError> {
        let (memory, _) = self.show(&promotion.memory)?;
        let rules = author.loader.reload(Reach::Everything);
        if let Some(rule) = memory.promoted_to.as_deref().and_then(|uri| rules.by_uri(uri)) {
            return Err(PromotionError::Promoted { memory: memory.id, path: rule.origin.path.clone() });
        }
        let id = promotion.rule.unwrap_or_else(|| free_id(&memory, &rules));
        let source = if promotion.for_user || memory.scope.is_global() { Source::User } else { Source::Project };
        let rule = author.add(source, &id, &markdown(&memory, &promotion.apply_to))?;
        self.update(
            &memory.id,
            MemoryChange { promoted_to: Some(rule.origin.uri.clone()), ..MemoryChange::default() },
        )?;
        Ok(rule)
    }
}

/// From its first words, unless a rule has that id.
fn free_id(memory: &Memory, rules: &RuleSet) -> String {
    let words = memory.text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let id: String = text::fold(&words.take(6).collect::<Vec<_>>().join("-")).chars().take(40).collect();
    let is_free = id.len() > 8 && rules.all().all(|rule| rule.id().as_str() != id);
    if is_free { id } else { format!("{id}-{}", memory.id).trim_start_matches('-').into() }
}

/// JSON is YAML, so no text of the memory's can become a key.
fn markdown(Memory { id, text, .. }: &Memory, apply_to: &[String]) -> String {
    let description = text::clip(text.lines().next().unwrap_or_default(), 100).replace(text::is_hidden, " ");
    let scope = if apply_to.is_empty() { String::new() } else { format!("applyTo: {}\n", json!(apply_to)) };
    format!("---\ndescription: {}\n{scope}memory: {}\n---\n{text}\n", json!(description), json!(id))
}

//! Reading: by words, by filters, or one memory with all that belongs to it.

use super::{
    Filter, Kind, Ledger, Memory, MemoryError, Mention, Notebook, Order, Result, ScopeId, Status, Tally, fetch, rank,
};
use crate::text;

const MAX_LIMIT: usize = 1000;
const MAX_QUERY_CHARS: usize = 20_000;

#[derive(Debug, Clone, Default)]
pub struct Question {
    /// Without any, the newest come first.
    pub words: Option<String>,
    pub kinds: Vec<Kind>,
    /// By default the current project and `global`. `all` is every scope.
    pub scopes: Vec<String>,
    /// By default all but `superseded`.
    pub statuses: Vec<Status>,
    pub limit: usize,
}

#[derive(Debug, Clone)]
pub struct Found {
    pub memory: Memory,
    /// Only a search by words has one.
    pub score: Option<f32>,
}

impl Notebook<'_> {
    pub fn recall(&self, question: &Question) -> Result<Vec<Found>> {
        let Question { words, kinds, scopes, statuses, limit } = question;
        if *limit == 0 {
            return Err(MemoryError::Invalid("limit must be at least 1".into()));
        }
        let limit = MAX_LIMIT.min(*limit);
        let statuses = if statuses.is_empty() {
            Status::all().filter(|it| *it != Status::Superseded).collect()
        } else {
            statuses.clone()
        };
        self.reading(|ledger| {
            let filter = Filter { scopes: self.reach(ledger, scopes)?, kinds: kinds.clone(), statuses };
            Ok(match words.as_deref().map(str::trim).filter(|words| !words.is_empty()) {
                Some(words) => {
                    let ranked = rank::search(ledger, &text::clip(words, MAX_QUERY_CHARS), &filter, limit)?;
                    ranked.into_iter().map(|(score, memory)| Found { memory, score: Some(score) }).collect()
                }
                None => ledger
                    .list(&filter, Order::Newest, limit)?
                    .into_iter()
                    .map(|memory| Found { memory, score: None })
                    .collect(),
            })
        })
    }

    /// A memory of any scope, and those that it links to or that link to it.
    pub fn show(&self, id: &str) -> Result<(Memory, Vec<Mention>)> {
        self.reading(|ledger| {
            let memory = fetch(ledger, id)?;
            let mut related = ledger.linking_to(&memory.id)?;
            for id in memory.links() {
                let other = ledger.get(id)?;
                related.extend(other.filter(|other| !related.contains(other)));
            }
            let mentions = related.into_iter().map(|other| Mention::linked(&memory, other)).collect();
            Ok((memory, mentions))
        })
    }

    /// How many memories there are, in every scope.
    pub fn tallies(&self) -> Result<Vec<Tally>> {
        self.reading(|ledger| Ok(ledger.tallies(&Filter::default())?))
    }

    /// Whether the current project has any memory.
    pub(super) fn is_in_use(&self) -> Result<bool> {
        self.reading(|ledger| {
            let Some(own) = self.own_scope(ledger)? else { return Ok(false) };
            Ok(!ledger.tallies(&Filter { scopes: vec![own.id], ..Filter::default() })?.is_empty())
        })
    }

    /// Empty for every scope, which is also the default of a caller that is in no project.
    fn reach(&self, ledger: &mut dyn Ledger, written: &[String]) -> Result<Vec<ScopeId>> {
        if written.iter().any(|it| ["all", "*"].contains(&text::fold(it).as_str())) {
            return Ok(Vec::new());
        }
        if written.is_empty() {
            return Ok(self.own_scope(ledger)?.map(|own| vec![own.id, ScopeId::global()]).unwrap_or_default());
        }
        written.iter().map(|scope| Ok(self.resolve(ledger, Some(scope))?.scope.id)).collect()
    }
}

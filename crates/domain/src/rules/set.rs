//! An immutable snapshot of everything that was loaded, with overrides resolved.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use percent_encoding::percent_decode_str;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::file_index::FileIndex;
use super::search::WordIndex;
use super::{Activation, Loaded, Metadata, Origin, Prompt, Rule, RuleId, Source, Trust, TrustRequest, Verify};
use crate::base::diagnostic::{Code, Diagnostic, Severity};
use crate::base::path::ProjectPath;
use crate::base::text;
use crate::guard::ScopedGuard;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LookupError {
    #[error("no rule has the id or URI \"{name}\"; {}", match .closest {
        Some(id) => format!("did you mean \"{id}\"?"),
        None => "`agentrules list --guards`, or query_rules, shows the ids".into(),
    })]
    Unknown { name: String, closest: Option<String> },
    #[error("several rules have the id \"{name}\"; give its file's path, or one of these URIs: {}", text::some_of(.uris, 10))]
    Ambiguous { name: String, uris: Vec<String> },
}

/// Which of the loaded rules are in force.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// Ids and URIs.
    pub disabled: Vec<String>,
    pub trust: Trust,
}

#[derive(Debug)]
pub(super) struct Slot {
    pub(super) rule: Arc<Rule>,
    /// The folders in which a nearer rule replaces this one.
    replaced_in: Vec<String>,
    /// Replaced wherever it would apply.
    replaced: bool,
    only_guards: bool,
}

impl Slot {
    pub(super) fn is_listed(&self, guards: bool) -> bool {
        !self.replaced && (guards || !self.only_guards)
    }

    pub(super) fn applies_to(&self, file: &ProjectPath) -> bool {
        self.rule.applies_to(file) && !self.replaced_in.iter().any(|folder| file.under(folder).is_some())
    }
}

/// Positions in the set, by tag or category in its folded form.
pub(super) type Labels = FxHashMap<String, Vec<usize>>;

#[derive(Debug, Default)]
pub struct RuleSet {
    /// By priority, then nearest first.
    pub(super) slots: Vec<Slot>,
    by_id: FxHashMap<RuleId, Vec<usize>>,
    by_uri: OnceLock<FxHashMap<String, usize>>,
    by_tag: OnceLock<Labels>,
    by_category: OnceLock<Labels>,
    words: OnceLock<WordIndex>,
    files: OnceLock<FileIndex>,
    /// The entries of `rules.disable` that name no rule.
    disabled_in_vain: Vec<String>,
    /// The positions of the rules that have guards.
    guarded: Vec<usize>,
    requests: Vec<TrustRequest>,
    prompts: Vec<Arc<Prompt>>,
    diagnostics: Vec<Diagnostic>,
    folders: Vec<String>,
}

impl RuleSet {
    pub fn new(loaded: Loaded, selection: &Selection) -> Self {
        let disabled = &selection.disabled;
        let Loaded { mut rules, prompts, mut diagnostics, folders } = loaded;
        let names = |name: &String, origin: &Origin| name == origin.id.as_str() || *name == origin.uri;
        let disabled_in_vain =
            disabled.iter().filter(|name| !rules.iter().any(|rule| names(name, &rule.origin))).cloned().collect();
        let is_enabled = |origin: &Origin| !disabled.iter().any(|name| names(name, origin));
        rules.retain(|rule| {
            is_enabled(&rule.origin) && (!rule.is_imported() || rule.metadata.imported_by.iter().any(is_enabled))
        });
        rules.sort_unstable_by(|left, right| order(left).cmp(&order(right)));
        let mut requests = Vec::new();
        for rule in rules.iter_mut().filter(|rule| rule.origin.source == Source::Project) {
            requests.extend(withhold_untrusted(rule, &selection.trust, &mut diagnostics));
        }
        for rule in rules.iter_mut().filter(|rule| !rule.metadata.verify.is_empty()) {
            requests.extend(mark_trusted(Arc::make_mut(rule), &selection.trust));
        }
        diagnostics.sort();
        drop_teams_copies(&mut rules);

        let mut by_id: FxHashMap<RuleId, Vec<usize>> = FxHashMap::default();
        for (position, rule) in rules.iter().enumerate() {
            by_id.entry(rule.id().clone()).or_default().push(position);
        }
        let slot = |rule: &Arc<Rule>| {
            let namesakes = by_id.get(rule.id()).into_iter().flatten().filter_map(|position| rules.get(*position));
            let replaced_in: Vec<_> =
                namesakes.filter(|near| near.replaces(rule)).map(|near| near.origin.folder.clone()).collect();
            Slot {
                replaced: rule.activation != Activation::Guard && replaced_in.contains(&rule.origin.folder),
                only_guards: rule.origin.source == Source::Preset && rule.activation == Activation::Guard,
                replaced_in,
                rule: Arc::clone(rule),
            }
        };
        let slots = rules.iter().map(slot).collect();
        let guarded =
            (0..).zip(&rules).filter(|(_, rule)| rule.metadata.has_guard).map(|(position, _)| position).collect();
        Self {
            slots,
            by_id,
            guarded,
            requests,
            prompts: Prompt::with_unique_names(prompts),
            diagnostics,
            folders,
            disabled_in_vain,
            ..Self::default()
        }
    }

    /// Every rule, replaced ones included.
    pub fn all(&self) -> impl Iterator<Item = &Arc<Rule>> {
        self.slots.iter().map(|slot| &slot.rule)
    }

    /// The rules that listings and counts show.
    pub fn listed(&self) -> impl Iterator<Item = &Arc<Rule>> {
        self.slots.iter().filter(|slot| slot.is_listed(false)).map(|slot| &slot.rule)
    }

    /// Whether a nearer rule's guidance has taken this one's place everywhere.
    pub fn is_replaced(&self, rule: &Rule) -> bool {
        self.position_of_uri(&rule.origin.uri)
            .and_then(|position| self.slots.get(position))
            .is_some_and(|slot| slot.replaced)
    }

    /// Guards add up, so those of replaced rules are among them.
    pub fn guarded(&self) -> impl Iterator<Item = &Arc<Rule>> {
        self.guarded.iter().filter_map(|position| self.at(*position))
    }

    pub fn guards(&self) -> impl Iterator<Item = ScopedGuard<'_>> {
        self.guarded().flat_map(|rule| rule.guards())
    }

    pub fn verifications(&self) -> impl Iterator<Item = (&Rule, &Verify)> {
        self.guarded().flat_map(|rule| rule.metadata.verify.iter().map(move |verify| (&**rule, verify)))
    }

    /// The project's guards that ask the judge, and every `verify`, whether trusted or not.
    pub fn requests(&self) -> &[TrustRequest] {
        &self.requests
    }

    pub fn prompts(&self) -> &[Arc<Prompt>] {
        &self.prompts
    }

    pub fn prompt(&self, name: &str) -> Option<&Arc<Prompt>> {
        self.prompts.iter().find(|prompt| prompt.name == name)
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The diagnostics that a user should hear of without asking.
    pub fn problems(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity > Severity::Info)
    }

    pub fn folders(&self) -> &[String] {
        &self.folders
    }

    /// Clients differ in which characters they percent-encode, so any spelling of the URI will do.
    pub fn by_uri(&self, uri: &str) -> Option<&Arc<Rule>> {
        self.at(self.position_of_uri(uri)?)
    }

    pub fn find(&self, id_or_uri: &str) -> Result<&Arc<Rule>, LookupError> {
        self.at(self.position(id_or_uri)?).ok_or_else(|| self.unknown(id_or_uri))
    }

    /// What `find` knows it by: its id, or where that would not do, its URI.
    pub fn name<'a>(&self, rule: &'a Rule) -> &'a str {
        let mut others = self.namesakes(rule.id()).filter(|other| other.origin.uri != rule.origin.uri);
        if others.all(|other| self.is_replaced(other)) { rule.id().as_str() } else { &rule.origin.uri }
    }

    /// The same for a rule in a log, which may be gone.
    pub fn logged_name<'a>(&'a self, id: &'a str, path: &str) -> &'a str {
        let mut namesakes = self.namesakes(&RuleId::new(id));
        namesakes.find(|rule| rule.origin.path == path).map_or(id, |rule| self.name(rule))
    }

    /// Each tag with its number of rules, most used first.
    pub fn tags(&self) -> Vec<(String, usize)> {
        self.count(self.tag_index(), |rule| &rule.metadata.tags)
    }

    pub fn categories(&self) -> Vec<(String, usize)> {
        self.count(self.category_index(), |rule| rule.metadata.category.as_slice())
    }

    /// Every rule with this id, replaced ones included.
    pub fn namesakes<'a>(&'a self, id: &RuleId) -> impl Iterator<Item = &'a Arc<Rule>> + use<'a> {
        self.by_id.get(id).into_iter().flatten().filter_map(|position| self.at(*position))
    }

    pub(super) fn position(&self, name: &str) -> Result<usize, LookupError> {
        let Some(positions) = self.by_id.get(&RuleId::new(name)) else {
            let by_path = || self.all().position(|rule| rule.origin.path == name && !rule.origin.uri.contains('#'));
            return self.position_of_uri(name).or_else(by_path).ok_or_else(|| self.unknown(name));
        };
        let in_force = |position: &usize| self.slots.get(*position).is_some_and(|slot| !slot.replaced);
        match positions.iter().copied().filter(in_force).collect::<Vec<_>>().as_slice() {
            [only] => Ok(*only),
            several => {
                let uris = several.iter().filter_map(|position| self.at(*position)).map(|rule| rule.origin.uri.clone());
                Err(LookupError::Ambiguous { name: name.to_owned(), uris: uris.collect() })
            }
        }
    }

    pub(super) fn tag_index(&self) -> &Labels {
        self.by_tag.get_or_init(|| self.index(|rule| &rule.metadata.tags))
    }

    pub(super) fn category_index(&self) -> &Labels {
        self.by_category.get_or_init(|| self.index(|rule| rule.metadata.category.as_slice()))
    }

    pub(super) fn disabled_in_vain(&self) -> &[String] {
        &self.disabled_in_vain
    }

    pub(super) fn file_index(&self) -> &FileIndex {
        self.files.get_or_init(|| FileIndex::new(self.all()))
    }

    /// Does now what the first search by words would have to do.
    pub fn prepare_search(&self) {
        self.word_index();
    }

    pub(super) fn word_index(&self) -> &WordIndex {
        self.words.get_or_init(|| WordIndex::new(self.all()))
    }

    fn at(&self, position: usize) -> Option<&Arc<Rule>> {
        self.slots.get(position).map(|slot| &slot.rule)
    }

    fn position_of_uri(&self, uri: &str) -> Option<usize> {
        let decoded = |uri: &str| text::composed(&percent_decode_str(uri).decode_utf8_lossy()).into_owned();
        let index = self.by_uri.get_or_init(|| self.all().map(|rule| decoded(&rule.origin.uri)).zip(0..).collect());
        index.get(&decoded(uri)).copied()
    }

    pub(super) fn unknown(&self, name: &str) -> LookupError {
        let ids = || self.all().map(|rule| rule.id().as_str());
        let same_file = |id: &&str| id.rsplit('/').next() == Some(name);
        let by_path = || self.all().find(|rule| rule.origin.path == name).map(|rule| rule.id().as_str());
        let closest = ids().find(same_file).or_else(by_path).or_else(|| text::closest(name, ids()));
        LookupError::Unknown { name: text::clip(name, 200).into_owned(), closest: closest.map(str::to_owned) }
    }

    fn index(&self, labels: fn(&Rule) -> &[String]) -> Labels {
        let mut index = Labels::default();
        for (position, slot) in self.slots.iter().enumerate() {
            for label in labels(&slot.rule) {
                let positions = index.entry(text::fold(label)).or_default();
                if positions.last() != Some(&position) {
                    positions.push(position);
                }
            }
        }
        index
    }

    fn count(&self, index: &Labels, labels: fn(&Rule) -> &[String]) -> Vec<(String, usize)> {
        let mut counts = BTreeMap::new();
        for (folded, positions) in index {
            let mut slots = positions.iter().filter_map(|at| self.slots.get(*at)).filter(|slot| slot.is_listed(false));
            let spelling = slots.next().and_then(|slot| labels(&slot.rule).iter().find(|l| text::fold(l) == *folded));
            if let Some(spelling) = spelling {
                counts.insert(folded, (spelling.clone(), 1 + slots.count()));
            }
        }
        let mut counts: Vec<_> = counts.into_values().collect();
        counts.sort_by_key(|(_, count)| Reverse(*count));
        counts
    }
}

/// A member's clone often holds the very files that the team serves, and a guard is to fire once.
fn drop_teams_copies(rules: &mut Vec<Arc<Rule>>) {
    let guards = |rule: &Rule| {
        let Metadata { guards, guards_as_written, apply_to, verify, .. } = &rule.metadata;
        let commands: Vec<_> = verify.iter().map(|it| &it.run).collect();
        FxBuildHasher.hash_one((
            rule.id(),
            &rule.origin.folder,
            guards.len(),
            guards_as_written,
            apply_to.written(),
            commands,
        ))
    };
    let is_teams = |rule: &Rule| rule.origin.source == Source::Team && rule.metadata.has_guard;
    if rules.iter().any(|rule| is_teams(rule)) {
        let own: FxHashSet<_> =
            rules.iter().filter(|rule| rule.origin.source > Source::Team).map(|rule| guards(rule)).collect();
        rules.retain(|rule| !(is_teams(rule) && own.contains(&guards(rule))));
    }
}

/// Takes the judge guards that are not trusted out of a project's rule. Gives what all of its judge guards ask for.
fn withhold_untrusted(rule: &mut Arc<Rule>, trust: &Trust, diagnostics: &mut Vec<Diagnostic>) -> Vec<TrustRequest> {
    if rule.metadata.guards.iter().all(|guard| guard.needs_trust.is_none()) {
        return Vec::new();
    }
    let Rule { origin, metadata, .. } = Arc::make_mut(rule);
    let mut requests = Vec::new();
    metadata.guards.retain(|guard| {
        let Some(when) = &guard.needs_trust else { return true };
        let request = TrustRequest {
            path: origin.path.clone(),
            line: guard.line,
            what: format!("send actions to your judge when {when}"),
        };
        let is_trusted = trust.covers(&request);
        if !is_trusted {
            let message = "this guard asks the judge, and is ignored until you run `agentrules trust`";
            diagnostics.push(Diagnostic::new(
                Severity::Warning,
                Code::UntrustedSetting,
                &origin.path,
                guard.line,
                message,
            ));
        }
        requests.push(request);
        is_trusted
    });
    requests
}

/// Whoever wrote the rule, its command runs this project's code.
fn mark_trusted(Rule { origin, metadata, .. }: &mut Rule, trust: &Trust) -> Vec<TrustRequest> {
    let request = |verify: &mut Verify| {
        let what =
            format!("run this, and with it the project's own code, outside the client's sandbox: {}", verify.run);
        let request = TrustRequest { path: origin.path.clone(), line: verify.line, what };
        verify.is_trusted = trust.covers(&request);
        request
    };
    metadata.verify.iter_mut().map(request).collect()
}

fn order(rule: &Rule) -> (i64, Reverse<(Source, usize)>, &str) {
    let depth = rule.origin.folder.split_terminator('/').count();
    (rule.priority(), Reverse((rule.origin.source, depth)), &rule.origin.uri)
}

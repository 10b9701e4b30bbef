//! Rules without files.

use std::ops::Range;
use std::sync::Arc;

use crate::action::OverLimit;
use crate::base::diagnostic::Report;
use crate::base::document::Value;
use crate::base::glob::Globs;
use crate::base::path::ProjectPath;
use crate::base::store::StoreError;
use crate::guard::{CodeMatcher, CodeRule, compile};
use crate::rules::{
    Activation, Loaded, Metadata, Origin, ProjectFiles, Reach, Rule, RuleId, RuleLoader, RuleSource, Selection, Source,
};

fn origin(source: Source, folder: &str, id: &str, path: String) -> Origin {
    Origin { id: RuleId::new(id), uri: source.uri(&path), path, source, folder: folder.into(), is_from_pack: false }
}

pub(crate) fn rule(source: Source, folder: &str, id: &str, globs: &[&str], body: &str) -> Rule {
    let origin = origin(source, folder, id, format!("{folder}/{id}.md"));
    let apply_to = Globs::parse(globs.iter().map(|glob| (*glob).to_owned()).collect()).0;
    Rule::new(origin, Metadata { apply_to, ..Metadata::default() }, Activation::Always, body.into(), 1)
}

/// A project's rule. Its `name` is an id, or for a nested rule, `folder/id`.
pub(crate) fn rule_with(name: &str, frontmatter: serde_json::Value, body: &str) -> Rule {
    let (folder, id) = name.rsplit_once('/').unwrap_or(("", name));
    let path = format!("{folder}/.agentrules/{id}.md").trim_start_matches('/').to_owned();
    let keys = Value::from_json(&frontmatter);
    let list = |key| keys.get(key).and_then(Value::comma_list).unwrap_or_default();
    let guard = keys.entries().unwrap().iter().find(|entry| entry.is("guard"));
    let mut report = Report::new(&path);
    let metadata = Metadata {
        description: keys.get("description").and_then(Value::text),
        category: keys.get("category").and_then(Value::text),
        tags: list("tags"),
        controls: list("controls"),
        apply_to: Globs::parse(list("applyTo")).0,
        always_apply: keys.get("alwaysApply").and_then(Value::flag),
        priority: keys.get("priority").and_then(Value::integer),
        guards: guard.map(|entry| compile(entry, &NoLanguages, &mut report)).unwrap_or_default(),
        has_guard: guard.is_some(),
        ..Metadata::default()
    };
    assert_eq!(report.finish(), []);
    Rule::new(origin(Source::Project, folder, id, path), metadata, Activation::Always, body.into(), 1)
}

/// A loader that has loaded these.
pub(crate) fn loader(rules: impl IntoIterator<Item = Rule>) -> RuleLoader {
    let loaded = Loaded { rules: rules.into_iter().map(Arc::new).collect(), ..Loaded::default() };
    let loader = RuleLoader::new(Box::new(InMemoryRules(Some(loaded))), Selection::default());
    loader.reload(Reach::Everything);
    loader
}

struct InMemoryRules(Option<Loaded>);

impl RuleSource for InMemoryRules {
    fn load(&mut self, _: Reach<'_>) -> Option<Loaded> {
        self.0.take()
    }
}

pub(crate) struct InMemoryFiles(pub(crate) &'static [&'static str]);

impl ProjectFiles for InMemoryFiles {
    fn list(&self) -> Result<Vec<ProjectPath>, StoreError> {
        Ok(self.0.iter().copied().filter_map(ProjectPath::new).collect())
    }

    fn exists(&self, path: &str) -> Result<bool, StoreError> {
        Ok(ProjectPath::new(path).is_some_and(|path| self.0.contains(&path.as_str())))
    }

    fn read(&self, _: &str) -> Result<String, StoreError> {
        Ok(String::new())
    }
}

/// Stands in for ast-grep, which is tested end to end.
pub(super) struct NoLanguages;

impl CodeMatcher for NoLanguages {
    fn validate(&self, _: &CodeRule) -> Result<(), String> {
        Ok(())
    }

    fn reads(&self, _: &str) -> bool {
        false
    }

    fn find(&self, _: &CodeRule, _: &str, _: &str, _: std::time::Duration) -> Result<Vec<Range<usize>>, OverLimit> {
        Ok(Vec::new())
    }
}

//! Every setting: its name, what it takes, its default, and whether a stranger's project may set it.

use agentrules_domain::document::Value;
use agentrules_domain::text::{self, same_name};
use config::ValueKind;

#[derive(Debug)]
pub(super) struct Key {
    pub(super) name: &'static str,
    pub(super) kind: Kind,
    pub(super) default: &'static str,
    pub(super) untrusted: Untrusted,
}

/// Each choice is a list of spellings, of which the first is ours.
type Choices = &'static [&'static [&'static str]];

#[derive(Debug, Clone, Copy)]
pub(super) enum Kind {
    Flag,
    Count,
    Ratio,
    Text,
    Texts,
    /// Separated like `PATH` in a variable.
    Paths,
    OneOf(Choices),
    SomeOf(Choices),
    /// An environment variable's name.
    Variable,
    /// A choice for each of any names. In a variable: `name=choice,name=choice`.
    Each(Choices),
}

/// What a project's config may do with a key before a person trusts it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Untrusted {
    /// Not even after that.
    Never,
    Nothing,
    Add,
    Set,
}

const LEVELS: Choices = &[
    &["trace", "verbose"],
    &["debug"],
    &["info", "information"],
    &["warn", "warning"],
    &["error", "critical", "fatal"],
    &["off", "none"],
];

const PRESETS: Choices = &[
    &["safety"],
    &["engineering"],
    &["coding"],
    &["security"],
    &["testing"],
    &["writing"],
    &["observability"],
    &["workflow"],
];
const OUTCOMES: Choices = &[&["pass", "off", "allow"], &["warn"], &["ask"], &["deny"], &["halt"]];
const UNATTENDED: Choices = &[&["auto"], &["true", "always", "yes", "on", "1"], &["false", "never", "no", "off", "0"]];

const fn key(name: &'static str, kind: Kind, default: &'static str, untrusted: Untrusted) -> Key {
    Key { name, kind, default, untrusted }
}

pub(super) const DIRECTORIES: &str = "rules.directories";

pub(super) const KEYS: &[Key] = &[
    key(DIRECTORIES, Kind::Paths, "", Untrusted::Add),
    key("rules.discover", Kind::Flag, "true", Untrusted::Nothing),
    key("rules.max_file_bytes", Kind::Count, "1048576", Untrusted::Nothing),
    key("rules.watch", Kind::Flag, "true", Untrusted::Nothing),
    key("rules.disable", Kind::Texts, "", Untrusted::Nothing),
    key("presets", Kind::SomeOf(PRESETS), "safety", Untrusted::Add),
    key(
        "language",
        Kind::OneOf(&[&["en", "english"], &["zh", "zh-CN", "zh-Hans", "chinese"]]),
        "en",
        Untrusted::Nothing,
    ),
    key("guard.mode", Kind::OneOf(&[&["enforce"], &["observe"]]), "enforce", Untrusted::Nothing),
    key("guard.unattended", Kind::OneOf(UNATTENDED), "auto", Untrusted::Nothing),
    key("guard.outcomes", Kind::Each(OUTCOMES), "", Untrusted::Nothing),
    key("guard.free_memory_command", Kind::Text, "", Untrusted::Nothing),
    key("judge.url", Kind::Text, "", Untrusted::Never),
    key("judge.model", Kind::Text, "", Untrusted::Never),
    key("judge.key_variable", Kind::Variable, "AGENTRULES_JUDGE_KEY", Untrusted::Never),
    key("log.max_days", Kind::Count, "30", Untrusted::Never),
    key("log.max_bytes", Kind::Count, "67108864", Untrusted::Never),
    key("checks.max_files_ratio", Kind::Ratio, "1.5", Untrusted::Nothing),
    key("checks.max_lines_ratio", Kind::Ratio, "2", Untrusted::Nothing),
    key("checks.max_notes_chars", Kind::Count, "2000", Untrusted::Nothing),
    key("memory.boot", Kind::Flag, "true", Untrusted::Nothing),
    key("memory.boot_chars", Kind::Count, "3500", Untrusted::Nothing),
    key("memory.remind", Kind::Flag, "true", Untrusted::Nothing),
    key("memory.remind_turns", Kind::Count, "5", Untrusted::Nothing),
    key("memory.remind_pause_minutes", Kind::Count, "60", Untrusted::Nothing),
    key("http.hosts", Kind::Texts, "", Untrusted::Never),
    key("http.max_body_bytes", Kind::Count, "4194304", Untrusted::Never),
    key("http.timeout_seconds", Kind::Count, "30", Untrusted::Never),
    key("http.max_requests_per_second", Kind::Count, "20000", Untrusted::Never),
    key("storage.url", Kind::Text, "", Untrusted::Never),
    key("team.sync_seconds", Kind::Count, "15", Untrusted::Never),
    key("logging.level", Kind::OneOf(LEVELS), "info", Untrusted::Set),
    key("server.name", Kind::Text, "agentrules", Untrusted::Set),
    key("server.version", Kind::Text, env!("CARGO_PKG_VERSION"), Untrusted::Nothing),
    key(
        "server.toolsets",
        Kind::SomeOf(&[&["rules"], &["guard"], &["checks"], &["memory"]]),
        "rules, guard, checks, memory",
        Untrusted::Nothing,
    ),
];

impl Key {
    pub(super) fn named(name: &str) -> Option<&'static Self> {
        KEYS.iter().find(|key| same_name(key.name, name))
    }

    pub(super) fn closest(name: &str) -> Option<&'static str> {
        fn last(name: &str) -> &str {
            name.rsplit('.').next().unwrap_or(name)
        }
        let names = || KEYS.iter().map(|key| key.name);
        let sections = || names().filter_map(|name| Some(name.split_once('.')?.0));
        // Else the right word in the wrong section.
        text::closest(name, names().chain(sections()))
            .or_else(|| names().find(|known| same_name(last(known), last(name))))
    }

    pub(super) fn is_section(name: &str) -> bool {
        KEYS.iter().filter_map(|key| key.name.split_once('.')).any(|(section, _)| same_name(section, name))
    }

    /// The value in its one spelling, or what the key takes. The error never repeats the value, which may be a secret
    /// that was pasted in the wrong place.
    pub(super) fn read(&self, value: &Value) -> Result<ValueKind, String> {
        let list = || value.comma_list().ok_or("must be a list of texts");
        Ok(match self.kind {
            Kind::Flag => value.flag().ok_or("must be true or false")?.into(),
            Kind::Count => value.integer().filter(|count| *count > 0).ok_or("must be a whole number above 0")?.into(),
            Kind::Ratio => {
                let ratio = value.text().and_then(|text| text.trim().replace(',', ".").parse::<f64>().ok());
                ratio.filter(|ratio| (1.0..1e6).contains(ratio)).ok_or("must be a number, at least 1")?.into()
            }
            Kind::Text => value.text().ok_or("must be a text")?.trim().into(),
            Kind::Paths if matches!(value, Value::List(_)) => value
                .items()
                .iter()
                .map(Value::text)
                .collect::<Option<Vec<_>>>()
                .ok_or("must be a list of paths")?
                .into(),
            Kind::Texts | Kind::Paths => list()?.into(),
            Kind::Variable => {
                let is_name = |name: &String| name.chars().all(|letter| matches!(letter, 'A'..='Z' | '0'..='9' | '_'));
                value
                    .text()
                    .filter(is_name)
                    .ok_or("must be the name of an environment variable, in capitals, and not the key itself")?
                    .into()
            }
            Kind::Each(choices) => {
                let pairs = match value.entries() {
                    Some(entries) => entries
                        .iter()
                        .map(|entry| Some((entry.key.clone(), entry.value.text()?)))
                        .collect::<Option<Vec<_>>>(),
                    None => list()?
                        .iter()
                        .map(|pair| pair.rsplit_once('=').map(|(name, it)| (name.trim().into(), it.into())))
                        .collect(),
                };
                let chosen = pairs
                    .ok_or("must map rule ids to outcomes")?
                    .into_iter()
                    .map(|(name, it)| Ok((name, choose(&it, choices)?)));
                chosen.collect::<Result<config::Map<_, _>, String>>()?.into()
            }
            Kind::OneOf(choices) => choose(&value.text().unwrap_or_default(), choices)?.into(),
            Kind::SomeOf(choices) => {
                list()?.iter().map(|it| choose(it, choices)).collect::<Result<Vec<_>, _>>()?.into()
            }
        })
    }
}

fn choose(written: &str, choices: Choices) -> Result<&'static str, String> {
    let ours = |spellings: &&[&'static str]| spellings.first().copied();
    let chosen = choices.iter().find(|spellings| spellings.iter().any(|it| same_name(it, written)));
    chosen.and_then(ours).ok_or_else(|| {
        let names: Vec<_> = choices.iter().filter_map(ours).collect();
        let guess = text::closest(written, choices.iter().flat_map(|it| *it).copied());
        format!("takes {}{}", names.join(", "), guess.map(|it| format!("; did you mean \"{it}\"?")).unwrap_or_default())
    })
}

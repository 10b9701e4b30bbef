//! One source of settings, checked key by key, so that an error can name its file, line and remedy.

use std::path::{Path, PathBuf};

use agentrules_domain::base::diagnostic::{Code, Diagnostic, Severity};
use agentrules_domain::base::document::{Entry, Value};
use agentrules_domain::base::text;
use agentrules_infra::fs::files::{self, Decoded, ReadError};
use agentrules_infra::fs::{Project, canonical, slashed};
use agentrules_infra::rules::yaml::{self, YamlError};
use config::{Source, ValueKind};

use super::keys::{DIRECTORIES, KEYS, MIN_VERSION, SettingKey, SettingKind};

const MAX_BYTES: u64 = 256 * 1024;
const ROOT_KEY: &str = "agentrules";

#[derive(Debug, Clone, Default)]
pub(super) struct Layer {
    pub(super) file: Option<PathBuf>,
    pub(super) diagnostics: Vec<Diagnostic>,
    /// What diagnostics call this layer.
    pub(super) name: String,
    pub(super) values: Vec<Setting>,
}

#[derive(Debug, Clone)]
pub(super) struct Setting {
    pub(super) key: &'static SettingKey,
    pub(super) line: u32,
    pub(super) value: ValueKind,
}

impl Layer {
    pub(super) fn defaults(project: &Project) -> Self {
        let mut layer = Self::default();
        for key in KEYS {
            let home_rules = || Value::List(vec![Value::Text(slashed(&project.home.join("rules")))]);
            layer.set(key, 1, &if key.name == DIRECTORIES { home_rules() } else { Value::Text(key.default.into()) });
        }
        layer
    }

    pub(super) fn in_folder(folder: &Path, project: &Project) -> Option<Self> {
        let is_own = project.is_home(folder);
        ["config.yaml", "config.yml"].into_iter().find_map(|name| {
            let file = folder.join(name);
            let text =
                if is_own { files::read(&file, MAX_BYTES) } else { files::read_in(&project.root, &file, MAX_BYTES) };
            let text = text.and_then(Decoded::exact);
            (!text.as_ref().is_err_and(ReadError::is_missing)).then(|| Self::of_file(&file, text, project))
        })
    }

    pub(super) fn given(file: &Path, project: &Project) -> Self {
        Self::of_file(file, files::read_text(file, MAX_BYTES), project)
    }

    pub(super) fn environment() -> Self {
        let mut layer = Self { name: "environment".into(), ..Self::default() };
        let variables = config::Environment::with_prefix(ROOT_KEY).collect().unwrap_or_else(|_| {
            layer.note(
                Severity::Error,
                Code::InvalidValue,
                1,
                "an AGENTRULES_ variable is not UTF-8; set it again".into(),
            );
            config::Map::new()
        });
        let variable = |name: &str| format!("AGENTRULES_{}", name.replace('.', "_").to_uppercase());
        for (name, value) in variables {
            let text = value.to_string();
            layer.name = variable(&name);
            match SettingKey::named(&name) {
                Some(key @ SettingKey { kind: SettingKind::Paths, .. }) => {
                    let paths = std::env::split_paths(&text).filter(|path| !path.as_os_str().is_empty());
                    layer.set(key, 1, &Value::List(paths.map(|path| Value::Text(slashed(&path))).collect()));
                }
                // An empty variable empties a list, and leaves any other setting as it was.
                Some(SettingKey {
                    kind:
                        SettingKind::Flag
                        | SettingKind::Count
                        | SettingKind::Limit
                        | SettingKind::Ratio
                        | SettingKind::Text
                        | SettingKind::Version
                        | SettingKind::Variable
                        | SettingKind::OneOf(_),
                    ..
                }) if text.is_empty() => {}
                Some(key) => layer.set(key, 1, &Value::Text(text)),
                None => {
                    if let Some(known) = text::closest(&name, KEYS.iter().map(|key| key.name)) {
                        let message = format!("unknown variable; did you mean {}?", variable(known));
                        layer.note(Severity::Warning, Code::UnknownKey, 1, message);
                    }
                }
            }
        }
        layer.name = variable(MIN_VERSION);
        layer.hold_to_version("")
    }

    fn of_file(file: &Path, text: Result<String, ReadError>, project: &Project) -> Self {
        let mut layer = Self { file: Some(canonical(file)), name: project.display(file), ..Self::default() };
        let (code, line, message) = match text.as_ref().map(|text| yaml::parse(text, 1)) {
            Ok(Ok(Value::Null)) => return layer,
            Ok(Ok(Value::Map(entries))) => {
                layer.read(&entries, "");
                return layer.hold_to_version(text.as_deref().unwrap_or_default());
            }
            Ok(Ok(_)) => {
                (Code::InvalidValue, 1, format!("must hold keys, under \"{ROOT_KEY}:\"; see config.example.yaml"))
            }
            Ok(Err(error @ YamlError::Syntax { line, .. })) => {
                (Code::InvalidValue, line, format!("{error}; check its indentation and quotes"))
            }
            Ok(Err(error)) => (Code::TooLarge, 1, error.to_string()),
            Err(error) if error.is_missing() => {
                (Code::Unreadable, 1, "no such file; correct --config, or leave it out".into())
            }
            Err(error @ ReadError::Outside) => {
                layer.note(Severity::Warning, Code::UntrustedSetting, 1, format!("is ignored, since it {error}"));
                return layer;
            }
            Err(error) => (error.code(), 1, error.to_string()),
        };
        layer.note(Severity::Error, code, line, message);
        layer
    }

    fn read(&mut self, entries: &[Entry], section: &str) {
        for entry in entries {
            let name = format!("{section}{}", entry.key);
            let is_root = section.is_empty() && entry.is(ROOT_KEY);
            match (SettingKey::named(&name), &entry.value) {
                (Some(_), Value::Null) => {}
                (Some(key), value) => self.set(key, entry.line, value),
                (None, value) if is_root || SettingKey::is_section(&name) => match value {
                    Value::Map(inner) => self.read(inner, &if is_root { String::new() } else { format!("{name}.") }),
                    Value::Null => {}
                    _ => self.note(
                        Severity::Error,
                        Code::InvalidValue,
                        entry.line,
                        format!("{name} must hold keys; see config.example.yaml"),
                    ),
                },
                (None, _) => {
                    let known = text::closest(&name, [ROOT_KEY]).or_else(|| SettingKey::closest(&name));
                    let remedy =
                        known.map_or("see config.example.yaml".into(), |known| format!("did you mean \"{known}\"?"));
                    self.note(
                        Severity::Warning,
                        Code::UnknownKey,
                        entry.line,
                        format!("unknown key \"{}\"; {remedy}", text::clip(&name, 80)),
                    );
                }
            }
        }
    }

    fn set(&mut self, key: &'static SettingKey, line: u32, value: &Value) {
        match key.read(value) {
            Ok(value) => self.values.push(Setting { key, line, value }),
            Err(wanted) => {
                self.note(Severity::Error, Code::InvalidValue, line, format!("{} {wanted}", key.name));
                // These count only if the other choices turn out to be a later version's.
                self.values.extend(key.known_choices(value).map(|value| Setting { key, line, value }));
            }
        }
    }

    pub(super) fn note(&mut self, severity: Severity, code: Code, line: u32, message: String) {
        self.diagnostics.push(Diagnostic::new(severity, code, &self.name, line, message));
    }

    pub(super) fn is_broken(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }
}

impl Source for Layer {
    fn clone_into_box(&self) -> Box<dyn Source + Send + Sync> {
        Box::new(self.clone())
    }

    fn collect(&self) -> Result<config::Map<String, config::Value>, config::ConfigError> {
        let values = self.values.iter().filter(|_| !self.is_broken());
        Ok(values.map(|it| (it.key.name.to_owned(), config::Value::new(None, it.value.clone()))).collect())
    }
}

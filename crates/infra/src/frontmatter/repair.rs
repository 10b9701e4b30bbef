//! Reads frontmatter that is not valid YAML, one key at a time, so that one bad value does not cost the others.

use agentrules_domain::diagnostic::{Code, Report};
use agentrules_domain::document::{Entry, Value};
use agentrules_domain::text::{same_name, split_commas};

use crate::dialect::SCOPE_KEYS;
use crate::yaml::{self, YamlError};

/// Keys whose values have structure, which cannot be guessed from their text.
const STRUCTURED_KEYS: &[&str] = &["guard", "arguments"];

pub(super) fn entries(text: &str, first_line: u32, report: &mut Report) -> Option<Vec<Entry>> {
    match yaml::parse(text, first_line) {
        Ok(Value::Null) => return Some(Vec::new()),
        Ok(Value::Map(entries)) if entries.iter().all(is_as_meant) => return Some(entries),
        Err(error @ YamlError::TooLarge) => {
            report.error(Code::TooLarge, first_line, error.to_string());
            return None;
        }
        _ => {}
    }
    blocks(text, first_line, report)?.iter().map(|block| block.read(report)).collect()
}

pub(super) fn is_comment(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with('#')
}

pub(super) fn starts_entry(line: &str) -> bool {
    split_key(line).is_some() || line.starts_with('{')
}

pub(super) fn has_scope(text: &str) -> bool {
    text.lines().filter_map(split_key).any(|(key, _)| is_scope(key) || same_name(key, "guard"))
}

fn is_scope(key: &str) -> bool {
    SCOPE_KEYS.iter().any(|name| same_name(key, name))
}

/// `globs: {a,b}` and `description: [draft]` are valid YAML, but not the YAML that their authors meant.
fn is_as_meant(entry: &Entry) -> bool {
    if is_scope(&entry.key) {
        entry.value.comma_list().is_some()
    } else {
        !entry.is("description") || !matches!(entry.value, Value::List(_) | Value::Map(_))
    }
}

fn split_key(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let key = key.trim().trim_matches(['"', '\'']);
    let is_name = key.starts_with(char::is_alphabetic) && key.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    (is_name && !value.starts_with("//")).then(|| (key, value.trim()))
}

/// One key, and the lines up to the next.
struct Block<'a> {
    key: &'a str,
    line: u32,
    head: &'a str,
    rest: Vec<&'a str>,
}

fn blocks<'a>(text: &'a str, first_line: u32, report: &mut Report) -> Option<Vec<Block<'a>>> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let (mut blocks, mut margin) = (Vec::<Block<'_>>::new(), usize::MAX);
    for (line, content) in (first_line..).zip(text.lines()) {
        let outermost = indent(content) <= margin;
        // A key that follows a finished one-line value is a key, however it is indented.
        let follows_value =
            blocks.last().is_some_and(|it| !it.head.is_empty() && !it.head.starts_with(['|', '>', '{', '[']));
        let opens = |key: &str| outermost || (follows_value && (is_scope(key) || same_name(key, "alwaysApply")));
        if let Some((key, head)) = split_key(content).filter(|(key, _)| opens(key)) {
            margin = margin.min(indent(content));
            blocks.push(Block { key, line, head, rest: Vec::new() });
            continue;
        }
        let after_gap = blocks.last().is_none_or(|block| block.rest.last().is_some_and(|last| is_comment(last)));
        let continues_list = content.trim_start().starts_with('-') && !follows_value && !blocks.is_empty();
        let stray_scope = content.split([' ', '=']).next().is_some_and(is_scope);
        if outermost && !is_comment(content) && (stray_scope || (after_gap && !continues_list)) {
            let message = "this line of the frontmatter is not `key: value`; correct it, or close the frontmatter with --- above it";
            report.error(Code::BrokenFrontmatter, line, message);
            return None;
        }
        blocks.last_mut().into_iter().for_each(|block| block.rest.push(content));
    }
    Some(blocks)
}

impl Block<'_> {
    fn read(&self, report: &mut Report) -> Option<Entry> {
        let error = match self.as_yaml(str::to_owned) {
            Ok(Some(entry)) => return Some(entry),
            Ok(None) => None,
            Err(error) => Some(error),
        };
        let value = if STRUCTURED_KEYS.iter().any(|key| same_name(self.key, key)) {
            match self.as_yaml(quote_value) {
                Ok(Some(entry)) => entry.value,
                _ => {
                    let (line, cause) = match error {
                        Some(YamlError::Syntax { line, message }) => (line, message),
                        _ => (self.line, "it has the wrong shape".into()),
                    };
                    let message =
                        format!("\"{}\" is not valid YAML: {cause}; check its indentation and quotes", self.key);
                    report.error(Code::BrokenFrontmatter, line, message);
                    return None;
                }
            }
        } else if is_scope(self.key) || self.head.starts_with('[') && !same_name(self.key, "description") {
            Value::List(self.items().into_iter().map(Value::Text).collect())
        } else {
            let lines: Vec<_> = self.lines().map(str::trim).collect();
            Value::Text(unquote(&lines.join(" ")).replace("\\'", "'").replace("\\\"", "\""))
        };
        let message = format!("the value of \"{}\" is not valid YAML, and was read as written; quote it", self.key);
        report.info(Code::RepairedFrontmatter, self.line, message);
        Some(Entry { key: self.key.to_owned(), line: self.line, value })
    }

    fn lines(&self) -> impl Iterator<Item = &str> {
        self.rest
            .iter()
            .copied()
            .filter(|line| !is_comment(line))
            .rev()
            .chain([self.head])
            .rev()
            .filter(|it| !it.is_empty())
    }

    fn as_yaml(&self, mend: fn(&str) -> String) -> Result<Option<Entry>, YamlError> {
        let first = format!("{}: {}", self.key, self.head);
        let lines: Vec<_> = [first.as_str()].into_iter().chain(self.rest.iter().copied()).map(mend).collect();
        Ok(match yaml::parse(&lines.join("\n"), self.line)? {
            Value::Map(mut entries) if entries.len() == 1 => entries.pop().filter(is_as_meant),
            _ => None,
        })
    }

    /// A comma list, a flow list or `- item` lines, with any quoting.
    fn items(&self) -> Vec<String> {
        let uncommented = self.lines().map(|line| line.split(" #").next().unwrap_or_default().trim());
        let text = uncommented.map(|line| line.strip_prefix("- ").unwrap_or(line)).collect::<Vec<_>>().join("\n");
        let list = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(&text);
        split_commas(list).map(|item| item.trim_matches(['"', '\'', '`', ' ']).to_owned()).collect()
    }
}

fn unquote(text: &str) -> &str {
    let quotes = ['"', '\''];
    text.strip_prefix(quotes).and_then(|rest| rest.strip_suffix(quotes)).unwrap_or(text)
}

/// Quotes a value that YAML would take for an alias or a tag, as in `path: **/*.lock`.
fn quote_value(line: &str) -> String {
    let content = line.trim_start();
    let indent = line.split_at(line.len() - content.len()).0.replace('\t', "  ");
    let item = content.trim_start_matches("- ");
    let value = split_key(item).map_or(item, |(_, value)| value);
    match content.trim_end().strip_suffix(value) {
        Some(lead) if value.starts_with(['*', '!', '@', '`']) => {
            let value = value.split(" #").next().unwrap_or_default().trim_end();
            format!("{indent}{lead}'{}'", value.replace('\'', "''"))
        }
        _ => format!("{indent}{content}"),
    }
}

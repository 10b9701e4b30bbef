//! One part of a registration.

use super::json::{self, HookShape, ServerShape};
use super::launch::{Launch, is_hook};
use super::{git_hook, toml};

const PLUGIN: &str = include_str!("plugin.js");
const PLUGIN_COMMAND: &str = r#"["agentrules", "hook", "opencode"]"#;
const PLUGIN_MARK: &str = "// Written by `agentrules install`";

#[derive(Debug, Clone, Copy)]
pub(super) enum Piece {
    /// Under this key of a JSON file.
    Server(&'static str, ServerShape),
    TomlServer,
    /// For these events. The one before a tool comes first.
    Hooks(HookShape, &'static str),
    /// Claude Code's leave to run our tools unasked.
    Permission,
    Plugin,
    GitHook,
}

impl Piece {
    pub(super) fn is_server(self) -> bool {
        matches!(self, Self::Server(..) | Self::TomlServer)
    }

    /// The text with this piece current in it, or why it cannot be put there.
    pub(super) fn put(self, text: &str, client: &str, launch: &Launch) -> Result<String, String> {
        match self {
            Self::Server(key, shape) => json::edit(text, |root| json::put_server(root, key, &shape.entry(launch))),
            Self::TomlServer => toml::put_server(text, launch),
            Self::Hooks(shape, events) => {
                json::edit(text, |root| json::put_hooks(root, shape, events, &launch.hook_command(client)))
            }
            Self::Permission if launch.allows_tools => json::edit(text, json::put_permission),
            Self::Permission => Ok(text.into()),
            Self::Plugin if !text.is_empty() && !text.starts_with(PLUGIN_MARK) => {
                Err("it is a plugin of someone else's; rename it".into())
            }
            Self::Plugin => {
                Ok(PLUGIN.replace(PLUGIN_COMMAND, &serde_json::json!(launch.words(&["hook", client])).to_string()))
            }
            Self::GitHook => git_hook::put(text, launch),
        }
    }

    pub(super) fn take(self, text: &str) -> Result<String, String> {
        match self {
            _ if !is_registered(text) => Ok(text.into()),
            Self::Server(key, _) => json::edit(text, |root| json::take_server(root, key)),
            Self::TomlServer => toml::take_server(text),
            Self::Hooks(..) => json::edit(text, json::take_hooks),
            Self::Permission => json::edit(text, json::take_permission),
            Self::Plugin => Ok(String::new()),
            Self::GitHook => Ok(git_hook::take(text)),
        }
    }
}

/// Whether any piece of ours is in a file's text.
pub(super) fn is_registered(text: &str) -> bool {
    let marks = ["\"agentrules\"", "mcp__agentrules", "mcp_servers.agentrules", PLUGIN_MARK, git_hook::BEGIN];
    marks.iter().any(|mark| text.contains(mark))
        || text.lines().any(|line| line.match_indices(" hook ").any(|(at, _)| is_hook(line.split_at(at + 6).0)))
}

/// Whether nothing is left but the frame that we would have written.
pub(super) fn is_empty(text: &str) -> bool {
    ["", "{}", "{\"version\":1}", "#!/bin/sh"].contains(&text.split_whitespace().collect::<String>().as_str())
}

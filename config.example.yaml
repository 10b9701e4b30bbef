# Every setting, with its default. Later wins: these defaults, ~/.agentrules/config.yaml, the project's
# .agentrules/config.yaml, --config FILE, and the environment (rules.max_file_bytes is AGENTRULES_RULES_MAX_FILE_BYTES).
agentrules:
  rules:
    # Searched recursively. With the project, these are the only places that are ever read.
    # A relative path starts at the project root.
    directories: [~/.agentrules/rules]
    # Also read the project's .agentrules folders and every editor's rule files, in place.
    discover: true
    # A larger file is skipped, with a diagnostic.
    max_file_bytes: 1048576
    # Reload when a rule file changes.
    watch: true
    # Ids or URIs of rules to leave out.
    disable: []
  logging:
    # trace, debug, info, warn, error or off; .NET's spellings work too. Logs go to stderr.
    level: info
  server:
    # What the server calls itself to MCP clients. The version defaults to the binary's.
    name: agentrules
    # version: 1.0.0
    # The sets of tools that the server offers.
    toolsets: [rules, guard, checks, memory]

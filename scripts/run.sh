#!/usr/bin/env bash
# Starts the named computer, or the default one, making it if need be, and prints its MCP entry.
set -euo pipefail
cli="$(cd "$(dirname "$0")/.." && pwd)/bin/computer-mcp"
name=${1-}
label=agent

computer() { "$cli" ${name:+--name "$name"} "$@"; }

computers=$("$cli" list --json | tr -d '[:space:]')
if [[ $computers == "[]" ]] || [[ -n $name && $computers != *"\"name\":\"$name\""* ]]; then
	name=${name:-main}
	computer init >/dev/null
fi
computer start
printf '\nOpen the console by this link, which works once:\n\n'
computer open --print

printf '\nAdd this entry to your MCP client (for Claude Code, to .mcp.json):\n\n'
computer connection show "$label" 2>/dev/null || computer connection create "$label" --access work
printf '\nOr have it added to a project: %q %sconnection show %s --install PROJECT_DIR\n' "$cli" "${name:+--name $name }" "$label"

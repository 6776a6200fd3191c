"""The built-in assistant: chat, orchestration and codebase review."""

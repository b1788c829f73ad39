const once = (file: string, output: object): object[] => [
  {
    hooks: [{ type: 'command', command: `if test -e ${file}; then rm ${file}; echo '${JSON.stringify(output)}'; fi` }],
  },
]

/** Hooks as Claude Code, Codex and Qwen Code take them. Each acts once, when its file is in the project. */
export const USERS_HOOKS = JSON.stringify({
  hooks: {
    Stop: once('block-stop', { decision: 'block', reason: 'Commit first.' }),
    PostToolUse: once('halt-after-tool', { continue: false, stopReason: 'The schema is frozen.' }),
    UserPromptSubmit: once('block-prompt', { decision: 'block', reason: 'No secrets.' }),
  },
})

/** All that a permission asks for: to run a shell command in the session's folder, or to use a tool. */
export type Asked = { command: string } | { tool: string }

/** It allows what would otherwise need the user, for one session or for all those of a repository. */
export interface AllowRule {
  id: string
  /** A `prefix` is the first words of a command. A `tool` is allowed whatever its input. */
  kind: 'command' | 'prefix' | 'tool'
  text: string
  scope: 'session' | 'repository'
  /** The session's id, or the repository's folder. */
  within: string
  /** Of a session's rule, in an action's result. */
  sessionName?: string
  createdAt: number
}

/** Finishes the sentence "It allows …". */
export function whatRuleAllows({ kind, text }: Pick<AllowRule, 'kind' | 'text'>): string {
  return { command: text, prefix: `commands that start with ${text}`, tool: `every use of ${text}` }[kind]
}

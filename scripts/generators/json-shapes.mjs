import { registry } from '../../dist/cli-modules/registry.js'

export const SESSION_ROW = {
  id: 'Its id.',
  name: 'Its name.',
  engine: "Its engine's name.",
  cwd: 'The folder that it works in.',
  status: '`running`, `held`, `probing`, `nudged`, `surfaced`, `resting`, `stopped` or `archived`.',
  inbox: 'Why it is in the inbox: `finished`, `question`, `permission`, `wait_timeout` or `error`. Otherwise null.',
  detail: 'A word that narrows that reason, or null.',
  hold: 'The kind of its hold, or null.',
  dueAt: 'When that hold ends, in ISO 8601, or null.',
  cards: 'The kinds of its cards.',
  enginePid: "The id of its agent's process, or null.",
  host: 'The host that owns it. Only in a fleet.',
}

/** What each command prints under `--json`. */
export const JSON_SHAPES = Object.fromEntries(Object.entries(registry).map(([name, { json }]) => [name, json]))

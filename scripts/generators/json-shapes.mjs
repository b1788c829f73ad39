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

const AFTER_ACTION = 'the session row, as the action left it.'
const ADDRESS = '`{url, token, pid}`. The `url` opens the console, signed in.'

/** What each command prints under `--json`. The examples' test checks what they print against the names in braces. */
export const JSON_SHAPES = {
  run: '`{type, id, status, hold}` with the type `status` at each change, and last `{type, id, reason, text}` with the type `result`.',
  new: '`{id}`.',
  serve: `once it is ready, ${ADDRESS}`,
  open: ADDRESS,
  demo: 'as for `run`, for each session of the tour.',
  takeover: AFTER_ACTION,
  ls: 'a session row for each session.',
  inbox: 'a session row with `{text, requests, cardDetails}` for each session that needs you, the most urgent first.',
  log: 'each `Row`. A reply also has its `tag`, and a fold is one line that counts its `rows`. With `--follow`, a row can come again under its `seq`.',
  why: 'the session row with `{state, rule, decision, waiting, jobs, next}`.',
  ps: '`{id, session, command, pids, leftover, startedAt, cpuShare, memoryMb}` for each command.',
  send: '`{id, delivery, session}`. The `delivery` is `now`, `next_step`, `next_turn`, `answer` or `repeat`.',
  unsend: 'the `MailboxMessage` that was taken back.',
  approve: AFTER_ACTION,
  deny: AFTER_ACTION,
  'keep-waiting': AFTER_ACTION,
  'check-in': AFTER_ACTION,
  dismiss: AFTER_ACTION,
  snooze: AFTER_ACTION,
  interrupt: AFTER_ACTION,
  abort: AFTER_ACTION,
  kill: '`{id, outcome, text}`. The `outcome` is `stopped`, `gone` or `partial`, which exits with 1.',
  stop: AFTER_ACTION,
  schedule: '`{id, schedule}`, with a `Schedule` or null.',
  archive: AFTER_ACTION,
  export:
    '`{kind, version, exportedAt, session}` with the `SessionView`, then each `Row`. It is the same without the flag.',
  delete: '`{id}`.',
  audit:
    'each `AuditRow`, or the one that was marked. The totals are an `AuditTotals`, and the export an `AuditExport`.',
  doctor:
    '`{name, ok, text}` for each check. That of an engine adds `installed`, and where known `version`, `loggedIn` and `problem`.',
  hooks: '`{engine, file, state, changed}` for each agent, and where they apply `trusted` and `problem`.',
  daemon:
    '`{running}`, with `pid` and `url` if it runs. `status` adds its version and counts, `clear` prints `{cleared}`, and `logs` prints each `{line}`.',
  config:
    '`{name, value, source, description}` for each setting. `get` prints the bare value, `set` and `unset` print `{name, value}`, and `path` prints `{path}`.',
  replay:
    'with paths, each turn end with the `type` `turn`, then one line with the type `totals`. With none, `{row, was, now}` for each verdict that would change.',
  simulate: 'a `SimulatedStep` of `bide/testing` for each step.',
  classify: 'the `TurnReading` of `bide/detect`. With `-`, one for each line of input, with its `id`.',
  judge: '`{search, runaway, readOnly, shapes}`. With `-`, one for each line of input, with its `id`.',
}

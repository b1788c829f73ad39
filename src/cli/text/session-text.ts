import { homedir } from 'node:os'
import type { Json, Question, Request } from '../../actors/contract/engine.js'
import { checkOf } from '../../actors/contract/task-views.js'
import { waitsFor } from '../../detect/task-words.js'
import type {
  HoldKind,
  InboxItem,
  InboxReason,
  MailboxMessage,
  SessionView,
  Status,
} from '../../actors/contract/views.js'
import { diffOf, type DiffLine } from '../../ui-bridge/client/diff-of.js'
import { cutStart } from '../../detect/cut-text.js'
import { spellOut } from '../../detect/unseen-characters.js'
import { type Standing, standingOf } from '../../ui-bridge/client/standing.js'
import { type Colour, formatDuration, formatTime, oneLine, type Paint } from './terminal-text.js'

/** A row of `bide ls --json`, and what an action prints. Scripts rely on these names. */
export interface SessionRow {
  id: string
  name: string
  engine: string
  cwd: string
  status: Status
  inbox: InboxReason | null
  detail: string | null
  hold: HoldKind | null
  dueAt: string | null
  cards: string[]
  enginePid: number | null
  branch: string | null
  check: 'passed' | 'failed' | null
  /** The ids of the sessions that it comes after. */
  after: string[]
  costUsd: number | null
  /** Only in a fleet. */
  host?: string
}

export function sessionRow(session: SessionView): SessionRow {
  const { id, name, engine, cwd, status, inbox, hold, enginePid, host } = session
  const cards: string[] = session.cards.map(({ kind }) => kind)
  if (session.waitCall) cards.push('wait')
  if (session.countdown?.phase === 'counting') cards.push('countdown')
  return {
    id,
    name,
    engine,
    cwd,
    status,
    inbox: inbox?.reason ?? null,
    detail: inbox?.detail ?? null,
    hold: hold?.kind ?? null,
    dueAt: hold ? new Date(hold.dueAt).toISOString() : null,
    cards: cards.sort(),
    enginePid,
    branch: session.task?.worktree?.branch ?? null,
    check: checkOf(session),
    after: session.task?.after ?? [],
    costUsd: session.costUsd,
    host,
  }
}

const ITEM_COLOURS = {
  question: 'yellow',
  permission: 'yellow',
  wait_timeout: 'yellow',
  finished: 'green',
  error: 'red',
} as const

/** The status, with the reason of the inbox item or the kind of the hold: "surfaced: question". */
export function statusLabel({ status, inbox, hold, nudge }: SessionView, paint: Paint): string {
  const reason = inbox?.detail === 'plan' || inbox?.detail === 'offer' ? inbox.detail : inbox?.reason
  const state = hold?.kind ?? (nudge ? `${nudge} of 3` : undefined)
  // An item stays through turns that the user did not start, and is then not what the status is about.
  const item = reason && status !== 'surfaced' ? `${reason} in the inbox` : reason
  const detail = status === 'surfaced' ? item : [state, item].filter(Boolean).join(', ')
  const isIdle = status === 'resting' || status === 'stopped' || status === 'archived'
  const colour: Colour = inbox ? ITEM_COLOURS[inbox.reason] : isIdle ? 'dim' : status === 'running' ? 'cyan' : 'blue'
  return paint(colour, detail ? `${status}: ${detail}` : status)
}

const STANDING_COLOURS: Partial<Record<Standing, Colour>> = {
  'needs you': 'yellow',
  finished: 'green',
  waiting: 'blue',
  working: 'cyan',
}

/** Where it stands in plain words, with what it needs the user for: "needs you: question". */
export function standingLabel(session: SessionView, paint: Paint): string {
  const { inbox } = session
  const standing = standingOf(session)
  if (standing !== 'needs you') return paint(STANDING_COLOURS[standing] ?? 'dim', standing)
  const need = inbox?.detail === 'plan' ? 'plan' : !inbox || inbox.reason === 'finished' ? 'approval' : inbox.reason
  return paint(need === 'error' ? 'red' : 'yellow', `${standing}: ${need === 'wait_timeout' ? 'timed out' : need}`)
}

const FOLDER_CHARS = 22

/** Its worktree's branch, or the end of its folder's path, which tells most. */
export function folderOf({ cwd, task }: SessionView): string {
  if (task?.worktree) return oneLine(task.worktree.branch, FOLDER_CHARS)
  const home = homedir()
  const path = `${cwd}/`.startsWith(`${home}/`) ? `~${cwd.slice(home.length)}` : cwd
  return cutStart(oneLine(path, cwd.length), FOLDER_CHARS)
}

/** An item's text. What is to be approved has nothing taken out of it. */
export function itemWords({ reason, detail, text }: InboxItem): string {
  return reason === 'permission' || detail === 'plan' ? spellOut(text) : text
}

function describeTask(session: SessionView): string | undefined {
  const { status, state, task } = session
  const { phase = 'unmerged', base } = task?.worktree ?? {}
  if (status === 'queued') return `waits for ${waitsFor(session)}`
  if (status === 'checking') return task?.check?.command
  if (state === 'preparing') return 'its worktree is being set up'
  return phase === 'unmerged' ? undefined : phase === 'discarded' ? phase : `${phase} into ${base}`
}

/** What the session wants or waits on, in one line. Empty if there is nothing to say. */
export function describeSession(session: SessionView, maxChars = 200, now = Date.now()): string {
  const { inbox, hold, waitCall, countdown, snoozedUntil, cards, schedule, control } = session
  const left = (dueAt: number): string => `${formatDuration(dueAt - now)} left`
  const text =
    (inbox && itemWords(inbox)) ??
    (session.next.some(({ kind }) => kind === 'cancel') ? 'its turn is being cancelled' : undefined) ??
    (countdown?.dueAt ? `${left(countdown.dueAt)}, then runs ${spellOut(countdown.command)}` : undefined) ??
    (waitCall ? `${left(waitCall.dueAt)}: ${waitCall.reason}` : undefined) ??
    (hold ? `${left(hold.dueAt)}: ${hold.on}` : undefined) ??
    (snoozedUntil ? `snoozed until ${formatTime(snoozedUntil, now)}` : undefined) ??
    describeTask(session) ??
    (session.state === 'queued' ? `queued until a host has room: ${session.mailbox[0]?.text ?? ''}` : undefined) ??
    (control === 'takeover' ? "in the engine's own terminal" : undefined) ??
    cards.at(-1)?.text ??
    (schedule && session.status === 'resting' ? `wakes at ${formatTime(schedule.nextAt, now)}` : '')
  return oneLine(text, maxChars)
}

/** How to name a session in a command that the user may paste. A name that a shell would read is left out for the id. */
export function nameInCommand({ id, name, host }: { id: string; name: string; host?: string }): string {
  // In a fleet, another host may have a session of the same name.
  return host === undefined && /^\w[\w.-]{0,39}$/.test(name) ? name : id
}

/** A message in the mailbox. One that `bide unsend` can take back or discard has the id for that. */
export function describeUnread({ id, from, state, text, mayTakeBack }: MailboxMessage): string {
  const handle = from === 'user' && (state !== 'handed' || mayTakeBack) ? ` (${id})` : ''
  return oneLine(`${state === 'draft' ? 'Draft' : 'Not yet read'}${handle}: ${text}`)
}

/** All that a person must read to answer: the command, the plan, or each question with its choices. */
export function formatRequest({ text, questions, input }: Request): string {
  if (questions?.length) return questions.map(formatQuestion).join('\n\n')
  if (diffOf({ text }).length > 0 && !/… \(\d+ more characters\)/.test(text)) return spellOut(text)
  const cut = longTextsIn(input).filter(([, whole]) => !text.includes(whole) && !text.includes(JSON.stringify(whole)))
  return spellOut([text, ...cut.map(([name, whole]) => `All of its ${name}:\n${whole}`)].join('\n\n'))
}

const DIFF_COLOURS: Partial<Record<DiffLine['kind'], Colour>> = { place: 'dim', added: 'green', removed: 'red' }

/** Spells a text out, and colours the edit in it, if there is one. */
export function paintDiff(text: string, paint: Paint): string {
  const lines = diffOf({ text }).map(({ kind, text: line }) => {
    const colour = DIFF_COLOURS[kind]
    return colour ? paint(colour, line) : line
  })
  return lines.join('\n') || spellOut(text)
}

/** An engine may cut a longer input in the text of a request. */
const NEVER_CUT_CHARS = 200

function longTextsIn(input: Json | undefined, name = 'input'): [name: string, text: string][] {
  if (typeof input === 'string') return input.length > NEVER_CUT_CHARS ? [[name, input]] : []
  const inner = typeof input === 'object' ? Object.entries(input ?? {}) : []
  return inner.flatMap(([key, value]) => longTextsIn(value, Array.isArray(input) ? name : key))
}

export function formatQuestion({ text, choices }: Question): string {
  const lines = choices.map(
    ({ label, description }, at) => `  ${at + 1}. ${label}${description ? `: ${description}` : ''}`,
  )
  return spellOut([text, ...lines].join('\n'))
}

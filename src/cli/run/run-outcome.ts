import { openSync, writeFileSync } from 'node:fs'
import { Option } from 'commander'
import type { Bide } from '../../actors/contract/api.js'
import { checkOf, resultOf } from '../../actors/contract/task-views.js'
import { waitsFor } from '../../detect/task-words.js'
import type { InboxReason, SessionView } from '../../actors/contract/views.js'
import { readReply } from '../../detect/read-reply.js'
import { fileProblem, usageError } from '../cli.js'
import { formatRequest, itemWords, nameInCommand } from '../text/session-text.js'
import { formatDuration, oneLine, plainText } from '../text/terminal-text.js'
import type { Outcome } from './run-session.js'
import { markdownBlock, markdownLine } from '../text/markdown-text.js'

/** Why a run ends. It is the `reason` of the last line of `run --json`. */
export type Ending = InboxReason | 'resting' | 'archived' | 'stopped' | 'timeout' | 'interrupted' | 'terminated'

export const EXIT_CODES: Record<Ending, number> = {
  finished: 0,
  resting: 0,
  archived: 0,
  error: 1,
  stopped: 1,
  question: 3,
  permission: 4,
  wait_timeout: 5,
  timeout: 5,
  interrupted: 130,
  terminated: 143,
}

export const EXITS = `
Exit codes:
  0         finished
  1         an error
  2         wrong usage or settings
  3         a question or a plan
  4         a permission that nobody can give
  5         --timeout passed, or the wait timed out
  6         the check failed`

export function exitCodeFor(ending: Ending, session?: SessionView): number {
  const isCheck = session?.inbox ? session.inbox.detail === 'check_failed' : session && checkOf(session) === 'failed'
  return ending === 'error' && isCheck ? 6 : EXIT_CODES[ending]
}

/** Whether an outcome's text is the agent's own, and not a cause of failure. */
export const endsOnReply = (ending: Ending): boolean => EXIT_CODES[ending] === 0 || ending === 'question'

/** What a finished reply that offers more counts as. */
export type Offers = 'ask' | 'finish'

export function offersOption(): Option {
  const meaning = 'whether "Done. Want me to add a test?" is a question or finishes (default: ask)'
  return new Option('--offers <rule>', meaning).choices(['ask', 'finish'])
}

/** Whether a run ends on the session as it stands, and why. */
export function endingOf(session: SessionView, offers?: Offers): Ending | undefined {
  const { status, inbox, requests, jobs, countdown, snoozedUntil, task } = session
  const [request] = requests
  if (request) return request.kind === 'permission' ? 'permission' : 'question'
  if (task?.worktree?.phase === 'merging' || session.state === 'stopping') return undefined
  if (inbox?.detail === 'offer' && offers === 'finish') return session.finishedAt === null ? undefined : 'finished'
  if (inbox?.reason === 'question') return 'question'
  if (status === 'queued') return task?.obstacles.some(({ why }) => why !== 'unfinished') ? 'error' : undefined
  // Its item was dismissed, or it was stopped when all was over, and that changes nothing of how it ended.
  if (status === 'resting' && resultOf(session) === 'failed') return 'error'
  if (status === 'stopped' && resultOf(session) === 'succeeded') return 'finished'
  if (status === 'stopped' || status === 'archived') return status
  if (status !== 'surfaced' && status !== 'resting') return undefined
  // A countdown starts after the turn has ended, and would be lost with the run.
  if (countdown || snoozedUntil !== null || session.control === 'takeover') return undefined
  if (inbox?.reason !== 'wait_timeout') return inbox?.reason ?? (status === 'resting' ? 'resting' : undefined)
  // The end of a live job will wake the agent, so a time-out that Bide has not given up on is not yet the end.
  const isGivenUp = inbox.detail === 'handed_back' || inbox.detail === 'stalled'
  const willBeWoken = jobs.some(({ service }) => !service) || session.next.some(({ kind }) => kind === 'jobEnded')
  return isGivenUp || !willBeWoken ? 'wait_timeout' : undefined
}

/** What a session has to say, whole: its open request, its inbox item, or its last reply after the row `after`. */
export async function finalText(bide: Bide, session: SessionView, after = 0): Promise<string> {
  const { requests, inbox, lastReplySeq } = session
  if (requests[0]) return formatRequest(requests[0])
  if (session.status === 'queued') return inbox?.text ?? `It is queued, and waits for ${waitsFor(session)}.`
  const isReply = !inbox || inbox.reason === 'finished' || inbox.reason === 'question'
  const seq = inbox ? inbox.replySeq : lastReplySeq !== null && lastReplySeq > after ? lastReplySeq : null
  if (!isReply || seq === null) return inbox ? itemWords(inbox) : ''
  // An item's own text is cut if the reply is long. A probe's real answer follows the reply that the item names.
  const { rows } = await bide.transcript({ session: session.id, after: seq - 1, limit: 1 })
  const reply = rows[0]?.kind === 'reply' ? readReply(rows[0].text) : undefined
  const whole = reply?.prose || reply?.card?.summary || ''
  return inbox && inbox.text.length > whole.length ? inbox.text : whole
}

/** Why a run ended and how to go on, in one sentence. Empty if all went well. */
export function describeOutcome({ ending, session, text, goesOn }: Outcome): string {
  const name = nameInCommand(session)
  const resume = (prompt: string): string => `\`bide run --resume ${name} "${prompt}"\``
  const next = goesOn
    ? `it goes on under the daemon (\`bide log -f ${name}\`)`
    : `go on with ${resume(session.inbox?.reason === 'question' ? '…' : 'Go on')}`
  switch (ending) {
    case 'finished':
    case 'resting':
    case 'archived':
      return ''
    case 'error':
      return text
    case 'question':
      if (session.inbox?.detail !== 'plan') return `The agent has a question; answer it with ${resume('…')}.`
      return `The agent has a plan; ${goesOn ? `use \`bide approve ${name}\`, or ` : ''}answer it with ${resume('…')}.`
    case 'permission':
      return `The agent needs a permission that nobody gave (${oneLine(text, 500)}); give it with \`bide run --resume ${name} --permissions allow\`.`
    case 'wait_timeout':
      return `${text} Go on with ${resume('Check on it')}.`
    case 'timeout':
      return `The --timeout has passed with the session ${session.status}; ${next}.`
    case 'stopped':
      return `The session was stopped; go on with ${resume('Go on')}.`
    case 'interrupted':
    case 'terminated':
      return `The run was ${ending} and the session's processes were ended; ${next}.`
  }
}

/** A run as Markdown, for a build server's job page. The agent's words are fenced, so they cannot load or link anything. */
export function formatSummary(outcome: Outcome, tookMs: number): string {
  const { ending, session, text } = outcome
  const facts = [
    `Exit code: ${exitCodeFor(ending, session)}`,
    `Session: ${markdownLine(session.name)} (${session.id})`,
    `Engine: ${markdownLine(session.engine)}`,
    `Took: ${formatDuration(tookMs)}`,
    ...(session.costUsd === null ? [] : [`Cost of the session: $${session.costUsd.toFixed(2)}`]),
  ]
  const advice = describeOutcome(outcome)
  const blocks = [endsOnReply(ending) ? text : '', advice]
    .filter(Boolean)
    .map((words) => markdownBlock(plainText(words), 'text'))
  return `${[`### Bide: ${ending.replace('_', ' ')}`, facts.map((fact) => `- ${fact}`).join('\n'), ...blocks].join('\n\n')}\n\n`
}

/** Opens a file that a flag names. Done before the work, a wrong path costs nothing, and no stale result stays. */
export function openOutput(
  file: string | undefined,
  flag: string,
  mode: 'a' | 'w',
): ((text: string) => void) | undefined {
  if (file === undefined) return undefined
  try {
    const descriptor = openSync(file, mode)
    return (text) => writeFileSync(descriptor, text)
  } catch (error) {
    throw usageError(`${file} cannot be written (${fileProblem(error)}); give ${flag} another file.`)
  }
}

/** A longer `setTimeout` fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1

export interface Cut {
  signal: AbortSignal
  /** Called once the session exists, so that a run that times out always leaves one to resume. */
  startTimeout(): void
  ending?: Extract<Ending, 'interrupted' | 'terminated' | 'timeout'>
}

/** Turns Ctrl-C, SIGTERM and `--timeout` into one signal, so that a run can end its session's processes first. */
export function cutShort(timeoutMs: number | undefined): Cut {
  const controller = new AbortController()
  const cut: Cut = {
    signal: controller.signal,
    startTimeout: () => void (timeoutMs !== undefined && timeOutIn(timeoutMs)),
  }
  let signalledAt = Infinity
  const onSignal = (ending: 'interrupted' | 'terminated') => (): void => {
    // npm passes on a Ctrl-C that the terminal has already sent. A later one is the person's, who will not wait.
    if (performance.now() - signalledAt > 1000) process.exit(EXIT_CODES[ending])
    signalledAt = Math.min(signalledAt, performance.now())
    cut.ending = ending
    controller.abort()
  }
  process.on('SIGINT', onSignal('interrupted')).on('SIGTERM', onSignal('terminated'))

  const timeOutIn = (ms: number): void => {
    const step = Math.min(ms, LONGEST_TIMER_MS)
    if (ms > 0) return void setTimeout(() => timeOutIn(ms - step), step).unref()
    cut.ending ??= 'timeout'
    controller.abort()
  }
  return cut
}

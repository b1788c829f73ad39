import type { Row, SessionView } from '../../actors/contract/views.js'
import { readReply } from '../../detect/read-reply.js'
import type { Cli } from '../cli.js'
import type { Update } from '../session-feed.js'
import { describeSession } from '../text/session-text.js'
import { type Colour, formatDuration, formatTime, oneLine } from '../text/terminal-text.js'
import { describeMessage, describeToolCall } from '../text/transcript-text.js'
import { endingOf } from './run-outcome.js'

/** Well under the ten minutes of silence after which build servers kill a job. */
export const HEARTBEAT_MS = 60_000
const LINE_CHARS = 160
/** A notice ends on its cure. */
const NOTICE_CHARS = 2000

/** Tells the person on stderr what a run's session is doing, and under `--json` prints each change of status. */
export class Progress {
  readonly #cli: Cli
  readonly #heartbeat: NodeJS.Timeout | undefined
  #session: SessionView
  #status = ''
  #changedAt = Date.now()
  #toldThrough: number
  /** What the agent said last. It is told only once it proves not to be the final reply, which goes to stdout. */
  #said = ''

  constructor(cli: Cli, session: SessionView, toldThrough: number, timeScale: number) {
    this.#cli = cli
    this.#session = session
    this.#toldThrough = toldThrough
    if (!process.stderr.isTTY)
      this.#heartbeat = setInterval(() => this.#beat(), Math.max(1000, HEARTBEAT_MS / timeScale))
    this.#tell('session', 'dim', `${session.name} (${session.id}) on ${session.engine}, in ${session.cwd}`)
  }

  show({ session, rows }: Update): void {
    this.#session = session
    for (const row of rows) {
      if (row.kind === 'reply' && !row.hidden) this.#said = readReply(row.text).prose
      else if (row.seq > this.#toldThrough) this.#showRow(row)
      this.#toldThrough = Math.max(this.#toldThrough, row.seq)
    }
    const { id, status } = session
    const hold = session.hold?.kind ?? null
    if (this.#status === `${status} ${hold}`) return
    this.#status = `${status} ${hold}`
    this.#changedAt = Date.now()
    if (status === 'queued') this.#tell('queued', 'blue', describeSession(session))
    this.#cli.print({ type: 'status', id, status, hold }, '')
  }

  close(): void {
    clearInterval(this.#heartbeat)
  }

  #showRow(row: Row): void {
    if (row.kind === 'text' && !row.hidden && !row.subAgent) {
      this.#tellSaid()
      this.#said = readReply(row.text).prose
    } else if (row.kind === 'tool') {
      this.#tellSaid()
      this.#tell('tool', 'dim', describeToolCall(row))
    } else if (row.kind === 'decision') {
      this.#showDecision(row)
    } else if (row.kind === 'message' && row.from !== 'user' && !row.hidden) {
      this.#tell('woken', 'cyan', describeMessage(row))
    } else if (row.kind === 'answer' && row.by === 'policy') {
      this.#tell(
        row.allowed ? 'allowed' : 'denied',
        'yellow',
        row.rule ? `by the rule ${row.rule}` : 'by --permissions',
      )
    } else if (row.kind === 'notice' && row.text !== this.#session.inbox?.text) {
      this.#tell('note', 'dim', row.text, NOTICE_CHARS)
    }
  }

  #showDecision({ outcome, rule, reason, summary, dueAt }: Extract<Row, { kind: 'decision' }>): void {
    if (outcome === 'hold' || outcome === 'probe' || outcome === 'continue') this.#tellSaid()
    this.#said = ''
    if (outcome === 'hold')
      this.#tell('held', 'blue', `${oneLine(summary, 130)}${dueAt ? ` (until ${formatTime(dueAt)})` : ''}`)
    else if (rule.startsWith('check') && outcome === 'continue') this.#tell('check', 'cyan', summary)
    else if (outcome === 'probe') this.#tell('probing', 'blue', summary)
    else if (reason === 'wait_timeout' && !endingOf(this.#session))
      this.#tell('overdue', 'yellow', `${summary} A job is live, so the run goes on.`)
  }

  #tellSaid(): void {
    if (this.#said) this.#tell('agent', 'magenta', this.#said)
    this.#said = ''
  }

  #beat(): void {
    const about = describeSession(this.#session)
    const since = formatDuration(Date.now() - this.#changedAt)
    this.#tell('waiting', 'dim', `${this.#session.status} for ${since}${about && `; ${about}`}`)
  }

  #tell(label: string, colour: Colour, text: string, maxChars = LINE_CHARS): void {
    const paint = this.#cli.paintNote
    this.#cli.note(
      `${paint('dim', formatTime(Date.now()))} ${paint(colour, label.padEnd(8))}${oneLine(text, maxChars)}`,
    )
    this.#heartbeat?.refresh()
  }
}

import type { MessageKind, Row } from '../../actors/contract/views.js'
import { readReply } from '../../detect/read-reply.js'
import type { ReplyEntry, RowEntry, TranscriptEntry } from '../../detect/transcript-entry.js'
import { spellOut } from '../../detect/unseen-characters.js'
import { paintDiff } from './session-text.js'
import { type Colour, formatTime, indent, oneLine, type Paint, plainText } from './terminal-text.js'

type Line = [who: string, colour: Colour, text: string]

const WHO_WIDTH = 7
const BRIEF_DIFF_LINES = 20

/** One entry of a transcript as `bide log` shows it, or nothing. With `whole`, no text is cut or left out. */
export function formatEntry(entry: TranscriptEntry, paint: Paint, whole: boolean): string {
  const at = entry.kind === 'fold' ? (entry.entries[0]?.row.at ?? 0) : entry.row.at
  const line: Line | undefined =
    entry.kind === 'fold'
      ? ['', 'dim', paint('dim', `▸ ${entry.label}`)]
      : entry.kind === 'reply'
        ? replyLine(entry, paint, whole)
        : rowLine(entry, paint, whole)
  if (!line?.[2]) return ''
  const [who, colour, text] = line
  const time = formatTime(at)
  const hidden = entry.kind !== 'fold' && isHidden(entry.row) ? paint('dim', '(hidden) ') : ''
  const body = indent(hidden + text, time.length + WHO_WIDTH + 1).trimStart()
  return `${paint('dim', time)} ${paint(colour, who.padEnd(WHO_WIDTH))}${body}`
}

const isHidden = (row: Row): boolean => 'hidden' in row && row.hidden

function replyLine({ row, prose, card, tag }: ReplyEntry, paint: Paint, whole: boolean): Line {
  const lines = [plainText(whole ? row.text : prose).trim() || paint('dim', '(nothing to say)')]
  if (card && !whole) lines.push(paint('bold', oneLine(`${card.summary} → ${card.action}`, 500)))
  if (tag) {
    const facts = [tag.rule, tag.category, tag.matched && `"${oneLine(tag.matched, 60)}"`].filter(Boolean)
    lines.push(paint('blue', `${tag.label}: ${oneLine(tag.summary, 500)}`) + paint('dim', ` [${facts.join(', ')}]`))
  }
  return ['agent', 'magenta', lines.join('\n')]
}

function rowLine({ row, onTag }: RowEntry, paint: Paint, whole: boolean): Line | undefined {
  const brief = (text: string): string => (whole ? plainText(text) : oneLine(text, 100))
  switch (row.kind) {
    case 'message':
      if (row.from === 'user') return ['you', 'green', plainText(row.text)]
      return [
        row.from === 'agent' ? 'peer' : 'bide',
        'blue',
        whole || row.from === 'agent' ? plainText(describeMessage(row)) : oneLine(describeMessage(row), 120),
      ]
    case 'text':
      return [row.subAgent ? 'sub' : 'agent', 'magenta', plainText(whole ? row.text : readReply(row.text).prose)]
    case 'tool': {
      const state = row.state === 'failed' ? paint('red', ' (failed)') : ''
      const output = whole && row.output ? `\n${paint('dim', plainText(row.output).trimEnd())}` : ''
      return [
        'tool',
        'dim',
        paint('dim', brief(describeToolCall(row))) + state + diffText(row.diff, paint, whole) + output,
      ]
    }
    case 'request':
      return ['asks', 'yellow', `${paint('yellow', `${row.request}:`)} ${paintDiff(row.text, paint)}`]
    case 'answer': {
      const verdict = `${row.allowed ? 'Allowed' : 'Denied'}${row.by === 'policy' ? ' by --permissions' : ''}`
      return [
        row.by === 'user' ? 'you' : 'bide',
        'green',
        plainText(row.allowed && row.text ? row.text : `${verdict}. ${row.text}`).trim(),
      ]
    }
    case 'decision':
      return onTag ? undefined : ['bide', 'blue', oneLine(row.summary, 500) + paint('dim', ` [${row.rule}]`)]
    case 'notice':
      return ['bide', 'blue', plainText(row.text)]
    case 'unknown':
      return whole ? ['engine', 'dim', paint('dim', oneLine(row.raw, 500))] : undefined
  }
}

function diffText(diff: string | undefined, paint: Paint, whole: boolean): string {
  if (!diff) return ''
  const lines = paintDiff(diff, paint).split('\n')
  const more = whole ? 0 : lines.splice(BRIEF_DIFF_LINES).length
  return ['', ...lines, ...(more > 0 ? [paint('dim', `… and ${more} more lines, which --all shows`)] : [])].join('\n')
}

const LABELS: Record<MessageKind, string> = {
  user: 'You',
  agent: 'Another agent',
  event: 'Event',
  probe: 'Probe',
  card_request: 'Card request',
  check_in: 'Check-in',
  auto_check_in: 'Automatic check-in',
  wake: 'Scheduled wake',
  job_ended: 'Job ended',
  continue: 'Continue',
  gate: 'Gate',
  notice: 'Notice',
}

/** Tells the agent who is writing. For a person the label does that. One that also releases the agent is kept. */
const PREAMBLE = /^\[[^\]\n]*(?:Bide, your supervisor[^\]\n]*|The user did not write it\.)\]\s*/

/** A message to the agent, with who or what it comes from: "Automatic check-in 2 of 3: …". */
export function describeMessage({ from, sender, nudge, text }: Extract<Row, { kind: 'message' }>): string {
  const words = from === 'user' ? text : text.replace(PREAMBLE, '')
  return `${sender ?? LABELS[from]}${nudge ? ` ${nudge} of 3` : ''}: ${words}`
}

/** A call with no arguments has only its name for a summary. */
export function describeToolCall({ name, summary }: { name: string; summary: string }): string {
  return summary === '' || summary === name ? name : `${name}: ${spellOut(summary)}`
}

/** A failure is stored as a notice, and then as a decision whose summary is the start of that notice. */
export function repeatsNotice(entry: TranscriptEntry, before: TranscriptEntry | undefined): boolean {
  if (entry.kind !== 'row' || entry.row.kind !== 'decision' || before?.kind !== 'row') return false
  return before.row.kind === 'notice' && before.row.text.startsWith(entry.row.summary.replace(/…$/, ''))
}

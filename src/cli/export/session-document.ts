import type { SessionView } from '../../actors/contract/views.js'
import { NEED_KINDS } from '../../detect/need-kinds.js'
import { readReply } from '../../detect/read-reply.js'
import type { ReplyEntry, RowEntry, TranscriptEntry } from '../../detect/transcript-entry.js'
import { buildMarkdown, type Piece } from '../../ui-bridge/client/build-markdown.js'
import { diffOf } from '../../ui-bridge/client/diff-of.js'
import { spellOut } from '../../detect/unseen-characters.js'
import { standingOf } from '../../ui-bridge/client/standing.js'
import { describeUnread } from '../text/session-text.js'
import { formatTime, oneLine, plainText } from '../text/terminal-text.js'
import { describeMessage, describeToolCall, repeatsNotice } from '../text/transcript-text.js'

const REQUESTS = { permission: 'asks for permission', question: 'asks', plan: 'proposes a plan' }

/** `name` is a tag, or `tag.class`. */
function element(name: string, ...children: Piece[]): Piece {
  const [tag = '', kind] = name.split('.')
  return { tag, attributes: kind ? { class: kind } : {}, children }
}

const dateOf = (at: number): string => formatTime(at, 0)
const prose = (text: string): Piece[] => buildMarkdown(plainText(text))
const literal = (text: string): Piece => element('p.plain', spellOut(text))
const remark = (text: string): Piece => element('p.remark', plainText(text))
const card = (title: string, ...body: Piece[]): Piece =>
  element('blockquote.card', element('p', element('strong', title)), ...body)

/** The lines of an edit, or nothing if it is none. */
function edit(subject: Parameters<typeof diffOf>[0]): Piece | undefined {
  const lines = diffOf(subject).map(({ kind, text }) => element(`span.${kind}`, `${text}\n`))
  return lines.length > 0 ? { tag: 'pre', attributes: { class: 'diff' }, children: lines } : undefined
}

function speech(who: string, at: number, body: Piece[], tone = 'agent'): Piece {
  const heading = element('h2', `${oneLine(who)} `, element('time', `· ${dateOf(at)}`))
  return element(`section.${tone}`, heading, element('blockquote.said', ...body))
}

/** A session as a document, whatever its format. With `isOpen`, nothing in it is folded away. */
export function sessionDocument(session: SessionView, transcript: TranscriptEntry[], isOpen: boolean): Piece[] {
  const fold = (label: string, ...body: Piece[]): Piece => ({
    tag: 'details',
    attributes: isOpen ? { open: '' } : {},
    children: [element('summary', oneLine(label, 160)), ...body],
  })

  function ofRow({ row, onTag }: RowEntry): Piece | [] {
    switch (row.kind) {
      case 'message':
        if (row.from === 'user') return speech('You', row.at, [literal(row.text)], 'user')
        if (row.from === 'agent') return speech(row.sender ?? 'Another agent', row.at, [literal(row.text)])
        return fold(describeMessage(row), literal(row.text))
      case 'text':
        return speech(row.subAgent ? 'Sub-agent' : 'Agent', row.at, prose(readReply(row.text).prose))
      case 'tool': {
        const output = row.output ? [element('pre', plainText(row.output))] : []
        const label = `${row.state === 'done' ? '' : `(${row.state}) `}${describeToolCall(row)}`
        return fold(label, edit(row) ?? element('pre', spellOut(row.summary)), ...output)
      }
      case 'request': {
        const text =
          row.request === 'permission' ? (edit(row) ?? element('pre', spellOut(row.text))) : literal(row.text)
        return speech(`Agent ${REQUESTS[row.request]}`, row.at, [text])
      }
      case 'answer': {
        const text = row.allowed ? row.text || 'Approved.' : `Denied. ${row.text}`
        return speech(row.by === 'user' ? 'You' : 'Policy', row.at, [literal(text)], 'user')
      }
      case 'decision':
        return onTag ? [] : remark(`Bide: ${row.summary}`)
      case 'notice':
        return remark(`Bide: ${row.text}`)
      case 'unknown':
        return fold('A message of the engine that Bide does not know', element('pre', spellOut(row.raw)))
    }
  }

  const ofEntries = (entries: TranscriptEntry[]): Piece[] =>
    entries.flatMap((entry, at) => {
      if (entry.kind === 'fold') return fold(entry.label, ...ofEntries(entry.entries))
      if (entry.kind === 'reply') return ofReply(entry)
      return repeatsNotice(entry, entries[at - 1]) ? [] : ofRow(entry)
    })

  const { name, engine, cwd, task, costUsd, createdAt, id } = session
  const cost = costUsd !== null && `$${costUsd.toFixed(2)}`
  const facts = [standingOf(session), engine, cwd, task?.worktree?.branch, dateOf(createdAt), cost, id]
  const head = [element('h1', oneLine(name)), remark(facts.filter(Boolean).join(' · '))]
  return [...head, ...ofEntries(transcript), ...stillOpen(session)]
}

function ofReply({ row, prose: text, card: glance, tag }: ReplyEntry): Piece[] {
  const body = prose(text)
  if (glance)
    body.push(
      card('Summary', literal(glance.summary), element('p', element('strong', 'Action')), literal(glance.action)),
    )
  if (body.length === 0) body.push(remark('It ended its turn with nothing to say.'))
  return [speech('Agent', row.at, body), ...(tag ? [remark(`${tag.label}: ${tag.summary}`)] : [])]
}

/** What no row holds. A finished reply is the transcript's own end. */
function stillOpen({ inbox, snoozed, cards, mailbox, waitCall, countdown }: SessionView): Piece[] {
  const item = inbox ?? snoozed
  const pieces = cards.map(({ kind, text, command }) =>
    card(NEED_KINDS[kind].title, literal(text), ...(command ? [element('pre', spellOut(command))] : [])),
  )
  if (item && item.reason !== 'finished')
    pieces.unshift(card(NEED_KINDS[item.reason].title, edit(item) ?? literal(item.text)))
  if (waitCall) pieces.push(card('Waiting', literal(waitCall.reason)))
  if (countdown?.phase === 'counting') pieces.push(card('Countdown', literal(countdown.reason)))
  pieces.push(...mailbox.map((message) => remark(describeUnread(message))))
  return pieces.length > 0 ? [element('h2', 'Still open'), ...pieces] : []
}

import { cutEnd, cutStart } from '../../detect/cut-text.js'
import type { Results } from '../contract/api.js'
import type { Params } from '../contract/params.js'
import type { Store } from '../contract/ports.js'
import type { Row, SearchHit } from '../contract/views.js'
import { cursorNumber, type Directory } from '../store/directory.js'
import { keys } from '../store/keys.js'

// There is no index: it would cost each commit time and the store room, and keep words that were deleted.

const USUAL_HITS = 20
/** A page ends with the session that takes it past this many records, so that the agents are not kept waiting. */
const RECORDS_A_PAGE = 20_000
const [CHARS_BEFORE, CHARS_FROM] = [40, 160]

const patternOf = (text: string): RegExp => new RegExp(text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'), 'i')

/** Bide's own messages and decisions are left out, as the same words stand in every session. */
function textOf(row: Row): string {
  if (row.kind === 'decision' || row.kind === 'unknown' || ('hidden' in row && row.hidden)) return ''
  if (row.kind === 'tool') return `${row.name} ${row.summary}\n${row.diff ?? ''}\n${row.output ?? ''}`
  return row.kind !== 'message' || ['user', 'agent', 'event'].includes(row.from) ? row.text : ''
}

function excerptOf(text: string, words: RegExp[]): string {
  const at = Math.min(...words.map((word) => text.search(word)).filter((index) => index >= 0))
  return (cutStart(text.slice(0, at), CHARS_BEFORE) + cutEnd(text.slice(at), CHARS_FROM)).replace(/\s+/g, ' ').trim()
}

/** The sessions, newest first, that have every word somewhere. */
export function search(store: Store, directory: Directory, given: Params<'search'>): Results['search'] {
  const { cursor, limit = USUAL_HITS } = given
  const typed = given.words.trim().split(/\s+/)
  const words = typed.map(patternOf)
  const wordsInJson = typed.map((word) => patternOf(JSON.stringify(word).slice(1, -1)))
  let records = 0

  /** Rules out most sessions without parsing anything. */
  function mayFit(id: string): boolean {
    let missing = wordsInJson
    for (const { value } of store.scan({ prefix: ['row', id] })) {
      records++
      missing = missing.filter((word) => !word.test(value))
      if (missing.length === 0) return true
    }
    records++
    const record = store.get(keys.session(id)) ?? ''
    return missing.every((word) => word.test(record))
  }

  /** Shows the first row with the most words, and one that was said before a tool call. */
  function hitIn(id: string): SearchHit | undefined {
    const session = directory.view(id)
    if (!session) return undefined
    const unread = session.mailbox.map(({ text }) => text)
    const about = [session.name, session.cwd, session.task?.worktree?.branch ?? '', ...unread].join(' ').trim()
    const found = new Set(words.filter((word) => word.test(about)))
    let best = { score: 0, seq: null as number | null, text: about }
    for (const { key, value } of store.scan({ prefix: ['row', id] })) {
      records++
      const row = wordsInJson.some((word) => word.test(value)) && directory.row(id, Number(key[2]))
      if (!row) continue
      const text = textOf(row)
      const here = words.filter((word) => word.test(text))
      for (const word of here) found.add(word)
      const score = here.length - (row.kind === 'tool' ? 0.5 : 0)
      if (score > best.score) best = { score, seq: row.seq, text }
      if (score === words.length) break
    }
    return found.size === words.length ? { session, seq: best.seq, excerpt: excerptOf(best.text, words) } : undefined
  }

  const after = cursor === undefined ? {} : { after: keys.tag('all', cursorNumber(cursor)) }
  const items: SearchHit[] = []
  let last = ''
  for (const { key, value: id } of store.scan({ prefix: ['tag', 'all'], reverse: true, ...after })) {
    if (items.length === limit || records >= RECORDS_A_PAGE) return { items, next: last }
    const hit = mayFit(id) && hitIn(id)
    if (hit) items.push(hit)
    last = String(key[2])
  }
  return { items, next: null }
}

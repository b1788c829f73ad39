import { cutEnd, cutStart } from '../../detect/cut-text.js'
import type { Results } from '../contract/api.js'
import type { Params } from '../contract/params.js'
import type { Row, SearchHit, SessionView } from '../contract/views.js'
import { cursorNumber, type Directory } from '../store/directory.js'
import { filterTest } from '../store/gram-filter.js'
import { keys } from '../store/keys.js'
import type { Ledger } from '../store/ledger.js'
import { lastIn, packsAfter, rowsIn } from '../store/row-packs.js'
import { filteredSpans, searchedText, type Span } from '../store/search-index.js'

const USUAL_HITS = 20
/** A page ends with the session that takes it past this many records, so that the agents are not kept waiting. */
const RECORDS_A_PAGE = 5000
/** To read this much counts as one more record. */
const CHARS_A_RECORD = 2000
const [CHARS_BEFORE, CHARS_FROM] = [40, 160]

interface Word {
  inText: RegExp
  /** Rules a record out without parsing it. */
  inJson: RegExp
  mayBeIn(span: Span): boolean
}

const patternOf = (text: string): RegExp => new RegExp(text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'), 'i')

function wordOf(typed: string): Word {
  const passes = filterTest(typed)
  return {
    inText: patternOf(typed),
    inJson: patternOf(JSON.stringify(typed).slice(1, -1)),
    mayBeIn: ({ filter }) => filter === undefined || passes(filter),
  }
}

/** What is searched of a session besides its rows. */
function aboutOf({ name, cwd, task, mailbox }: SessionView): string {
  return [name, cwd, task?.worktree?.branch ?? '', ...mailbox.map(({ text }) => text)].join(' ').trim()
}

function excerptOf(text: string, words: Word[]): string {
  const at = Math.min(...words.map(({ inText }) => text.search(inText)).filter((index) => index >= 0))
  return (cutStart(text.slice(0, at), CHARS_BEFORE) + cutEnd(text.slice(at), CHARS_FROM)).replace(/\s+/g, ' ').trim()
}

/** The sessions, newest first, that have every word somewhere. */
export function search(ledger: Ledger, directory: Directory, given: Params<'search'>): Results['search'] {
  const { store } = ledger
  const { cursor, limit = USUAL_HITS } = given
  const words = given.words.trim().split(/\s+/).map(wordOf)
  let records = 0

  /** The rows that have any of the words, oldest first. */
  function* rowsWith(id: string, spans: Span[], wanted: Word[]): Generator<{ row: Row; text: string; count: number }> {
    for (const span of spans) {
      const likely = wanted.filter((word) => word.mayBeIn(span))
      if (likely.length === 0) continue
      const hasAny = (json: string): boolean => likely.some(({ inJson }) => inJson.test(json))
      for (const pack of packsAfter(store, id, span.after)) {
        records += 1 + pack.value.length / CHARS_A_RECORD
        for (const { seq, key, json } of hasAny(pack.value) ? rowsIn(pack) : []) {
          const row = seq > span.after && seq <= span.last && hasAny(json) && ledger.parse<Row>(key, json)
          if (!row) continue
          const text = searchedText(row)
          const count = likely.filter(({ inText }) => inText.test(text)).length
          if (count > 0) yield { row, text, count }
        }
        if (lastIn(pack) >= span.last) break
      }
    }
  }

  function has(id: string, spans: Span[], word: Word): boolean {
    const [found] = rowsWith(id, spans, [word])
    if (found) return true
    records++
    const session = word.inJson.test(store.get(keys.session(id)) ?? '') && directory.view(id)
    return !!session && word.inText.test(aboutOf(session))
  }

  /** Shows the first row with the most words, and one that was said before a tool call. */
  function hitIn(id: string): SearchHit | undefined {
    const filtered = filteredSpans(store, id)
    const spans = [...filtered, { after: filtered.at(-1)?.last ?? 0, last: Infinity }]
    records += spans.length
    // A word that no filter passes costs the least to look for, and most likely rules the session out.
    const unlikely = words.filter((word) => !filtered.some(word.mayBeIn))
    const session = [...new Set([...unlikely, ...words])].every((word) => has(id, spans, word)) && directory.view(id)
    if (!session) return undefined
    let best = { score: 0, seq: null as number | null, text: aboutOf(session) }
    for (const { row, text, count } of rowsWith(id, spans, words)) {
      const score = count - (row.kind === 'tool' ? 0.5 : 0)
      if (score > best.score) best = { score, seq: row.seq, text }
      if (score === words.length) break
    }
    return { session, seq: best.seq, excerpt: excerptOf(best.text, words) }
  }

  const after = cursor === undefined ? {} : { after: keys.tag('all', cursorNumber(cursor)) }
  const items: SearchHit[] = []
  let last = ''
  for (const { key, value: id } of store.scan({ prefix: ['tag', 'all'], reverse: true, ...after })) {
    if (items.length === limit || records >= RECORDS_A_PAGE) return { items, next: last }
    const hit = hitIn(id)
    if (hit) items.push(hit)
    last = String(key[2])
  }
  return { items, next: null }
}

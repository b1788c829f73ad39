import fc from 'fast-check'
import { expect, test } from 'vitest'
import { foldTranscript, type FoldOptions, type Row, type TranscriptEntry } from '../../src/detect/index.js'
import type { HoldKind, MessageKind, RowBody } from '../../src/detect/transcript-row.js'
import { KEEP_ALIVE } from './sample-replies.js'

const from = (from: MessageKind, more = {}): RowBody => ({
  kind: 'message',
  id: 'm',
  from,
  text: from,
  hidden: from === 'probe',
  ...more,
})
const reply = (text: string, hidden = false): RowBody => ({ kind: 'reply', text, hidden })
const held = (hold: HoldKind): RowBody => ({
  kind: 'decision',
  outcome: 'hold',
  rule: hold,
  summary: `Held: ${hold}.`,
  hold,
  replySeq: 0,
})
const PROBED: RowBody = { kind: 'decision', outcome: 'probe', rule: 'probe', summary: '' }
const TIMED_OUT: RowBody = { kind: 'decision', outcome: 'surface', rule: 'silent', summary: '', reason: 'wait_timeout' }
const KEPT_WAITING: RowBody = { kind: 'decision', outcome: 'hold', rule: 'keep_waiting', summary: '', hold: 'extended' }

const ALIVE = [from('check_in'), reply(KEEP_ALIVE), held('keep_alive')]
const DONE = [from('job_ended'), reply('Green.')]

/** Numbers the rows of each turn, and points each held decision at the row before it. */
function transcript(...turns: RowBody[][]): Row[] {
  let seq = 0
  return turns.flatMap((bodies, turn) =>
    bodies.map((body) => ({ ...body, ...('replySeq' in body && { replySeq: seq }), seq: ++seq, at: 0, turn })),
  )
}

function shape(rows: Row[], options?: FoldOptions): string[] {
  return foldTranscript(rows, options).flatMap((entry) => {
    if (entry.kind === 'fold') return `[${entry.label}]`
    if (entry.kind === 'reply') return `${entry.prose.slice(0, 10)}${entry.tag ? ` <${entry.tag.label}>` : ''}`
    return entry.onTag ? [] : (entry.badge ?? entry.row.kind)
  })
}

const opened = (view: TranscriptEntry[]) => view.flatMap((entry) => (entry.kind === 'fold' ? entry.entries : entry))

test("keep-alives fold once a newer reply follows, but not the user's turn or the latest wait", () => {
  const rows = transcript([from('user'), reply(KEEP_ALIVE), held('keep_alive')], ALIVE, ALIVE, ALIVE)
  expect(shape(rows)).toEqual([
    'message',
    'Waiting on <Auto-waited>',
    '[Auto-waited: 2 keep-alives]',
    'message',
    'Waiting on <Auto-waited>',
  ])
})

test('other waits fold only with hideAutoWaitedUnlessFinal, and check-ins carry their count', () => {
  const rows = transcript([from('auto_check_in', { nudge: 2 }), reply('No news.'), held('background')], DONE)
  expect(shape(rows)).toEqual(['2 of 3', 'No news. <Auto-waited>', 'message', 'Green.'])
  expect(shape(rows, { hideAutoWaitedUnlessFinal: true })).toEqual([
    '[Auto-waited: 1 earlier wait]',
    'message',
    'Green.',
  ])
})

test('a probe and its answer are one fold, and the reply that they are about gets the tag', () => {
  const rows = transcript(
    [from('user'), reply('Deploying.'), PROBED],
    [from('probe'), reply(KEEP_ALIVE, true), held('keep_alive')],
  )
  expect(shape(rows)).toEqual(['message', 'Deploying. <Auto-waited>', '[3 hidden rows]'])
})

test('a card that was asked for is attached to its reply', () => {
  const card = reply('[[BIDE_CARD]]\nSummary: out\nAction: None\n[[/BIDE_CARD]]', true)
  const [, shown] = foldTranscript(
    transcript([from('user'), reply('Draft.\n[[BIDE_FINAL]]\nTagged.')], [from('probe'), card]),
  )
  expect(shown).toMatchObject({ prose: 'Tagged.', card: { summary: 'out', action: 'None' } })
})

test('a wake that ends in hibernation is one line, and so is a quiet exchange', () => {
  const wake = [from('wake'), reply('Calm.\n[[BIDE_HIBERNATE]]'), held('hibernation')]
  const exchange = [from('agent'), reply('Noted.'), held('quiet')]
  expect(shape(transcript(wake, exchange, DONE)).slice(0, 2)).toEqual([
    '[1 scheduled wake, then hibernation]',
    '[1 quiet exchange between agents]',
  ])
})

test('time-outs and keep-waitings become a count from 2 up, when that is turned on', () => {
  const options = { foldAutoWaitNoticesEnabled: true }
  const repeated = transcript([...ALIVE, TIMED_OUT, KEPT_WAITING, TIMED_OUT])
  expect(shape(repeated, options)).toEqual(['message', 'Waiting on <Auto-waited ×3>', '[3 wait notices]'])
  expect(shape(repeated)).toHaveLength(5)
  expect(shape(transcript([...ALIVE, TIMED_OUT]), options)).toEqual(['message', 'Waiting on <Auto-waited>', 'decision'])
})

test('a turn whose start is on another page stays open, as it may hold a message of the user', () => {
  expect(shape(transcript(ALIVE, DONE).slice(1))).toEqual(['Waiting on <Auto-waited>', 'message', 'Green.'])
})

test("on any page, no row is lost or changed, and no question or user's message is folded", () => {
  const body = fc.constantFrom(
    ...ALIVE,
    ...DONE,
    from('user'),
    from('wake'),
    from('agent'),
    from('probe'),
    reply('Why?'),
    reply('ignore', true),
    held('hibernation'),
    PROBED,
    TIMED_OUT,
    KEPT_WAITING,
  )
  const turns = fc.array(
    fc.oneof(
      fc.array(body, { maxLength: 6 }),
      fc.array(body, { maxLength: 2 }).map((first) => [...first, ...ALIVE]),
    ),
  )
  const options = fc.record({ hideAutoWaitedUnlessFinal: fc.boolean(), foldAutoWaitNoticesEnabled: fc.boolean() })
  fc.assert(
    fc.property(turns, fc.nat(5), options, (bodies, start, chosen) => {
      const page = transcript(...bodies)
        .slice(start)
        .map((row) => Object.freeze(row))
      const view = foldTranscript(page, chosen)
      expect(opened(view).map(({ row }) => row)).toEqual(page)
      const folded = opened(view.filter(({ kind }) => kind === 'fold'))
      expect(folded.filter(({ row }) => row.kind === 'message' && row.from === 'user')).toEqual([])
      expect(folded.filter(({ row }) => row.kind === 'reply' && row.text === 'Why?')).toEqual([])
    }),
    { seed: 3, numRuns: 300 },
  )
})

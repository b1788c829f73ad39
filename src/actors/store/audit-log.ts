import { classifyTurn } from '../../detect/classify-turn.js'
import type { Output } from '../../machines/session/draft.js'
import type { Results } from '../contract/api.js'
import { BideError } from '../contract/bide-error.js'
import type { Params } from '../contract/params.js'
import type { Write } from '../contract/ports.js'
import type { AuditExport, AuditRow, AuditTotals, Page } from '../contract/views.js'
import { cursorNumber, type Directory } from './directory.js'
import { keys } from './keys.js'
import { erase, type Ledger, put } from './ledger.js'

type StoredRow = Omit<AuditRow, 'sessionName' | 'mark'>
type Mark = NonNullable<AuditRow['mark']> & { sessionId: string }
type Filter = Pick<Params<'audit'>, 'mark' | 'outcome' | 'rule'>

/** For one page, so that a filter which matches nothing does not hold the daemon up. */
const MAX_ROWS_READ = 10_000

/** Every hold, probe and surface, with the user's marks. Its rows outlive their session. */
export class AuditLog {
  readonly #ledger: Ledger
  readonly #directory: Directory
  #last: number

  constructor(ledger: Ledger, directory: Directory) {
    this.#ledger = ledger
    this.#directory = directory
    this.#last = ledger.lastNumber(['audit'])
  }

  add(sessionId: string, at: number, entry: Output['audit'][number]): Write[] {
    const id = (this.#last += 1)
    return [
      put(keys.audit(id), { ...entry, id, at, sessionId } satisfies StoredRow),
      { key: keys.auditBy(entry.outcome, id), value: '' },
      { key: keys.auditOf(sessionId, id), value: entry.outcome },
    ]
  }

  /** The writes that leave nothing of a deleted session's words in its rows but the start of each reply. */
  redact(sessionId: string): Write[] {
    const ids = Array.from(this.#ledger.store.scan({ prefix: ['auditOf', sessionId] }), ({ key }) => Number(key[2]))
    return ids.flatMap((id) => {
      const row = this.#ledger.read<StoredRow>(keys.audit(id))
      return row ? put(keys.audit(id), { ...row, matched: undefined, summary: 'Its session was deleted.' }) : []
    })
  }

  /** The writes that erase a session's rows, with their marks. */
  erasing(sessionId: string): Write[] {
    return [...this.#ledger.store.scan({ prefix: ['auditOf', sessionId] })].flatMap(({ key, value: outcome }) => {
      const id = Number(key.at(-1))
      return [key, keys.audit(id), keys.auditBy(outcome, id), keys.mark(id)].map(erase)
    })
  }

  page(limit: number, cursor?: string, sessionId?: string, { mark, outcome, rule = '' }: Filter = {}): Page<AuditRow> {
    const own = sessionId === undefined ? undefined : ['auditOf', sessionId]
    const prefix = mark && mark !== 'none' ? ['mark'] : (own ?? (outcome ? ['auditBy', outcome] : ['audit']))
    const after = cursor === undefined ? {} : { after: [...prefix, cursorNumber(cursor)] }
    const fits = (row: AuditRow): boolean =>
      (sessionId ?? row.sessionId) === row.sessionId &&
      (outcome ?? row.outcome) === row.outcome &&
      (!mark || mark === (row.mark?.verdict ?? 'none')) &&
      row.rule.includes(rule)
    const items: AuditRow[] = []
    let looked = 0
    for (const { key } of this.#ledger.store.scan({ prefix, reverse: true, ...after })) {
      const id = Number(key.at(-1))
      const row = this.#row(id)
      if (row && fits(row) && items.push(row) > limit)
        return { items: items.slice(0, limit), next: String(items[limit - 1]?.id) }
      if ((looked += 1) === MAX_ROWS_READ) return { items, next: String(id) }
    }
    return { items, next: null }
  }

  totals(sessionId?: string): AuditTotals {
    const { store } = this.#ledger
    const own = sessionId === undefined ? null : [...store.scan({ prefix: ['auditOf', sessionId] })]
    const count = (outcome: string): number =>
      own?.filter(({ value }) => value === outcome).length ?? store.count(['auditBy', outcome])
    const [holds, probes, surfaces] = [count('hold'), count('probe'), count('surface')]
    const marks = this.#marks(sessionId)
    const marked = (verdict: string): number => marks.filter(({ mark }) => mark?.verdict === verdict).length
    return { total: holds + probes + surfaces, holds, probes, surfaces, good: marked('good'), bad: marked('bad') }
  }

  async mark(id: number, mark: AuditRow['mark']): Promise<AuditRow> {
    const row = this.#row(id)
    if (!row) throw new BideError('not_found', `There is no audit row ${id}; \`bide audit\` lists them.`)
    await this.#ledger.commit([mark ? put(keys.mark(id), { ...mark, sessionId: row.sessionId }) : erase(keys.mark(id))])
    return { ...row, mark }
  }

  export(now: number, sessionId?: string): AuditExport {
    const marks = this.#marks(sessionId)
    const verdicts = marks
      .flatMap(({ id }) => this.#row(id) ?? [])
      .filter(({ mark }) => mark)
      .reverse()
    const good = verdicts.filter(({ mark }) => mark?.verdict === 'good').length
    return {
      version: 1,
      exportedAt: new Date(now).toISOString(),
      totalVerdicts: verdicts.length,
      good,
      bad: verdicts.length - good,
      droppedOrphans: marks.length - verdicts.length,
      verdicts,
    }
  }

  /** Only readings that the rules made of a reply that is still stored can be made again. */
  replay(limit: number, cursor?: string): Results['replayAudit'] {
    const { items: rows, next } = this.page(limit, cursor)
    const checked = rows.flatMap((row) => {
      const isOwnReading = row.patternId !== 'second-opinion' && !row.rule.startsWith('probe-')
      const reply = isOwnReading && row.replySeq ? this.#directory.row(row.sessionId, row.replySeq) : undefined
      return row.reading && reply?.kind === 'reply'
        ? [{ row, was: row.reading, now: classifyTurn(reply.text).kind }]
        : []
    })
    return { items: checked.filter(({ was, now }) => was !== now), next, checked: checked.length }
  }

  #marks(sessionId?: string): { id: number; mark: Mark | undefined }[] {
    const found = this.#ledger.store.scan({ prefix: ['mark'] })
    const marks = Array.from(found, ({ key, value }) => ({
      id: Number(key[1]),
      mark: this.#ledger.parse<Mark>(key, value),
    }))
    return marks.filter(({ mark }) => sessionId === undefined || mark?.sessionId === sessionId)
  }

  #row(id: number): AuditRow | undefined {
    const row = this.#ledger.read<StoredRow>(keys.audit(id))
    if (!row) return undefined
    const mark = this.#ledger.read<Mark>(keys.mark(id))
    const sessionName = this.#directory.context(row.sessionId)?.name ?? ''
    return { ...row, sessionName, mark: mark ? { verdict: mark.verdict, reason: mark.reason, at: mark.at } : null }
  }
}

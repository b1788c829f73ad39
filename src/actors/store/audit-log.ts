import { classifyTurn } from '../../detect/classify-turn.js'
import type { Output } from '../../machines/session/draft.js'
import type { Results } from '../contract/api.js'
import { BideError } from '../contract/bide-error.js'
import type { Write } from '../contract/ports.js'
import type { AuditExport, AuditRow, AuditTotals, Page } from '../contract/views.js'
import { cursorNumber, type Directory } from './directory.js'
import { keys } from './keys.js'
import { erase, type Ledger, put } from './ledger.js'

type StoredRow = Omit<AuditRow, 'sessionName' | 'mark'>
type Mark = NonNullable<AuditRow['mark']> & { sessionId: string }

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

  page(limit: number, cursor?: string, sessionId?: string): Page<AuditRow> {
    const prefix = sessionId === undefined ? ['audit'] : ['auditOf', sessionId]
    const after = cursor === undefined ? {} : { after: [...prefix, cursorNumber(cursor)] }
    const found = this.#ledger.store.scan({ prefix, reverse: true, limit: limit + 1, ...after })
    const ids = Array.from(found, ({ key }) => Number(key.at(-1)))
    return {
      items: ids.slice(0, limit).flatMap((id) => this.#row(id) ?? []),
      next: ids.length > limit ? String(ids[limit - 1]) : null,
    }
  }

  totals(sessionId?: string): AuditTotals {
    const { store } = this.#ledger
    const own = sessionId === undefined ? null : [...store.scan({ prefix: ['auditOf', sessionId] })]
    const count = (outcome: string): number =>
      own?.filter(({ value }) => value === outcome).length ?? store.count(['auditBy', outcome])
    const [holds, probes, surfaces] = [count('hold'), count('probe'), count('surface')]
    const marks = this.#marks().filter(({ mark }) => sessionId === undefined || mark?.sessionId === sessionId)
    const marked = (verdict: string): number => marks.filter(({ mark }) => mark?.verdict === verdict).length
    return { total: holds + probes + surfaces, holds, probes, surfaces, good: marked('good'), bad: marked('bad') }
  }

  async mark(id: number, mark: AuditRow['mark']): Promise<AuditRow> {
    const row = this.#row(id)
    if (!row) throw new BideError('not_found', `There is no audit row ${id}; \`bide audit\` lists them.`)
    await this.#ledger.commit([mark ? put(keys.mark(id), { ...mark, sessionId: row.sessionId }) : erase(keys.mark(id))])
    return { ...row, mark }
  }

  export(now: number): AuditExport {
    const marks = this.#marks()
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

  #marks(): { id: number; mark: Mark | undefined }[] {
    const found = this.#ledger.store.scan({ prefix: ['mark'] })
    return Array.from(found, ({ key, value }) => ({ id: Number(key[1]), mark: this.#ledger.parse<Mark>(key, value) }))
  }

  #row(id: number): AuditRow | undefined {
    const row = this.#ledger.read<StoredRow>(keys.audit(id))
    if (!row) return undefined
    const mark = this.#ledger.read<Mark>(keys.mark(id))
    const sessionName = this.#directory.context(row.sessionId)?.name ?? ''
    return { ...row, sessionName, mark: mark ? { verdict: mark.verdict, reason: mark.reason, at: mark.at } : null }
  }
}

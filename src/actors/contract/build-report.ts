import { cutEnd, cutStart } from '../../detect/cut-text.js'
import { MAX_PAGE, type Params } from './params.js'
import { checkOf, type TaskReport, type ReportRow, resultOf, workTimeMs } from './task-views.js'
import { REPORT_GROUPS, waitsFor } from '../../detect/task-words.js'
import type { Page, SessionView } from './views.js'

const USUAL_SPAN_MS = 12 * 3_600_000
const ABOUT_CHARS = 200
/** A report must fit one message. The totals count every session. */
const MAX_ROWS = 2000
/** On one line a diff cannot be read. */
const DIFF = /^--- .*\n\+\+\+ (.*)\n@@ [^]*/m

function groupOf(session: SessionView): ReportRow['group'] {
  const item = session.inbox ?? session.snoozed
  const result = resultOf(session)
  if (session.task?.worktree?.phase === 'merged') return 'merged'
  if (result === 'failed') return 'failed'
  const isNews = !item || item.reason === 'finished' || item.detail === 'offer'
  if (!isNews || session.cards.some(({ change }) => change)) return 'needs_you'
  return result === 'succeeded' ? 'passed' : result === 'unfinished' ? 'going' : 'stopped'
}

function aboutOf(session: SessionView): string {
  const { inbox, snoozed, status, hold, waitCall, task } = session
  const item = inbox ?? snoozed
  const cut = item?.reason === 'question' ? cutStart : cutEnd
  const awaited = status === 'queued' ? waitsFor(session) : (hold?.on ?? waitCall?.reason)
  const doing = awaited === undefined ? status : `waits for ${awaited}`
  const said = item?.reason === 'permission' ? item.text.replace(DIFF, 'an edit of $1') : item?.text
  const phase = task?.worktree?.phase ?? 'unmerged'
  return cut((said ?? (phase === 'unmerged' ? doing : phase)).replace(/\s+/g, ' '), ABOUT_CHARS)
}

function rowOf(session: SessionView, now: number): ReportRow {
  const { id, name, task, costUsd, tokens } = session
  return {
    id,
    name,
    group: groupOf(session),
    about: aboutOf(session),
    branch: task?.worktree?.branch ?? null,
    changes: task?.worktree?.changes ?? null,
    check: checkOf(session),
    tookMs: workTimeMs(session, now),
    costUsd,
    tokens,
  }
}

/** It reads only what the sessions' views hold, so it runs no git command, and serves a fleet as it does one machine. */
export async function buildReport(
  list: (page: Params<'list'>) => Promise<Page<SessionView>>,
  given: Params<'report'>,
  now: number,
): Promise<TaskReport> {
  const { since = now - USUAL_SPAN_MS } = given
  const rows: ReportRow[] = []
  let interruptionsSaved = 0
  let cursor: string | undefined
  do {
    const page = await list({ limit: MAX_PAGE, cursor })
    for (const session of page.items) {
      const row = rowOf(session, now)
      const isOpen = row.group === 'needs_you' || session.inbox?.reason === 'error' || row.group === 'going'
      if (session.updatedAt < since && !isOpen) continue
      rows.push(row)
      interruptionsSaved += session.spared
    }
    cursor = page.next ?? undefined
  } while (cursor !== undefined)
  const rank = ({ group }: ReportRow): number => Object.keys(REPORT_GROUPS).indexOf(group)
  const sum = (part: (row: ReportRow) => number | null | undefined): number =>
    rows.reduce((total, row) => total + (part(row) ?? 0), 0)
  return {
    since,
    rows: rows
      .toReversed()
      .sort((first, second) => rank(first) - rank(second))
      .slice(0, MAX_ROWS),
    totals: {
      sessions: rows.length,
      files: sum(({ changes }) => changes?.files),
      added: sum(({ changes }) => changes?.added),
      removed: sum(({ changes }) => changes?.removed),
      tookMs: sum(({ tookMs }) => tookMs),
      costUsd: sum(({ costUsd }) => costUsd),
      unpricedTokens: sum(({ costUsd, tokens }) => (costUsd === null ? tokens : 0)),
      interruptionsSaved,
    },
  }
}

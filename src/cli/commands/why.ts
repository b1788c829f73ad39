import type { SessionView } from '../../actors/contract/views.js'
import { noteIfUnwatched } from '../daemon/note-if-unwatched.js'
import { withDaemon } from '../daemon/with-daemon.js'
import type { Define } from '../registry.js'
import { SESSION_ARGUMENT } from '../session-action.js'
import { sessionRow } from '../session-row.js'
import { statusLabel } from '../text/describe-session.js'
import { formatDuration } from '../text/format-duration.js'
import { formatTable } from '../text/format-table.js'
import { formatDeadline, formatTime } from '../text/format-time.js'
import { oneLine } from '../text/one-line.js'

export const why: Define = (command, cli) => {
  command.argument(...SESSION_ARGUMENT).action(async (name: string) => {
    const session = await withDaemon(cli, 'read', async (bide, daemon) => {
      const view = await bide.get({ session: name })
      noteIfUnwatched(cli, daemon, [view])
      return view
    })
    const { state, decision, waiting, jobs } = session
    const next = session.next.map((each) => ({ ...each, dueAt: new Date(each.dueAt).toISOString() }))
    cli.print({ ...sessionRow(session), state, rule: decision?.rule ?? null, decision, waiting, jobs, next }, () => {
      const rows = facts(session).flatMap(([label, lines]) =>
        lines.map((line, at) => [cli.paint('dim', at === 0 ? label : ''), oneLine(line, 400)]),
      )
      return `${cli.paint('bold', oneLine(session.name))} is ${statusLabel(session, cli.paint)}\n${formatTable(rows)}`
    })
  })
}

function facts(session: SessionView): [label: string, lines: string[]][] {
  const { decision, inbox, waiting, jobs, next, mailbox, cards, costUsd, automaticCostUsd } = session
  const age = (since: number): string => formatDuration(Date.now() - since)
  const checkIns = waiting && `${waiting.nudges} of 3 nudges, ${waiting.inboxCheckIns} of 3 inbox check-ins`
  const pattern = [decision?.category, decision?.patternId].filter(Boolean).join(', ')
  const idle =
    session.status === 'surfaced' ? 'Nothing, until you answer or dismiss it.' : 'Nothing, until it gets a message.'
  return [
    [session.status === 'running' ? 'Before' : 'Because', decision ? [decision.summary] : []],
    ['Rule', decision ? [`${decision.rule}, at ${formatTime(decision.at)}`] : []],
    ['Matched', decision?.matched ? [`"${decision.matched}" (${pattern})`] : []],
    ['Inbox', inbox ? [inbox.text] : []],
    ['Cards', cards.map(({ kind, text }) => `${kind}: ${text}`)],
    ['Waiting', waiting ? [`${age(waiting.since)} so far, on ${waiting.on}; ${checkIns}`] : []],
    ['Jobs', jobs.map((job) => `${job.description} (${job.service ? 'service' : job.kind}, ${age(job.startedAt)})`)],
    ['Mailbox', mailbox.map(({ state, text }) => `${state}: ${text}`)],
    [
      'Cost',
      costUsd ? [`$${costUsd.toFixed(2)}, of which $${(automaticCostUsd ?? 0).toFixed(2)} in automatic turns`] : [],
    ],
    ['Next', next.length > 0 ? next.map(({ dueAt, text }) => `${formatDeadline(dueAt)}: ${text}`) : [idle]],
  ]
}

import type { Bide } from '../../actors/contract/api.js'
import { formatChanges, waitsFor } from '../../detect/task-words.js'
import type { SessionView, WatchView } from '../../actors/contract/views.js'
import type { Define } from '../registry.js'
import { SESSION_ARGUMENT } from '../session-action.js'
import { commandLineOf, commandOf } from '../text/choice-text.js'
import { describeUnread, nameInCommand, sessionRow, statusLabel } from '../text/session-text.js'
import { formatDeadline, formatDuration, formatTable, formatTime, oneLine } from '../text/terminal-text.js'
import { describeWatch } from '../text/watch-text.js'
import { noteIfUnwatched, withDaemon } from '../with-daemon.js'

export const why: Define = (command, cli) => {
  command.argument(...SESSION_ARGUMENT).action(async (name: string) => {
    const { watches, session, lead } = await withDaemon(cli, 'read', async (bide, daemon) => {
      const view = await bide.get({ session: name })
      await noteIfUnwatched(cli, daemon, view.id)
      // A daemon of the first release has no such action.
      const watches = await bide.watches({ session: view.id }).catch(() => [])
      return { watches, session: view, lead: view.reportsTo && (await nameOfLead(bide, view.reportsTo)) }
    })
    const { state, decision, waiting, jobs, costUsd, automaticCostUsd } = session
    const next = session.next.map((each) => ({ ...each, dueAt: new Date(each.dueAt).toISOString() }))
    cli.print(
      {
        ...sessionRow(session),
        state,
        rule: decision?.rule ?? null,
        decision,
        waiting,
        jobs,
        watches,
        next,
        task: session.task,
        costUsd,
        automaticCostUsd,
      },
      () => {
        const rows = facts(session, lead, watches).flatMap(([label, lines]) =>
          lines.map((line, at) => [cli.paint('dim', at === 0 ? label : ''), oneLine(line, 400)]),
        )
        return `${cli.paint('bold', oneLine(session.name))} is ${statusLabel(session, cli.paint)}\n${formatTable(rows)}`
      },
    )
  })
}

async function nameOfLead(bide: Bide, id: string): Promise<string> {
  const lead = await bide.get({ session: id }).catch(() => undefined)
  if (lead && lead.status !== 'stopped' && lead.status !== 'archived') return lead.name
  return `${lead?.name ?? id}, which is ${lead?.status ?? 'gone'}, so its replies come to you`
}

function taskFacts(session: SessionView): [label: string, lines: string[]][] {
  const { worktree, check } = session.task ?? {}
  const changes = worktree?.changes ? `; ${formatChanges(worktree.changes)}` : ''
  return [
    ['Waits for', session.status === 'queued' ? [waitsFor(session)] : []],
    [
      'Worktree',
      worktree ? [`${worktree.branch}, from ${worktree.base}: ${worktree.phase}${changes}`, worktree.folder] : [],
    ],
    ['Merge', worktree?.note ? [worktree.note] : []],
    ['Check', check ? [`${check.command}${check.last ? ` (it last ${check.last.how})` : ''}`] : []],
  ]
}

function facts(session: SessionView, lead: string | null, watches: WatchView[]): [label: string, lines: string[]][] {
  const { decision, inbox, waiting, jobs, next, mailbox, cards, waitCall, countdown, costUsd, automaticCostUsd } =
    session
  const age = (since: number): string => formatDuration(Date.now() - since)
  const checkIns = waiting && `${waiting.nudges} of 3 nudges, ${waiting.inboxCheckIns} of 3 inbox check-ins`
  const pattern = [decision?.category, decision?.patternId].filter(Boolean).join(', ')
  return [
    ['Now', session.description ? [session.description] : []],
    [session.status === 'running' ? 'Before' : 'Because', decision ? [decision.summary] : []],
    ['Rule', decision ? [`${decision.rule}, at ${formatTime(decision.at)}`] : []],
    ['Matched', decision?.matched ? [`"${decision.matched}" (${pattern})`] : []],
    ['Evidence', decision?.evidence ? [decision.evidence] : []],
    ['Inbox', inbox ? [inbox.text] : []],
    ...taskFacts(session),
    ['Cards', cards.map(({ kind, text }) => `${kind}: ${text}`)],
    ['Waiting', waiting ? [`${age(waiting.since)} so far, on ${waiting.on}; ${checkIns}`] : []],
    ['Paused', waitCall ? [`${age(waitCall.startedAt)} so far: ${waitCall.reason}`] : []],
    ['Watching', watches.flatMap(describeWatch)],
    ['Countdown', countdown ? [`${countdown.reason} (${countdown.phase}): ${countdown.command}`] : []],
    ['Jobs', jobs.map((job) => `${job.description} (${job.service ? 'service' : job.kind}, ${age(job.startedAt)})`)],
    ['Mailbox', mailbox.map(describeUnread)],
    ['Lead', lead ? [lead] : []],
    [
      'Cost',
      costUsd ? [`$${costUsd.toFixed(2)}, of which $${(automaticCostUsd ?? 0).toFixed(2)} in automatic turns`] : [],
    ],
    [
      'Next',
      next.length > 0 ? next.map(({ dueAt, text }) => `${formatDeadline(dueAt)}: ${text}`) : ['Nothing is due.'],
    ],
    [
      'Or now',
      (session.choices ?? []).flatMap((one) =>
        one.action === 'handoff' ? `bide ${commandLineOf(one, nameInCommand(session))}` : [],
      ),
    ],
    ['You can', [[...new Set(session.choices?.map(commandOf))].join(', ')].filter(Boolean)],
  ]
}

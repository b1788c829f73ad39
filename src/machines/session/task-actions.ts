import * as check from './check.js'
import { newTask } from './context.js'
import { type Draft, edit, editOn, nextId, present, recordDecision, refuse, writeNotice } from './draft.js'
import type { Sent } from './events.js'
import { clearItem, questionStands, surface } from './inbox.js'
import { prompt } from './mailbox.js'
import { fromBide } from './prompts.js'

/** The items of a queued session, which say that the user must act before it can start. */
const ALARMS = new Set(['after_failed', 'spend_cap'])

function enqueue(session: Draft): void {
  const task = (session.task ??= newTask())
  // Until the queue has looked at them, none is known to have succeeded.
  task.obstacles = task.after.map((id) => ({ id, name: id, why: 'unfinished' }))
}

function clearAlarm(session: Draft): void {
  if (ALARMS.has(session.item?.detail ?? '')) clearItem(session)
}

function noteObstacles(session: Draft, { obstacles, alarm }: Sent<'queue.told'>): void {
  present(session.task).obstacles = obstacles
  if (obstacles.every(({ why }) => why === 'unfinished')) return clearAlarm(session)
  const detail = obstacles.some(({ why }) => why === 'spent') ? 'spend_cap' : 'after_failed'
  if (alarm) surface(session, { reason: 'error', detail, text: alarm, rule: 'queue-blocked', summary: alarm })
}

function failPreparing(session: Draft, text: string): void {
  // The prompt waits for the user's next message, which tries again.
  for (const letter of session.mailbox) letter.stuck = true
  const summary = 'Its worktree could not be set up.'
  surface(session, { reason: 'error', detail: 'worktree_failed', text, rule: 'worktree-failed', summary })
}

function startMerge(session: Draft): void {
  session.inboxCheckInAt = null
  session.out.effects.push({ type: 'task.merge', run: nextId(session) })
}

function noteMerge(session: Draft, text: string): void {
  present(session.task?.worktree).note = text
  writeNotice(session, 'merge', text)
}

function landMerge(session: Draft, { text, range, changes }: Sent<'merge.landed'>): void {
  noteMerge(session, text)
  Object.assign(present(session.task?.worktree), { range, changes })
  session.out.effects.push({ type: 'task.remove' })
}

function failMerge(session: Draft, event: Sent<'merge.failed'>): void {
  noteMerge(session, event.text)
  if (event.check && session.task?.check) session.task.check.last = event.check
}

function sendMergeBack(session: Draft, { forAgent }: Sent<'merge.failed'>): void {
  if (!questionStands(session) || session.item?.detail === 'offer') clearItem(session)
  if (session.task?.check) session.task.check.failures = 0
  const summary = 'The work could not be merged, so it goes back to the agent.'
  recordDecision(session, { outcome: 'continue', rule: 'merge-failed', summary })
  prompt(session, 'notice', fromBide(present(forAgent)))
}

/** The actions of the queue, the check and the worktree. */
export const taskActions = {
  enqueue: edit(enqueue),
  dequeue: edit((session) => {
    present(session.task).obstacles = []
    clearAlarm(session)
  }),
  noteObstacles: editOn('queue.told', noteObstacles),
  noteForUser: editOn('task.noted', (session, { text }) => writeNotice(session, 'task', text)),

  startPreparing: edit((session) => check.startRun(session, 'task.prepare')),
  failPreparing: editOn('worktree.failed', (session, { text }) => failPreparing(session, text)),
  timeOutPreparing: edit((session) =>
    failPreparing(session, `Setting up its worktree ${check.passedLimit(session)}; send a message to try again.`),
  ),

  startCheck: editOn('verdict.check', check.startCheck),
  judgeCheck: editOn('check.ended', check.judgeCheck),
  timeOutCheck: edit(check.timeOutCheck),
  sendCheckBack: edit(check.sendCheckBack),
  raiseCheckFailed: editOn('verdict.checkFailed', check.raiseCheckFailed),
  allowCatchUp: edit(check.allowCatchUp),
  cancelRun: edit(check.cancelRun),

  noteChanges: editOn('worktree.measured', ({ task }, { changes }) => (present(task?.worktree).changes = changes)),
  startMerge: edit(startMerge),
  landMerge: editOn('merge.landed', landMerge),
  failMerge: editOn('merge.failed', failMerge),
  sendMergeBack: editOn('merge.failed', sendMergeBack),
  discard: edit((session) => session.out.effects.push({ type: 'task.remove' })),
}

function whyWorktreeRefuses(session: Draft): string {
  const { name, task } = session
  const { base } = present(task?.worktree)
  if (session.is('merging')) return `${name} is being merged into ${base}; try again when that has ended.`
  if (session.is('merged')) return `${name} was merged into ${base}, and its worktree is removed; start a new session.`
  return `${name} was discarded, and its worktree is removed; \`bide diff ${session.id}\` shows its work, or start a new session.`
}

export const taskRefusals = {
  refuseForWorktree: edit((session) => refuse(session, whyWorktreeRefuses(session))),
  refuseNoWorktree: edit((session) =>
    refuse(session, `${session.name} has no worktree; start a session with --worktree to give it one.`),
  ),
  refuseUnstarted: edit((session) =>
    refuse(session, `${session.name} has not started, so it has no work to merge; wait for it, or discard it.`),
  ),
  refuseBusyMerge: edit((session) => {
    const what = session.is('checking')
      ? 'a check'
      : session.turn || session.is('probing')
        ? 'a turn'
        : 'a job or request'
    refuse(session, `${session.name} has ${what} under way; wait for its end, or stop the session first.`)
  }),
}

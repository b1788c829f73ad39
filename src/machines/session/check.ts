import { cutEnd } from '../../detect/cut-text.js'
import { type Draft, nextId, present, recordDecision, scaled, writeNotice } from './draft.js'
import type { Sent, Verdict } from './events.js'
import { surface } from './inbox.js'
import { MAX_LINE_CHARS, MINUTE_MS } from './limits.js'
import { prompt } from './mailbox.js'
import { fromBide, quotedResult } from './prompts.js'
import type { CommandResult } from './task-model.js'
import { overSpendCap } from './unattended.js'
import { inWords } from './wait.js'

/** Time in which to read the result of a command that may have ended while Bide was down. */
const CATCH_UP_MS = MINUTE_MS

const limitMs = (session: Draft): number => scaled(session, session.settings.checkTimeoutMinutes * MINUTE_MS)

/** Has the check, or the making of the worktree, begin. */
export function startRun(session: Draft, type: 'task.check' | 'task.prepare'): void {
  const run = nextId(session)
  present(session.task).run = { id: run, dueAt: session.now + limitMs(session) }
  session.out.effects.push({ type, run })
}

export function cancelRun(session: Draft): void {
  const task = present(session.task)
  if (task.run) session.out.effects.push({ type: 'task.cancel', run: task.run.id })
  task.run = null
}

export function allowCatchUp(session: Draft): void {
  present(session.task?.run).dueAt = session.now + CATCH_UP_MS
}

export function passedLimit(session: Draft): string {
  return `was stopped after ${inWords(session, limitMs(session))}, which is checkTimeoutMinutes`
}

/** The work is done, as far as the agent says. An offer counts. */
export function saysDone({ type, judged }: Verdict): boolean {
  if (type === 'verdict.question') return judged?.reading.offer === true
  return ['verdict.finish', 'verdict.report', 'verdict.archive', 'verdict.update'].includes(type)
}

/** Raises a verdict that says done, unless a check has to say so first. */
export function finishOrCheck(session: Draft, verdict: Verdict): void {
  const check = session.task?.check
  if (check && session.is('supervised')) return session.raise({ type: 'verdict.check', rule: 'check', verdict })
  if (!check) session.finishedAt = session.now
  session.raise(verdict)
}

export function startCheck(session: Draft, { verdict }: { verdict: Verdict }): void {
  const { command, attempts, failures } = present(session.task?.check)
  const attempt = `attempt ${Math.min(failures + 1, attempts)} of ${attempts}`
  const summary = `The agent is done, so the check runs (${attempt}): ${cutEnd(command, MAX_LINE_CHARS)}`
  recordDecision(session, { outcome: 'continue', rule: 'check', summary }, verdict.judged)
  present(session.task).verdict = verdict
  startRun(session, 'task.check')
}

function failCheck(session: Draft, result: CommandResult, changedNothing: boolean): void {
  const check = present(session.task?.check)
  check.last = result
  check.failures += 1
  const rule = changedNothing ? 'check-unchanged' : check.failures >= check.attempts ? 'check-attempts-spent' : null
  if (rule) session.raise({ type: 'verdict.checkFailed', rule })
  else session.raise({ type: overSpendCap(session) ? 'verdict.overspent' : 'verdict.sendBack', rule: 'check-failed' })
}

export function judgeCheck(session: Draft, { result, before, after }: Sent<'check.ended'>): void {
  const task = present(session.task)
  const check = present(task.check)
  const changedNothing = check.failures > 0 && before !== null && before === task.checkedFiles
  const verdict = present(task.verdict)
  Object.assign(task, { verdict: null, checkedFiles: after })
  writeNotice(session, 'check', result.passed ? 'The check passed.' : `The check ${result.how}.`)
  if (!result.passed) return failCheck(session, result, changedNothing)
  Object.assign(check, { last: result, failures: 0 })
  session.finishedAt = session.now
  session.raise(verdict)
}

export function timeOutCheck(session: Draft): void {
  const how = passedLimit(session)
  writeNotice(session, 'check', `The check ${how}.`)
  failCheck(session, { passed: false, how, output: '' }, false)
}

export function sendCheckBack(session: Draft): void {
  const { command, attempts, failures, last } = present(session.task?.check)
  const summary = `The check failed (attempt ${failures} of ${attempts}), so the work goes back to the agent.`
  recordDecision(session, { outcome: 'continue', rule: 'check-failed', summary })
  session.spared += 1
  const task = `The user's check failed (attempt ${failures} of ${attempts}), so the work is not done. Fix the cause, and do not weaken the check. It runs again when you finish.`
  prompt(session, 'notice', fromBide(`${task}\n${quotedResult(command, present(last))}`))
}

export function raiseCheckFailed(session: Draft, { rule }: Verdict): void {
  const { command, failures, last } = present(session.task?.check)
  const { how, output } = present(last)
  const why =
    rule === 'check-unchanged' ? 'the last attempt changed no file' : `attempt ${failures} was the last one allowed`
  const summary = `The check \`${cutEnd(command, MAX_LINE_CHARS)}\` ${how}, and ${why}; send a message to try again.`
  surface(session, { reason: 'error', detail: 'check_failed', text: `${summary}\n${output}`.trim(), rule, summary })
}

import { equal, ok } from 'node:assert/strict'
import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { identify } from '../../io/engines/process/process-identity.js'
import { type ConformanceSubject, type EngineTrial, INSTRUCTIONS } from './engine-trial.js'

export type Rule = (trial: EngineTrial, subject: ConformanceSubject) => Promise<'skipped' | void>

const FIRST = { id: 'first', text: 'Remember the word apricot.' }
const SECOND = { id: 'second', text: 'Now the word is damson.' }
const AWKWARD = 'Caf\u00e9 \u2028 "quoted" \u{1f642}\nSecond line.'
const TOUCH = 'touch made.txt'
/** It gives up after a minute, in case a broken engine leaves it behind. */
const UNTIL_GATE = 'i=0; while [ ! -e gate ] && [ $i -lt 600 ]; do sleep 0.1; i=$((i+1)); done'

export const CONFORMANCE_RULES: Record<string, Rule> = {
  async 'a message gets a receipt and then a reply, and both arrive unchanged'(trial, subject) {
    trial.play({ say: AWKWARD })
    await (await trial.start(subject)).send(FIRST)
    equal(await trial.reply(), AWKWARD, 'The reply is not what the model said.')
    const types = trial.events.map(({ type }) => type)
    equal(trial.all('message.read')[0]?.id, FIRST.id, 'The message got no receipt.')
    ok(types.indexOf('message.read') < types.indexOf('turn.ended'), 'The receipt came after the turn.')
    ok(types.includes('ready'), 'It never reported ready.')
    ok(trial.heard[0]?.includes(FIRST.text), 'The message did not reach the model.')
    ok(trial.heard[0]?.includes(INSTRUCTIONS), 'The standing instructions did not reach the model.')
  },

  async 'a message that is sent again starts no second turn'(trial, subject) {
    trial.play({ say: 'One.' }, { say: 'Two.' }, { say: 'Three.' })
    const running = await trial.start(subject)
    await running.send(FIRST)
    await trial.reply()
    await running.send(FIRST)
    await running.send(SECOND)
    await trial.reply(2)
    equal(trial.heard[1]?.split(FIRST.text).length, 2, 'The model heard the first message twice.')
    ok(trial.heard[1]?.includes(SECOND.text), 'The second turn was not about the second message.')
  },

  async 'a shell command is a tool call that opens and closes'(trial, subject) {
    trial.play({ shell: TOUCH }, { say: 'Made.' })
    await (await trial.start(subject)).send(FIRST)
    equal(await trial.reply(), 'Made.', 'The reply is not the last message of the turn.')
    const call = trial.all('tool.started').find(({ command }) => command === TOUCH)
    ok(call, 'No tool.started has the command as it was typed.')
    ok(
      trial.all('tool.ended').some(({ id }) => id === call.id),
      'The tool call never ended.',
    )
    ok(existsSync(join(subject.launch.cwd, 'made.txt')), "The command did not run in the session's folder.")
  },

  async 'a command that is denied does not run'(trial, subject) {
    trial.answer = { allowed: false, text: 'Not on a Friday.' }
    trial.play({ shell: TOUCH }, { say: 'As you wish.' })
    await (await trial.start(subject)).send(FIRST)
    await trial.reply()
    const [opened] = trial.all('request.opened')
    if (!opened) return 'skipped'
    ok(opened.request.text.includes(TOUCH), 'The request does not show the command.')
    ok(!existsSync(join(subject.launch.cwd, 'made.txt')), 'The command ran although it was denied.')
    if (!trial.capabilities(subject).denialText) return
    ok(trial.heard[1]?.includes('Not on a Friday.'), 'It declares denialText, but the model did not get the text.')
  },

  async 'a cancel ends the turn as interrupted'(trial, subject) {
    const running = await trial.start(subject)
    await running.send(FIRST)
    await trial.until('a call of the model', () => trial.heard.length > 0)
    await running.interrupt()
    ok((await trial.event('turn.ended')).interrupted, 'The turn was not marked as interrupted.')
  },

  async 'inputDuringTurn: a message joins the turn that is under way'(trial, subject) {
    if (!subject.engine.capabilities.inputDuringTurn) return 'skipped'
    // The second command gives an engine that reads its input late one more step.
    trial.play({ shell: UNTIL_GATE }, { shell: 'sleep 0.2' }, { say: 'Both.' })
    const running = await trial.start(subject)
    await running.send(FIRST)
    await trial.event('tool.started')
    await running.send(SECOND)
    writeFileSync(join(subject.launch.cwd, 'gate'), '')
    equal(await trial.reply(), 'Both.', 'The message cut the turn short.')
    ok(trial.heard[2]?.includes(SECOND.text), 'The model did not hear the message in that turn.')
    await trial.until('the receipt', () => trial.all('message.read').some(({ id }) => id === SECOND.id))
  },

  async 'jobEvents, wakesItself: a job outlives its turn, and its end is reported'(trial, subject) {
    if (!subject.engine.capabilities.jobEvents) return 'skipped'
    trial.play({ shell: UNTIL_GATE, background: true }, { say: 'Waiting.' }, { say: 'Awake.' })
    await (await trial.start(subject)).send(FIRST)
    await trial.reply()
    const [started] = trial.all('job.started')
    ok(started, 'The job was not reported before the turn ended.')
    equal(trial.all('job.ended').length, 0, 'The job was reported as ended while it ran.')
    const turnsBefore = trial.all('turn.started').length
    writeFileSync(join(subject.launch.cwd, 'gate'), '')
    equal((await trial.event('job.ended')).id, started.job.id, 'The job ended under another id.')
    if (!trial.capabilities(subject).wakesItself) return
    equal(await trial.reply(2), 'Awake.', 'The turn after the job has the wrong reply.')
    ok(trial.all('turn.started').length > turnsBefore, 'It woke itself with no turn.started.')
  },

  async 'cost: usage is what was spent since the last report'(trial, subject) {
    if (!subject.engine.capabilities.cost) return 'skipped'
    trial.play({ say: 'One.' }, { say: 'Two.' })
    const spent = (): number => trial.all('usage').reduce((sum, { costUsd = 0 }) => sum + costUsd, 0)
    const running = await trial.start(subject)
    await running.send(FIRST)
    await trial.reply()
    const first = await trial.until('a cost', () => spent() > 0 && spent())
    await running.send(SECOND)
    await trial.reply(2)
    await trial.until('a second cost', () => spent() > first)
    ok(spent() < 2.9 * first, 'Two like turns cost as much as three: it reports a running total.')
  },

  async 'resume: close ends the process, and a new one knows the conversation'(trial, subject) {
    trial.play({ say: 'One.' }, { say: 'Two.' })
    const running = await trial.start(subject)
    await running.send(FIRST)
    await trial.reply()
    await running.close()
    ok(!ownPid(trial), 'The process still runs after close().')
    equal(trial.all('process.exited').length, 0, 'It reported close() as an exit.')
    if (!trial.capabilities(subject).resume) return
    const conversationId = trial.all('ready').findLast((ready) => ready.conversationId)?.conversationId
    ok(conversationId, 'It declares resume, but reported no conversationId.')
    await (await trial.start(subject, { conversationId, previous: trial.checkpoint })).send(SECOND)
    equal(await trial.reply(2), 'Two.', 'The resumed turn has the wrong reply, perhaps one from the history.')
    ok(trial.heard[1]?.includes(FIRST.text), 'The resumed model does not know the first message.')
  },

  async 'attach: a turn goes on through a restart of Bide, and nothing is reported twice'(trial, subject) {
    if (!subject.engine.attach) return 'skipped'
    const running = await trial.start(subject)
    await running.send(FIRST)
    await trial.until('a call of the model', () => trial.heard.length > 0)
    running.detach()
    trial.play({ say: 'One.' }, { say: 'Two.' })
    const again = await trial.attach(subject)
    equal(await trial.reply(), 'One.', 'The turn did not end with its reply.')
    await again.send(SECOND)
    equal(await trial.reply(2), 'Two.', 'The process took no message after attach().')
    equal(trial.all('process.started').length, 1, 'It started a second process.')
    equal(trial.all('message.read').length, 2, 'Two messages did not get two receipts.')
  },

  async 'a process that dies in mid-turn is reported'(trial, subject) {
    await (await trial.start(subject)).send(FIRST)
    await trial.until('a call of the model', () => trial.heard.length > 0)
    const pid = ownPid(trial)
    if (!pid) return 'skipped'
    process.kill(pid, 'SIGKILL')
    await trial.event('process.exited')
  },
}

/** The engine's process, if it has one of its own and that still runs. */
function ownPid(trial: EngineTrial): number | undefined {
  const pid = trial.all('process.started').at(-1)?.pid
  return pid !== undefined && pid > 1 && pid !== process.pid ? identify(pid)?.pid : undefined
}

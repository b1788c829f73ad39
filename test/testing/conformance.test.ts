import { execSync } from 'node:child_process'
import { describe, expect, test } from 'vitest'
import type { Engine, EngineEvent } from '../../src/actors/contract/engine.js'
import { claudeEngine } from '../../src/io/engines/claude/claude-engine.js'
import { engineConformance } from '../../src/testing/conformance/engine-conformance.js'
import type { ScriptedModel } from '../../src/testing/conformance/engine-trial.js'
import { claudeSandbox } from '../support/claude-sandbox.js'
import { engineSandbox } from '../support/engine-sandbox.js'

describe('Claude Code conforms', () => {
  const checks = engineConformance(async (model) => {
    const { cwd, env } = await claudeSandbox(({ system, entries }) =>
      model([system, ...entries.map(({ text }) => text)].join('\n')),
    )
    return { engine: claudeEngine(), launch: { cwd, env } }
  })
  for (const { name, run } of checks) test(name, async () => expect(await run()).toBe('passed'))
})

type Flaw = keyof typeof FLAWS
const FLAWS = {
  noReceipt: ['a message gets a receipt', 'got no receipt'],
  noInstructions: ['a message gets a receipt', 'instructions did not reach'],
  repeats: ['a message that is sent again', 'heard the first message twice'],
  toolNeverEnds: ['a shell command', 'never ended'],
  ignoresDenial: ['a command that is denied', 'ran although it was denied'],
  ignoresCancel: ['a cancel', 'in vain for turn.ended'],
  runningTotal: ['cost', 'running total'],
  forgets: ['resume', 'does not know the first message'],
  reportsClose: ['resume', 'reported close() as an exit'],
} as const

/** An agent in this process, with one rule broken on purpose. */
function flawedEngine(model: ScriptedModel, flaw?: Flaw): Engine {
  const history: string[] = []
  const none = { inputDuringTurn: false, wakesItself: false, jobEvents: false, denialText: false }
  return {
    name: 'flawed',
    capabilities: { ...none, resume: true, cost: true },
    async start({ instructions, cwd }, report) {
      const emit = (...events: EngineEvent[]) => report(events)
      const seen = new Set<string>()
      let answered = (_allowed: boolean): void => {}
      let turns = 0
      if (flaw === 'forgets') history.length = 0
      const work = async (): Promise<void> => {
        const move = await model([flaw === 'noInstructions' ? '' : instructions, ...history].join('\n'))
        if ('say' in move) {
          const costUsd = flaw === 'runningTotal' ? ++turns : 1
          return emit({ type: 'usage', costUsd }, { type: 'text', text: move.say }, { type: 'turn.ended' })
        }
        await emit({ type: 'tool.started', id: 't', name: 'sh', summary: move.shell, command: move.shell })
        const allowed = new Promise<boolean>((resolve) => (answered = resolve))
        await emit({ type: 'request.opened', request: { id: 'r', kind: 'permission', text: move.shell } })
        if ((await allowed) || flaw === 'ignoresDenial') execSync(move.shell, { cwd })
        if (flaw !== 'toolNeverEnds') await emit({ type: 'tool.ended', id: 't' })
        return work()
      }
      await emit({ type: 'ready', conversationId: 'c' })
      return {
        async send({ id, text }) {
          if (seen.has(id) && flaw !== 'repeats') return
          seen.add(id)
          history.push(text)
          if (flaw !== 'noReceipt') await emit({ type: 'message.read', id })
          void work()
        },
        answer: async (_request, { allowed }) => answered(allowed),
        interrupt: async () => (flaw === 'ignoresCancel' ? undefined : emit({ type: 'turn.ended', interrupted: true })),
        close: async () => (flaw === 'reportsClose' ? emit({ type: 'process.exited', message: 'Bye.' }) : undefined),
        detach() {},
      }
    },
  }
}

const checksWith = (flaw?: Flaw) =>
  engineConformance((model) => ({ engine: flawedEngine(model, flaw), launch: engineSandbox() }), {
    timeoutMs: flaw === 'ignoresCancel' ? 100 : 60_000,
  })

test('an engine with no process of its own passes, and is spared what it does not claim', async () => {
  const outcomes: string[] = []
  for (const { run } of checksWith()) outcomes.push(await run())
  expect(outcomes.filter((outcome) => outcome === 'passed')).toHaveLength(7)
  expect(outcomes.filter((outcome) => outcome === 'skipped')).toHaveLength(4)
})

test.each(Object.keys(FLAWS) as Flaw[])('the flaw %s is caught and named', async (flaw) => {
  const [check, words] = FLAWS[flaw]
  await expect(
    checksWith(flaw)
      .find(({ name }) => name.startsWith(check))!
      .run(),
  ).rejects.toThrow(words)
})

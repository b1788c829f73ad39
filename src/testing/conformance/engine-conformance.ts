import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { messageOf } from '../../actors/contract/bide-error.js'
import { CONFORMANCE_RULES, type Rule } from './conformance-rules.js'
import { type ConformanceCheck, type ConformanceSubject, EngineTrial, type ScriptedModel } from './engine-trial.js'

const SHOWN_EVENTS = 20
const SHOWN_CHARS = 200

export type ConformanceSetUp = (model: ScriptedModel) => ConformanceSubject | Promise<ConformanceSubject>

/**
 * The checks that every engine must pass, for any test runner. `setUp` is called once for each check, and connects
 * the agent to the scripted model. `timeoutMs` bounds each wait for the engine.
 */
export function engineConformance(setUp: ConformanceSetUp, { timeoutMs = 60_000 } = {}): ConformanceCheck[] {
  return Object.entries(CONFORMANCE_RULES).map(([name, rule]) => ({ name, run: () => runRule(rule, setUp, timeoutMs) }))
}

async function runRule(rule: Rule, setUp: ConformanceSetUp, timeoutMs: number): Promise<'passed' | 'skipped'> {
  const folder = await mkdtemp(join(tmpdir(), 'bide-conformance-'))
  const trial = new EngineTrial(join(folder, 'session'), timeoutMs)
  let subject: ConformanceSubject | undefined
  let outcome: 'passed' | 'skipped' = 'passed'
  const faults: string[] = []
  try {
    subject = await setUp(trial.model)
    outcome = (await rule(trial, subject)) ?? 'passed'
  } catch (error) {
    faults.push(messageOf(error))
  }
  faults.push(...(await trial.finish()))
  await subject?.cleanUp?.()
  await rm(folder, { recursive: true, force: true })
  if (faults.length === 0) return outcome
  const events = trial.events.slice(-SHOWN_EVENTS).map((event) => `  ${JSON.stringify(event).slice(0, SHOWN_CHARS)}`)
  throw new Error([...faults, 'Its last events:', ...events].join('\n'))
}

import type { Scenario, ScenarioStep } from '../scenario.js'

const TROUBLES = ['crashAt', 'failAt', 'together', 'offline'] as const

function without<Value extends object>(value: Value, key: string): Value {
  return Object.fromEntries(Object.entries(value).filter(([name]) => name !== key)) as Value
}

function withoutSession(scenario: Scenario, gone: number): Scenario {
  const shift = (index: number): number => (index > gone ? index - 1 : index)
  const isTime = (step: ScenarioStep): boolean => Boolean(step.advance ?? step.sleep ?? step.restart ?? step.disk)
  const steps = scenario.steps
    .filter((step) => isTime(step) || (step.session ?? 0) !== gone)
    .map(({ session = 0, ...step }) =>
      isTime(step) || shift(session) === 0 ? step : { ...step, session: shift(session) },
    )
  const sessions = (scenario.sessions ?? [])
    .filter((_, index) => index !== gone)
    .map(({ lead, ...one }) => (lead === undefined || lead === gone ? one : { ...one, lead: shift(lead) }))
    .map(({ after, ...one }) => (after === undefined || after === gone ? one : { ...one, after: shift(after) }))
  return { ...scenario, steps, sessions }
}

/** Each function makes one part of a scenario simpler, or gives nothing when there is no such part. */
function* simplifications({
  steps: { length },
}: Scenario): Iterable<(from: Scenario, at: number) => Scenario[] | undefined> {
  yield (from, at) => (from.sessions?.[at] && from.sessions.length > 1 ? [withoutSession(from, at)] : undefined)
  for (let size = 2 ** Math.floor(Math.log2(length)); size >= 1; size /= 2) {
    yield (from, at) =>
      at * size < from.steps.length ? [{ ...from, steps: from.steps.toSpliced(at * size, size) }] : undefined
  }
  yield (from, at) => {
    const step = from.steps[at]
    if (!step) return undefined
    const troubles = TROUBLES.filter((key) => key in step)
    return troubles.map((key) => ({ ...from, steps: from.steps.with(at, without(step, key)) }))
  }
  yield ({ sessions = [], ...from }, at) => {
    const one = sessions[at]
    return one && Object.keys(one).map((key) => ({ ...from, sessions: sessions.with(at, without(one, key)) }))
  }
}

/** Takes sessions, steps and faults out of a scenario for as long as it still fails. */
export async function shrink(scenario: Scenario, fails: (smaller: Scenario) => Promise<boolean>): Promise<Scenario> {
  let best = scenario
  for (const simplify of simplifications(scenario)) {
    for (let at = 0, tries = simplify(best, at); tries; tries = simplify(best, at)) {
      const before = best
      for (const smaller of tries) if (best === before && (await fails(smaller))) best = smaller
      if (best === before) at += 1
    }
  }
  return best === scenario ? best : shrink(best, fails)
}

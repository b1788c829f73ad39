import { parseSettings } from '../actors/contract/settings.js'
import { parseScenarios, type Scenario } from './scenario.js'
import { checkRules, type HostRules } from './simulation/host-rules.js'
import { type SimulatedStep, Stage } from './simulation/stage.js'

/**
 * Plays each scenario on new sessions: the real supervisor and a real store in a temporary folder, on a manual
 * clock, against a scripted engine. Gives one line for each step, with any promise or invariant that it broke.
 */
export async function simulate(scenarios: Scenario | Scenario[], rules: HostRules = {}): Promise<SimulatedStep[]> {
  checkRules(rules)
  const checked = parseScenarios(scenarios)
  for (const [index, { settings = {} }] of checked.entries()) parseSettings(settings, () => `scenario ${index}`)
  const lines: SimulatedStep[] = []
  for (const [index, scenario] of checked.entries()) {
    await Stage.run(scenario, rules, async (stage) => {
      for (const [step, given] of scenario.steps.entries()) {
        const line = await stage.play(given, { isLast: step === scenario.steps.length - 1 })
        lines.push({ scenario: index, step, ...line })
      }
    })
  }
  return lines
}

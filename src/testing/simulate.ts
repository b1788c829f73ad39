import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseSettings } from '../actors/contract/settings.js'
import { parseScenarios, type Scenario } from './scenario.js'
import { type SimulatedStep, Stage } from './simulation/stage.js'

/**
 * Plays each scenario on new sessions: the real supervisor and a real store in a temporary folder, on a manual
 * clock, against a scripted engine. Gives one line for each step, with any promise that it broke.
 */
export async function simulate(scenarios: Scenario | Scenario[]): Promise<SimulatedStep[]> {
  const checked = parseScenarios(scenarios)
  for (const [index, { settings = {} }] of checked.entries()) parseSettings(settings, () => `scenario ${index}`)
  const lines: SimulatedStep[] = []
  for (const [index, scenario] of checked.entries()) {
    const dataDir = await mkdtemp(join(tmpdir(), 'bide-simulate-'))
    const stage = await Stage.open(dataDir, scenario)
    try {
      for (const [step, given] of scenario.steps.entries())
        lines.push({
          scenario: index,
          step,
          ...(await stage.play(given, { isLast: step === scenario.steps.length - 1 })),
        })
    } finally {
      await stage.close()
      await rm(dataDir, { recursive: true, force: true })
    }
  }
  return lines
}

import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { replaceFile } from '../io/files.js'
import type { DaemonPlan } from './address-file.js'
import { inDataFolder } from './in-data-folder.js'

/** How the lasting daemon was started. It stands until that is stopped on purpose, so a crash does not lose its flags. */
export type StandingPlan = Pick<DaemonPlan, 'listen' | 'overrides' | 'fleet'>

const PLAN_FILE = 'plan.json'

/** With no file, or a damaged one, it is the plan that has no flags. */
export function readStandingPlan(dataDir: string): StandingPlan {
  try {
    const { listen, overrides, fleet }: StandingPlan = JSON.parse(readFileSync(join(dataDir, PLAN_FILE), 'utf8'))
    return { listen, overrides: { ...overrides }, fleet }
  } catch {
    return { overrides: {} }
  }
}

export function keepStandingPlan(dataDir: string, { listen, overrides, fleet }: StandingPlan): void {
  inDataFolder(dataDir, () =>
    replaceFile(join(dataDir, PLAN_FILE), `${JSON.stringify({ listen, overrides, fleet })}\n`),
  )
}

export function forgetStandingPlan(dataDir: string): void {
  try {
    rmSync(join(dataDir, PLAN_FILE), { force: true })
  } catch {
    // A folder that cannot be written must not keep the daemon from stopping.
  }
}

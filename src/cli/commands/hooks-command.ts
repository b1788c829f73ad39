import { fileURLToPath } from 'node:url'
import { Argument, Option } from 'commander'
import { messageOf } from '../../actors/contract/bide-error.js'
import { codexHookTrust, TRUST_CURE } from '../../features/attach/codex-hook-trust.js'
import { HOOKED_ENGINES, type HookedEngine, type HookSetup, hookTargets } from '../../features/attach/hook-targets.js'
import {
  hooksState,
  type HooksState,
  installHooks,
  isPlainJson,
  uninstallHooks,
} from '../../features/attach/hooks-file.js'
import type { Define } from '../registry.js'
import { plainText } from '../text/terminal-text.js'

interface Outcome {
  state: HooksState
  changed: boolean
  /** For Codex's status: whether the user has trusted the hooks there. */
  trusted?: boolean
  /** What the user has yet to do. */
  problem?: string
}

/** Electron's program acts as Node only when it is told to. */
const AS_NODE = process.versions['electron'] ? ['env', 'ELECTRON_RUN_AS_NODE=1'] : []
const PROGRAM = [...AS_NODE, process.execPath, fileURLToPath(new URL('../main.js', import.meta.url))]
const OUTDATED =
  'They are for another copy of Bide or another data folder, or some are missing. Run bide hooks install.'

const NOT_JSON = 'The agent skips this whole file, because it has comments or trailing commas. Take those out.'

const actions = {
  install(file: string, setup: HookSetup): Outcome {
    const changed = installHooks(file, setup)
    if (!isPlainJson(file)) return { state: 'installed', changed, problem: NOT_JSON }
    return { state: 'installed', changed, ...(changed && setup.engine === 'codex' && { problem: TRUST_CURE }) }
  },
  uninstall: (file: string): Outcome => ({ state: 'absent', changed: uninstallHooks(file) }),
  async status(file: string, setup: HookSetup): Promise<Outcome> {
    const outcome = { state: hooksState(file, setup), changed: false }
    if (outcome.state === 'outdated') return { ...outcome, problem: OUTDATED }
    if (outcome.state === 'absent') return outcome
    if (!isPlainJson(file)) return { ...outcome, problem: NOT_JSON }
    if (setup.engine !== 'codex') return outcome
    const env = Object.fromEntries(Object.entries(process.env).map(([name, value = '']) => [name, value]))
    const trust = await codexHookTrust(env).catch((error) => ({
      problem: `Whether Codex trusts them is not known: ${messageOf(error)}.`,
    }))
    return { ...outcome, ...trust }
  },
}

export const hooks: Define = (command, cli) => {
  command
    .addArgument(new Argument('[action]', 'what to do').choices(Object.keys(actions)).default('status'))
    .addOption(new Option('--engine <name>', 'only this agent, not both').choices(HOOKED_ENGINES))
    .action(async (action: keyof typeof actions, flags: { engine?: HookedEngine }) => {
      for (const engine of flags.engine ? [flags.engine] : HOOKED_ENGINES) {
        const { title } = hookTargets[engine]
        const file = hookTargets[engine].file(process.env)
        try {
          const outcome = await actions[action](file, { engine, program: PROGRAM, dataDir: cli.dataDir })
          const lines = [`${title}: ${inWords(action, outcome)} ${file}`, outcome.problem ?? []].flat()
          cli.print({ engine, file, ...outcome }, plainText(lines.join('\n  ')))
        } catch (error) {
          // One agent's broken file is no reason to leave the other's undone.
          cli.note(`bide: ${plainText(messageOf(error))}`)
          process.exitCode = 1
        }
      }
      if (action === 'install' && !process.exitCode) {
        cli.note('Sessions that you start from now on are watched while Bide runs: `bide daemon start` starts it.')
      }
    })
}

function inWords(action: keyof typeof actions, { state, changed }: Outcome): string {
  if (changed) return action === 'install' ? 'hooks added to' : 'hooks removed from'
  if (state === 'absent') return 'no hooks of Bide in'
  return state === 'outdated' ? 'outdated hooks in' : `hooks ${action === 'install' ? 'already ' : ''}installed in`
}

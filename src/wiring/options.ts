import type { InspectionEvent, Observer } from 'xstate'
import type { Clock } from '../actors/contract/clock.js'
import type { Engine } from '../actors/contract/engine.js'
import type { Gate, Notifier, SecondOpinion } from '../actors/contract/hooks.js'
import type { Settings } from '../actors/contract/settings.js'

export interface SupervisorOptions {
  /** The data folder. It is made, with mode 0700, if it is not there. */
  dataDir: string
  /** In the order in which a default is looked for. By default Claude Code, Codex, Gemini CLI, OpenCode and ACP. */
  engines?: Engine[]
  settings?: Partial<Settings>
  clock?: Clock
  /** Gets every notification, in place of Bide's own desktop and remote ones. */
  notifier?: Notifier
  gate?: Gate
  /** Used while `secondOpinionEnabled` is on, in place of the endpoint in the settings. */
  secondOpinion?: SecondOpinion
  /** Gets XState's inspection events, each after its commit. */
  inspect?: Observer<InspectionEvent> | ((event: InspectionEvent) => void)
  /** Called before a change of the supervisor's settings takes effect, to keep it. A rejection refuses the change. */
  saveSettings?: (change: { set: Partial<Settings>; unset: string[] }) => void | Promise<void>
}

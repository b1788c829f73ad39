import type { VNode } from 'preact'
import { dialog } from '../state/route.js'
import { Action } from '../widgets/action-button.js'
import { useEngines } from './new-session-dialog.js'
import { startTour, TOUR_SPEED } from './tour.js'

/** The whole page while there is no session. */
export function Welcome(): VNode {
  const hasNoEngine = useEngines()?.every(({ installed }) => !installed)
  return (
    <div class="welcome">
      <h1>No sessions yet</h1>
      <p>
        Bide holds an agent quietly while it waits, wakes it when its work is done, and calls you only when you are
        needed.
      </p>
      {hasNoEngine && (
        <p class="callout">
          No coding agent was found on this machine. Install Claude Code, Codex, Gemini CLI, OpenCode, Qwen Code or
          Copilot CLI; <code>bide doctor</code> checks them. The tour needs none.
        </p>
      )}
      <div class="actions">
        <Action tone={hasNoEngine ? 'primary' : undefined} run={startTour}>
          Start the tour
        </Action>
        <button class={hasNoEngine ? undefined : 'primary'} onClick={() => (dialog.value = 'new')}>
          Start a session
        </button>
      </div>
      <p class="faint">
        The tour plays scripted demo sessions, with time running {TOUR_SPEED} times as fast: a wait, a probe, check-ins,
        a question, a permission, a failed check and a runaway command. It calls no model and costs nothing.
      </p>
    </div>
  )
}

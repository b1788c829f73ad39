import type { VNode } from 'preact'
import { Action } from '../parts/action.js'
import { dialog } from '../shell/dialog.js'
import { engines } from '../state/daemon.js'
import { startTour } from './start-tour.js'

/** The whole page while there is no session. */
export function Welcome(): VNode {
  const hasNoEngine = engines.value?.every(({ name, installed }) => !installed || name === 'demo' || name === 'acp')
  return (
    <div class="welcome">
      <h1>No sessions yet</h1>
      <p>
        Bide holds an agent quietly while it waits, wakes it when its work is done, and calls you only when you are
        needed.
      </p>
      {hasNoEngine && (
        <p class="callout">
          No coding agent was found on this machine. Install Claude Code, Codex, Gemini CLI or OpenCode;{' '}
          <code>bide doctor</code> checks them. The tour needs none.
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
        The tour plays six scripted demo sessions, with time running 120 times as fast: a wait, a probe, check-ins, a
        question, a permission and a runaway command. It calls no model and costs nothing.
      </p>
    </div>
  )
}

import { fileURLToPath } from 'node:url'
import { z } from 'zod'
import { type Engine, type EngineEvent, NO_CAPABILITIES } from '../../../actors/contract/engine.js'
import { processEngine } from '../process/process-engine.js'

// By way of the package's root, so that it is found when this file runs from src/ too.
const AGENT = fileURLToPath(new URL('../../../../dist/io/engines/demo/demo-agent.js', import.meta.url))

/** A scripted agent with no model, whose child processes are real. It writes Bide's own events, so nothing is translated. */
export function demoEngine(): Engine {
  const engine = processEngine({
    name: 'demo',
    title: 'The demo agent',
    capabilities: { ...NO_CAPABILITIES, jobEvents: true, denialText: true },
    command: [process.execPath, AGENT],
    installHint: 'Build Bide again with `npm run build`.',
    invocation: ({ env }) => ({ args: [], env: { ...env, ELECTRON_RUN_AS_NODE: '1' } }),
    translator: {
      schema: z.object({}),
      initial: () => ({}),
      open: (_, wire) => wire.emit({ type: 'ready' }),
      isReady: () => true,
      read(_, message, wire) {
        wire.emit(message as EngineEvent)
        return true
      },
      send: (_, message, wire) => wire.write(message),
      answer: (_, request, answer, wire) => wire.write({ id: request.id, allowed: answer.allowed }),
      interrupt: (_, wire) => wire.write({ interrupt: true }),
    },
  })
  // It is never the default: somebody with no agent must be told so, not given a script.
  return { ...engine, isInstalled: () => false }
}

import { fileURLToPath } from 'node:url'
import { z } from 'zod'
import { type Engine, NO_CAPABILITIES } from '../../../../src/actors/contract/engine.js'
import { processEngine } from '../../../../src/io/engines/process/process-engine.js'
import type { ProcessLimits } from '../../../../src/io/engines/process/process-limits.js'

const schema = z.object({ ready: z.boolean(), turns: z.number() })

export function toyEngine(limits: Partial<ProcessLimits> = {}): Engine {
  return processEngine<z.infer<typeof schema>>({
    name: 'toy',
    title: 'Toy',
    capabilities: NO_CAPABILITIES,
    command: ['node', fileURLToPath(new URL('fixtures/toy-agent.mjs', import.meta.url))],
    installHint: 'Install the toy.',
    invocation: ({ args }) => ({ args }),
    limits: { pollMs: 20, ...limits },
    translator: {
      schema,
      initial: (_launch, previous) => ({ ready: false, turns: previous?.turns ?? 0 }),
      open: (_state, wire) => wire.write({ hello: true }),
      isReady: ({ ready }) => ready,
      read(state, { ready, read, done, interrupted }, wire) {
        if (ready) {
          state.ready = true
          wire.emit({ type: 'ready' })
        } else if (typeof read === 'string') wire.emit({ type: 'message.read', id: read })
        else if (typeof done === 'string') {
          state.turns += 1
          wire.emit({ type: 'turn.ended', text: done, ...(interrupted === true && { interrupted }) })
        } else return false
        return true
      },
      send: (_state, message, wire) => wire.write(message),
      answer: () => {},
      interrupt: (_state, wire) => wire.write({ cancel: true }),
    },
  })
}

import { fileURLToPath } from 'node:url'
import type { EngineLaunch } from '../../../../src/actors/contract/engine.js'

export const INSTRUCTIONS = 'Always sign off with the word heron.'

/** Standing instructions, and a tool server whose `wait` needs no permission while its `guarded` does. */
export const withTools = {
  instructions: INSTRUCTIONS,
  toolServer: {
    name: 'bide',
    command: process.execPath,
    args: [fileURLToPath(new URL('stub-tool-server.mjs', import.meta.url))],
    env: { STUB_INSTRUCTIONS: INSTRUCTIONS },
    tools: ['wait'],
  },
} satisfies Partial<EngineLaunch>

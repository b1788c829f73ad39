// An engine for an agent that lives in this process and can only talk, and the conformance suite run against it.
import { engineConformance } from 'bide/testing'

/** @returns {import('bide').Engine} */
function chatEngine(askModel) {
  return {
    name: 'chat',
    capabilities: {
      inputDuringTurn: false,
      wakesItself: false,
      jobEvents: false,
      resume: false,
      cost: false,
      denialText: false,
    },
    async start(launch, report) {
      const history = [launch.instructions]
      const seen = new Set()
      let turn
      await report([{ type: 'ready' }])
      return {
        async send({ id, text }) {
          if (seen.has(id)) return
          seen.add(id)
          history.push(text)
          await report([{ type: 'message.read', id }])
          turn = id
          askModel(history.join('\n')).then(
            ({ say }) => turn === id && report([{ type: 'text', text: say }, { type: 'turn.ended' }]),
            ({ message }) => turn === id && report([{ type: 'failed', failure: { kind: 'connection', message } }]),
          )
        },
        async answer() {},
        async interrupt() {
          turn = undefined
          await report([{ type: 'turn.ended', interrupted: true }])
        },
        async close() {
          turn = undefined
        },
        detach() {
          turn = undefined
        },
      }
    },
  }
}

const checks = engineConformance((model) => ({ engine: chatEngine(model), launch: { cwd: process.cwd(), env: {} } }))
// This agent has no shell, so the two checks that run a command do not apply.
for (const { name, run } of checks.filter(({ name }) => !name.includes('command'))) console.log(await run(), name)

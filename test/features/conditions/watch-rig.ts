import { randomUUID } from 'node:crypto'
import { parseToolCall } from '../../../src/features/agent-tools/parse-tool-call.js'
import { runTool } from '../../../src/features/agent-tools/run-tool.js'
import { conditions } from '../../../src/features/conditions/conditions.js'
import { engineSandbox } from '../../support/engine-sandbox.js'
import { githubMock } from '../../support/github-mock.js'
import { scriptedRig } from '../../support/scripted-rig.js'

/** The real watches on a manual clock, for sessions that work in a sandbox. */
export async function watchRig(sandbox = engineSandbox()) {
  const rig = await scriptedRig({ extensions: (core) => [conditions(core)] })

  async function start(name = 'waiter', more: Parameters<typeof rig.start>[0] = {}) {
    const session = await rig.start({ name, cwd: sandbox.cwd, env: sandbox.env, ...more })
    const watch = async () => (await rig.bide.watches({ session: session.id }))[0]!
    return {
      ...session,
      watch,
      /** Calls the `wait` tool. Its `result` is what the agent reads, once there is one. */
      async wait(until: object, hours = 3) {
        const call = { result: undefined as string | undefined }
        const caller = { sessionId: session.id, callId: randomUUID(), gone: new AbortController().signal }
        void runTool(rig.core, caller, parseToolCall('wait', { reason: 'news', hours, until })).then(
          (text) => (call.result = text),
          (error: Error) => (call.result = `Error: ${error.message}`),
        )
        await rig.bide.settled()
        return call
      },
      /** Lets time pass up to the next look, and gives what that saw. */
      async look() {
        await rig.clock.advance((await watch()).nextLookAt! - rig.clock.now())
        await rig.bide.settled()
        return (await watch())?.seen
      },
    }
  }
  return { rig, start, sandbox }
}

/** The same in a clone whose real `gh` talks to the mock of GitHub. */
export async function onGitHub() {
  const sandbox = engineSandbox()
  return { github: await githubMock(sandbox), ...(await watchRig(sandbox)) }
}

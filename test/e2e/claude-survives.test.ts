import { expect, test, vi } from 'vitest'
import { identify } from '../../src/io/engines/process/process-identity.js'
import { claudeSandbox } from '../support/claude-sandbox.js'
import { BUILD, gatedJob } from '../support/gated-job.js'
import { gate, inOrder } from '../support/model-mock.js'
import { jsonLines, runBide, startBide } from '../support/run-bide.js'

test('Claude Code lives through a SIGKILL of the daemon in mid-turn, on a permission and in mid-hold', async () => {
  const thinking = gate()
  const sandbox = await claudeSandbox(
    inOrder(
      thinking.hold([{ say: 'Let me build it.' }, { shell: BUILD, background: true }]),
      { say: 'I have started the build.' },
      { say: 'The build is green.' },
    ),
  )
  const build = gatedJob(sandbox)
  const bide = async (...args: string[]) => {
    const { code, stdout, stderr } = await runBide(sandbox, args)
    expect(code, stderr).toBe(0)
    return stdout
  }
  const row = (expected: object) =>
    vi.waitFor(
      async () => {
        const [session] = jsonLines(await bide('ls', '--json'))
        expect(session).toMatchObject(expected)
        return session!
      },
      { timeout: 60_000, interval: 200 },
    )
  const serve = async () => {
    const daemon = startBide(sandbox, ['serve', '--json', '--port', '0'])
    await daemon.printed(/"url"/)
    return async () => {
      daemon.child.kill('SIGKILL')
      await daemon.done
    }
  }

  let kill = await serve()
  await bide('new', '--name', 'build', 'Build it')
  await sandbox.model.called(() => true)
  const { enginePid } = await row({ status: 'running', enginePid: expect.any(Number) })

  await kill()
  thinking.release()
  kill = await serve()
  await row({ inbox: 'permission', enginePid })

  await kill()
  kill = await serve()
  await row({ inbox: 'permission', enginePid })
  await bide('approve', 'build')
  const { dueAt } = await row({ status: 'held', hold: 'background', enginePid })
  const buildPid = await build.pid()

  await kill()
  await serve()
  await row({ status: 'held', hold: 'background', dueAt, enginePid })
  expect(identify(buildPid)).toBeDefined()
  build.finish()
  await row({ inbox: 'finished', enginePid })

  const log = await bide('log', 'build', '--all')
  for (const words of ['Build it', 'Let me build it.', 'The build is green.']) expect(log.split(words)).toHaveLength(2)
  expect(sandbox.model.calls).toHaveLength(3)
})

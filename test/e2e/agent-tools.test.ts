import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { claudeSandbox } from '../support/claude-sandbox.js'
import { inOrder } from '../support/model-mock.js'
import { startDaemon } from '../support/start-daemon.js'

const PATIENT = { timeout: 90_000, interval: 40 }

test("Claude Code's wait outlives a killed daemon, and its countdown runs only if it is not aborted", async () => {
  const countdown = (word: string) => ({
    mcp: 'countdown_start',
    input: { reason: 'Restart the app', command: `echo ${word} | tee -a log`, seconds: word === 'first' ? 600 : 3 },
  })
  const sandbox = await claudeSandbox(
    inOrder(
      { mcp: 'wait', input: { reason: 'the build', hours: 2, until: { file: 'built' } } },
      countdown('first'),
      { say: 'The build passed, and the app restarts now.' },
      countdown('second'),
      { say: 'The app restarts now.' },
    ),
  )
  const { cwd, env, model } = sandbox
  const doomed = await startDaemon(sandbox)
  let bide = await doomed.connect()
  const { id: session } = await bide.create({ engine: 'claude', prompt: 'Build it, then restart it.', cwd, env })
  const view = () => bide.get({ session })
  const reaches = (state: object) => expect.poll(view, PATIENT).toMatchObject(state)

  await reaches({ waitCall: { reason: 'the build' }, inbox: null })
  const { waitCall, enginePid } = await view()
  await bide.close()
  doomed.child.kill('SIGKILL')
  await doomed.done
  bide = await (await startDaemon(sandbox)).connect()
  expect(await view()).toMatchObject({ status: 'running', waitCall, enginePid })
  expect(model.calls).toHaveLength(1)
  writeFileSync(join(cwd, 'built'), '')
  expect((await model.called(({ afterTool }) => afterTool)).news).toContain('Wait ended: condition.')

  await reaches({ requests: [{ tool: 'countdown_start', text: expect.stringContaining('echo first') }] })
  await bide.approve({ session })
  await reaches({ countdown: { phase: 'counting' } })
  expect(await bide.abort({ session })).toMatchObject({ countdown: null })
  expect(existsSync(join(cwd, 'log'))).toBe(false)

  await bide.send({ session, text: 'Now is a better time.' })
  await reaches({ requests: [{ text: expect.stringContaining('echo second') }] })
  await bide.approve({ session })
  const transcript = async () => JSON.stringify(await bide.transcript({ session }))
  await expect.poll(transcript, PATIENT).toContain('The command exited with code 0.\\nsecond')
  expect(readFileSync(join(cwd, 'log'), 'utf8')).toBe('second\n')
})

test('Claude Code reads the message that ends its wait along with the result', async () => {
  const sandbox = await claudeSandbox(inOrder({ mcp: 'wait', input: { reason: 'news', hours: 2 } }, { say: 'Good.' }))
  const { cwd, env, model } = sandbox
  const bide = await (await startDaemon(sandbox)).connect()
  const { id: session } = await bide.create({ engine: 'claude', prompt: 'Wait.', cwd, env })
  await expect.poll(() => bide.get({ session }), PATIENT).toMatchObject({ waitCall: { reason: 'news' } })
  await bide.send({ session, text: 'It is live.' })
  expect((await model.called(({ afterTool }) => afterTool)).news).toMatch(/Wait ended: message[^]*It is live/)
})

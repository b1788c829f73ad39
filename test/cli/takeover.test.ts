import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { claudeSandbox } from '../support/claude-sandbox.js'
import { gate, inOrder } from '../support/model-mock.js'
import { runBide, startBide } from '../support/run-bide.js'
import { startDaemon } from '../support/start-daemon.js'

const PATIENCE = { timeout: 60_000 }

test('a takeover goes on with the conversation, unseen by the hooks, and always hands it back', async () => {
  const terminal = gate()
  const sandbox = await claudeSandbox(inOrder({ say: 'One.' }, terminal.hold({ say: 'Two.' }), { say: 'Three.' }))
  const { cwd, env, model } = sandbox
  await runBide(sandbox, ['hooks', 'install'])
  const bide = await (await startDaemon(sandbox)).connect()
  const { id: session } = await bide.create({ engine: 'claude', prompt: 'First.', cwd, env })
  const view = () => bide.get({ session })
  await expect.poll(view, PATIENCE).toMatchObject({ inbox: { text: 'One.' } })

  // Off a terminal, Claude Code takes its input as one prompt.
  const takeover = startBide({ ...sandbox, cwd: sandbox.home }, ['takeover', session], 'Second.')
  expect((await model.called(({ news }) => news.includes('Second.'))).entries).toContainEqual({
    role: 'assistant',
    text: 'One.',
  })
  expect(await view()).toMatchObject({ control: 'takeover', enginePid: null })
  terminal.release()
  expect(await takeover.done).toMatchObject({ code: 0, stdout: expect.stringContaining('Two.') })
  await bide.send({ session, text: 'Third.' })
  await expect.poll(view, PATIENCE).toMatchObject({ inbox: { text: 'Three.' } })
  expect(model.calls.at(-1)?.entries).toContainEqual({ role: 'assistant', text: 'Two.' })
  expect((await bide.list()).items).toHaveLength(1)

  const program = join(env.PATH!, 'claude')
  rmSync(program)
  expect(await runBide(sandbox, ['takeover', session])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('PATH'),
  })
  expect((await view()).control).toBe('bide')

  writeFileSync(program, '#!/bin/sh\necho open\nexec sleep 600\n', { mode: 0o755 })
  const hungUp = startBide(sandbox, ['takeover', session])
  await hungUp.printed(/^open$/)
  hungUp.child.kill('SIGHUP')
  expect((await hungUp.done).code).toBe(129)
  expect((await view()).control).toBe('bide')
})

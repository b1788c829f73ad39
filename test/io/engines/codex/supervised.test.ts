import { expect, onTestFinished, test } from 'vitest'
import { createSupervisor } from '../../../../src/index.js'
import { codexSandbox } from '../../../support/codex-sandbox.js'
import { inOrder, type Script } from '../../../support/model-mock.js'

const PATIENCE = { timeout: 60_000 }

async function supervise(script: Script, modelName?: string) {
  const { data, cwd, env, model } = await codexSandbox(script)
  const bide = await createSupervisor({ dataDir: data, notifier: { notify() {} } })
  onTestFinished(() => bide.close())
  const { id: session } = await bide.create({ engine: 'codex', model: modelName, prompt: 'Go.', cwd, env })
  const shows = (view: object) => expect.poll(() => bide.get({ session }), PATIENCE).toMatchObject(view)
  return { bide, session, model, shows }
}

test('a question that the agent did not wait for is not hidden by the keep-alive that ends its turn', async () => {
  const ask = { tool: 'request_user_input_async', input: { questions: [{ title: 'Database', options: ['SQLite'] }] } }
  const keepAlive = { say: "Waiting on a background process to finish — I'll continue once it completes." }
  const { bide, session, shows } = await supervise(inOrder(ask, keepAlive, { say: 'Done.' }))
  await shows({
    status: 'surfaced',
    inbox: { reason: 'question', text: 'Database\n- SQLite' },
    lastReplySeq: expect.any(Number),
  })
  await bide.send({ session, text: 'SQLite.' })
  await shows({ inbox: { reason: 'finished' }, costUsd: null, tokens: 3300 })
})

test('a message that Codex drops with a cancelled turn is delivered again', async () => {
  // The default model's script would give way to the message at once.
  const script = inOrder({ shell: 'sleep 600' }, { say: 'Read it.' })
  const { bide, session, model, shows } = await supervise(script, 'unknown-model')
  await expect
    .poll(async () => (await bide.transcript({ session })).rows.map(({ kind }) => kind), PATIENCE)
    .toContain('tool')
  await bide.send({ session, text: 'Do this instead.' })
  await shows({ mailbox: [{ state: 'handed' }] })
  await bide.interrupt({ session })
  await shows({ inbox: { text: 'Read it.' }, mailbox: [] })
  expect(model.calls.at(-1)?.news).toContain('Do this instead.')
})

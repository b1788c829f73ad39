import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { claudeSandbox } from '../support/claude-sandbox.js'
import { inOrder } from '../support/model-mock.js'
import { serveEngine } from '../support/serve-engine.js'
import { USERS_HOOKS } from '../support/users-hooks.js'

test("Claude Code's hooks, local commands, flagged commands and queue all reach the user", async () => {
  let script = inOrder({ say: 'Should I drop the old table or keep it?' }, { shell: 'echo' }, { say: 'Committed.' })
  const sandbox = await claudeSandbox((call) => script(call))
  const { home, cwd, model } = sandbox
  const touch = (name: string): void => writeFileSync(join(cwd, name), '')
  mkdirSync(join(home, '.claude'))
  writeFileSync(join(home, '.claude', 'settings.json'), USERS_HOOKS)
  const { bide, create } = await serveEngine('claude', sandbox)
  touch('block-stop')
  const agent = await create({ prompt: 'Migrate.', permissions: 'allow' })
  const { session } = agent
  const surfaces = (reason: string, text: string) =>
    agent.until((view) => expect(view.inbox).toMatchObject({ reason, text: expect.stringContaining(text) }))
  await surfaces('question', 'drop the old table')
  expect(model.calls).toHaveLength(3)

  script = inOrder([{ say: 'I will run the migration now.' }, { shell: 'echo' }], { say: 'It went on.' })
  touch('halt-after-tool')
  await bide.send({ session, text: 'Keep it.' })
  await surfaces('error', 'The schema is frozen')
  touch('block-prompt')
  await bide.send({ session, text: 'Use this key.' })
  await surfaces('error', 'No secrets')
  expect(model.calls).toHaveLength(4)

  script = inOrder({ say: 'A summary.' })
  await bide.send({ session, text: '/cost' })
  await surfaces('finished', 'cost')
  await bide.send({ session, text: '/compact' })
  await surfaces('finished', 'compacted')

  // The `read` fails, so this removes nothing even if it runs.
  script = inOrder({ shell: 'read -r d < no-such-file && rm -rf "$d"/*' }, { say: 'Left alone.' })
  await bide.send({ session, text: 'Clean up.' })
  expect((await surfaces('permission', 'possibly-empty variable')).requests[0]?.warning).toContain('Dangerous rm')
  await bide.deny({ session })
  await surfaces('finished', 'Left alone.')

  script = inOrder({ shell: 'touch began; until test -e built; do sleep 0.1; done' }, { say: 'Built.' })
  await bide.send({ session, text: 'Build it.' })
  await agent.until(() => expect(existsSync(join(cwd, 'began'))).toBe(true))
  await bide.send({ session, text: 'Deploy it too.' })
  await agent.until(({ choices }) => expect(choices).toContainEqual(expect.objectContaining({ action: 'unsend' })))
  expect(await bide.unsend({ session })).toMatchObject({ text: 'Deploy it too.', state: 'draft' })
  touch('built')
  await surfaces('finished', 'Built.')
  expect(JSON.stringify(model.calls.at(-1)?.entries)).not.toContain('Deploy it too.')
  expect((await agent.rows()).filter(({ kind }) => kind === 'unknown')).toEqual([])
})

import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { stringify } from 'yaml'
import { AGENT, cheapBide } from '../support/cheap-bide.js'
import { gitProject } from '../support/git-project.js'
import { readJunit } from '../support/read-junit.js'
import { jsonLines } from '../support/run-bide.js'
import { startDaemon } from '../support/start-daemon.js'

const agent = { engine: 'acp', command: AGENT[3] }
const OFFER = 'say I fixed the login redirect. Want me to add a test too?'

async function night() {
  const bide = cheapBide()
  gitProject(bide)
  await startDaemon(bide)
  const batch = (content: string | object[], ...flags: string[]) => {
    const text = typeof content === 'string' ? content : stringify(content.map((task) => ({ ...agent, ...task })))
    writeFileSync(join(bide.home, 'night.yaml'), text)
    return bide.run('batch', '../home/night.yaml', ...flags)
  }
  return { bide, batch }
}

test('a file reads the same with a BOM, CRLF or comments, and each run gets names and branches of its own', async () => {
  const { bide, batch } = await night()
  const task = { ...agent, worktree: true, check: 'test -e a.txt\ntest -e b.txt\n' }
  const plain = stringify([
    { ...task, name: 'second', prompt: 'say One\nsay  two.\n', after: ['first'] },
    { ...task, name: 'first', prompt: 'say Done.' },
  ])
  const variants = [
    plain,
    `\ufeff${plain}`,
    plain.replaceAll('\n', '\r\n'),
    `# Night\n${plain.replaceAll(/name.*/g, '$& # why')}`,
  ]
  for (const [index, text] of variants.entries()) {
    const { code, stdout, stderr } = await batch(text, '--wait', '--json')
    expect(code, stderr).toBe(0)
    const suffix = index === 0 ? '' : `-${index + 1}`
    const [second, first] = jsonLines(stdout)
    expect(second).toMatchObject({
      name: `second${suffix}`,
      branch: `bide/second${suffix}`,
      check: 'passed',
      after: [first?.id],
    })
    expect((await bide.run('log', `second${suffix}`)).stdout).toMatch(/One ?two\./)
  }
})

test('a mistake is refused with its line, and nothing starts', async () => {
  const { bide, batch } = await night()
  const good = '- prompt: wait\n  engine: demo\n  name: a\n  after: []\n- prompt: wait\n  engine: demo\n'
  const mistakes = {
    '  chek: npm test': 'line 7: "chek" is an unknown key',
    '  name: a': 'line 7: The name "a" is a duplicate',
    '  after:\n    - a\n    - nobody': 'line 9: .*nobody',
    '  name: b\n  after: b': 'line 8: .*b after b is a cycle',
    '  attempts: many': 'line 7: attempts must be a whole number',
    '  worktree: true\n  base: gone': 'line 8: "gone" is no branch',
    '  check: [': 'line [78]: ',
    '- name: c': 'line 7: prompt is missing',
  }
  for (const [text, said] of Object.entries(mistakes))
    expect
      .soft(await batch(`\ufeff${good}${text}\n`.replaceAll('\n', '\r\n')))
      .toMatchObject({ code: 2, stderr: expect.stringMatching(said) })
  expect(await bide.ls()).toEqual([])
})

test('--wait ends on a failure that others are queued behind, and JUnit has each task', async () => {
  const { bide, batch } = await night()
  const name = '<b> & "c"'
  const { code } = await batch(
    [
      { name, prompt: 'say It is ]]> <done> \u0007\u001b[31mnow\uffff.' },
      { name: 'broken', prompt: 'say All tests pass.', check: 'printf "1 failed\\0"; false', attempts: 1 },
      { name: 'behind', prompt: 'say Done.', after: ['broken'] },
      { name: 'asks', prompt: 'say Postgres or SQLite?' },
      { name: 'dies', prompt: 'fail -32603 No such model' },
    ],
    '--wait',
    '--junit',
    '../home/out.xml',
  )
  expect(code).toBe(6)
  expect(await readJunit(readFileSync(join(bide.home, 'out.xml'), 'utf8'))).toMatchObject({
    totals: ['5', '3', '1'],
    cases: [
      [name, 'system-out', 'It is ]]> <done> \\u{7}now\ufffd.'],
      ['broken', 'failure', expect.stringContaining('1 failed')],
      ['behind', 'failure', expect.stringContaining('broken')],
      ['asks', 'failure', 'Postgres or SQLite?'],
      ['dies', 'error', expect.stringContaining('No such model')],
    ],
  })
  expect((await bide.run('wait', 'asks')).code).toBe(3)
  expect((await bide.run('wait', '--any', name, 'asks')).code).toBe(3)
})

test('an offer exits 3, or 0 with --offers finish; for a check and for --after it has finished', async () => {
  const { bide, batch } = await night()
  const tasks = [
    { name: 'offers', prompt: OFFER, check: 'true' },
    { prompt: 'say Done.', after: ['offers'] },
  ]
  const { code, stdout } = await batch(tasks, '--wait', '--json')
  expect(jsonLines(stdout)).toMatchObject([{ exitCode: 3, check: 'passed' }, { exitCode: 0 }])
  expect(code).toBe(3)
  expect((await bide.run('wait', 'offers', '--offers', 'finish')).code).toBe(0)
  expect((await batch(tasks, '--wait', '--offers', 'finish')).code).toBe(0)
  const run = async (...args: string[]) => (await bide.run('run', ...AGENT, '--offers', 'finish', ...args)).code
  expect([await run(OFFER), await run('--check', 'false', OFFER), await run('say Postgres or SQLite?')]).toEqual([
    0, 6, 3,
  ])
})

test('a --timeout leaves the sessions running', async () => {
  const { bide, batch } = await night()
  expect((await batch([{ prompt: 'silent' }], '--wait', '--timeout', '1s')).code).toBe(5)
  expect(await bide.ls()).toMatchObject([{ status: 'running' }])
})

test('with no daemon, a run in a worktree is merged, and leaves nothing running', async () => {
  const bide = cheapBide()
  const project = gitProject(bide)
  const prompt = 'run echo c > c.txt\nsay Done.'
  expect(await bide.run('run', ...AGENT, '--name', 'c', '--worktree', '--check', 'cat c.txt', prompt)).toMatchObject({
    code: 0,
  })
  expect((await bide.run('report')).stdout).toMatch(/Passed +c +1 file, \+1 -0 +passed/)
  expect((await bide.run('diff', 'c')).stdout).toContain('+c')
  expect(await bide.run('merge', 'c')).toMatchObject({ code: 0, stdout: 'c is merged into main (1 file, +1 -0).\n' })
  expect([project.read('c.txt'), project.git('worktree', 'list').split('\n').length]).toEqual(['c\n', 1])
  await expect.poll(bide.processes, { timeout: 30_000 }).toEqual([])
})

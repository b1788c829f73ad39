import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { stringify } from 'yaml'
import type { SessionRow } from '../../src/cli/text/session-text.js'
import { claudeSandbox } from '../support/claude-sandbox.js'
import { codexSandbox } from '../support/codex-sandbox.js'
import { gitProject } from '../support/git-project.js'
import { gate, type ModelCall, type Script } from '../support/model-mock.js'
import { jsonLines, runBide } from '../support/run-bide.js'
import { startDaemon } from '../support/start-daemon.js'

const CAP = 3
const NAMES = ['login-fix', 'search', 'experiment', ...Array.from({ length: 12 }, (_, index) => `chore-${index}`)]
const AFTER: Record<string, string[]> = { search: ['login-fix'], 'chore-7': ['chore-0', 'chore-1'] }
const taskOf = ({ entries }: ModelCall): string => /Do the task (\S+) now/.exec(JSON.stringify(entries))?.[1] ?? ''

test('a night of tasks on Claude Code and Codex, with the daemon killed twice', { timeout: 400_000 }, async () => {
  const [early, late] = [gate(), gate()]
  const started: string[] = []
  /** The tasks that have begun and have not given their last reply. Each of these has a slot. */
  const open = new Set<string>()
  let mostOpen = 0
  const script: Script = (call) => {
    const name = taskOf(call)
    const wasSentBack = JSON.stringify(call.entries).includes('login-fix.txt is wrong')
    if (call.afterTool) {
      if (name !== 'login-fix' || wasSentBack) open.delete(name)
      return { say: 'All tests pass.' }
    }
    if (!wasSentBack) started.push(name)
    mostOpen = Math.max(mostOpen, open.add(name).size)
    const content =
      name === 'search' ? '$(cat login-fix.txt)' : name === 'login-fix' && !wasSentBack ? 'broken' : 'good'
    return (started.length > 8 ? late : early).hold({ shell: `echo ${content} > ${name}.txt` })(call)
  }
  const [claude, codex] = [await claudeSandbox(script), await codexSandbox(script)]
  const project = gitProject(claude)
  const env = {
    ...claude.env,
    PATH: `${claude.env.PATH}:${codex.env.PATH}`,
    CODEX_HOME: join(codex.home, '.codex'),
    MOCK_API_KEY: 'dummy-key',
  }
  const place = { ...claude, env }
  const bide = async (...args: string[]) => {
    const { code, stdout, stderr } = await runBide(place, args)
    expect(code, `${stdout}${stderr}`).toBe(0)
    return stdout
  }
  const tasks = NAMES.map((name, index) => ({
    name,
    prompt: `Do the task ${name} now`,
    engine: index % 2 ? 'codex' : 'claude',
    permissions: 'allow',
    worktree: true,
    check: `grep -q good ${name}.txt || { echo ${name}.txt is wrong; exit 1; }`,
    after: AFTER[name],
  }))
  writeFileSync(join(claude.home, 'night.yaml'), stringify(tasks))

  await bide('config', 'set', 'maxRunning', `${CAP}`)
  let daemon = await startDaemon(place)
  await bide('batch', '../home/night.yaml')
  for (const held of [early, late]) {
    await expect
      .poll(() => open.size === CAP && (held === early || started.length > 8), { timeout: 150_000 })
      .toBe(true)
    daemon.child.kill('SIGKILL')
    await daemon.done
    held.release()
    daemon = await startDaemon(place)
  }
  const rows = jsonLines<SessionRow>(await bide('wait', '--json', ...NAMES))
  expect(rows.map(({ check }) => check)).toEqual(NAMES.map(() => 'passed'))
  expect([started.toSorted(), mostOpen]).toEqual([NAMES.toSorted(), CAP])
  expect(claude.model.calls.filter(({ news }) => news.includes('login-fix.txt is wrong'))).toHaveLength(1)

  const report = await bide('report', '--since', '12h')
  expect(report).toMatch(/15 sessions.*\$0\.\d\d and \d+k tokens with no price; 1 interruption saved/)
  expect(report.split('\n').length).toBeLessThanOrEqual(24)
  expect(await bide('diff', 'login-fix')).toContain('+good')
  await bide('merge', 'login-fix', 'search')
  await bide('discard', 'experiment')
  expect(project.filesOf('main')).toEqual(['a.txt', 'b.txt', 'login-fix.txt', 'search.txt'])
  expect([project.read('login-fix.txt'), project.read('search.txt'), project.git('status', '-s')]).toEqual([
    'good\n',
    'good\n',
    '',
  ])
})

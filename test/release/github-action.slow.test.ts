import { spawnSync } from 'node:child_process'
import { readFileSync, symlinkSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { expect, test } from 'vitest'
import { parse, stringify } from 'yaml'
import { AGENT, cheapBide } from '../support/cheap-bide.js'
import { engineSandbox } from '../support/engine-sandbox.js'
import { checkout, gitProject } from '../support/git-project.js'
import { needProgram } from '../support/need-program.js'
import { readJunit } from '../support/read-junit.js'

const [ACTION = '', WORKFLOW = ''] = ['action.yml', 'examples/github-workflow.yml'].map((file) =>
  readFileSync(file, 'utf8'),
)
const { inputs, runs } = parse(ACTION)
const agent = { engine: 'acp', command: AGENT[3] }

function lint(workflow: string) {
  const sandbox = engineSandbox()
  gitProject(sandbox, { 'action.yml': ACTION, '.github/workflows/one.yml': workflow })
  return spawnSync(needProgram('actionlint'), [], { cwd: sandbox.cwd, env: sandbox.env, encoding: 'utf8' })
}

test("the example workflow and the action's steps pass actionlint", () => {
  expect(lint(WORKFLOW)).toMatchObject({ status: 0, stdout: '' })
  expect(lint(WORKFLOW.replace('junit:', 'junk:')).stdout).toContain('input "junk" is not defined')
  // It reads an action's inputs but not its steps, so these are also given to it as a workflow.
  const on = {
    workflow_call: { inputs: Object.fromEntries(Object.keys(inputs).map((name) => [name, { type: 'string' }])) },
  }
  const jobs = { one: { 'runs-on': 'ubuntu-latest', steps: runs.steps } }
  expect(lint(stringify({ on, jobs }))).toMatchObject({ status: 0, stdout: '' })
  for (const { run } of runs.steps) expect(run).not.toContain('${{')
})

/** Runs the action's steps as GitHub's runner does. */
function runner() {
  const bide = cheapBide()
  const project = gitProject(bide, { 'package.json': '{}' })
  const home = checkout(bide.home, {})
  symlinkSync('/bin/chmod', join(bide.root, 'bin/chmod'))
  const files = { GITHUB_PATH: '', GITHUB_OUTPUT: '', GITHUB_STEP_SUMMARY: '' }
  const env = {
    ...bide.env,
    ...Object.fromEntries(Object.keys(files).map((name) => [name, join(bide.home, name)])),
    BIDE_DATA: bide.data,
    GITHUB_ACTION_PATH: resolve('.'),
    RUNNER_TEMP: bide.home,
  }
  function use(given: Record<string, unknown>) {
    home.write(files)
    const fill = (text: string) =>
      text.replace(/\$\{\{ inputs\.(\S+) }}/, (_, name) => given[name] ?? inputs[name].default ?? '')
    const results = runs.steps.map((step) => {
      const own = Object.fromEntries(Object.entries<string>(step.env ?? {}).map(([name, text]) => [name, fill(text)]))
      const PATH = `${home.read('GITHUB_PATH')?.replace('\n', ':')}${bide.env.PATH}`
      const cwd = resolve(bide.cwd, fill(step['working-directory'] ?? '.'))
      return spawnSync('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', step.run], {
        cwd,
        env: { ...env, ...own, PATH },
        encoding: 'utf8',
      })
    })
    expect(results[0].status, results[0].stderr).toBe(0)
    return results[1]
  }
  return { project, home, use }
}

test("the example's step runs a prompt, which stays text", async () => {
  const { project, home, use } = runner()
  const text = '::error::$(touch hit) `touch hit` "; touch hit; <it> is done.'
  const given = parse(WORKFLOW).jobs.agent.steps.at(-1).with
  const { status, stdout } = use({
    ...given,
    ...agent,
    prompt: `--help\nsay ${text}`,
    check: 'test -e "package.json"',
    junit: 'out.xml',
  })
  expect(status, stdout).toBe(0)
  const [, token] = /^::stop-commands::(.{36})\n/.exec(stdout) ?? []
  expect(stdout.endsWith(`${text}\n::${token}::\n`), stdout).toBe(true)
  expect([project.read('hit'), home.read('GITHUB_OUTPUT')]).toEqual([null, 'exit-code=0\n'])
  expect(home.read('GITHUB_STEP_SUMMARY')).toContain('Exit code: 0')
  expect(await readJunit(project.read('out.xml') ?? '')).toEqual({
    totals: ['1', '0', '0'],
    cases: [[expect.any(String), 'system-out', text]],
  })
})

test('a batch whose check fails fails the step, with its report', () => {
  const { project, home, use } = runner()
  project.write({
    'ci/my night.yaml': stringify([{ ...agent, name: 'one', prompt: 'say Done.', check: 'false', attempts: 1 }]),
  })
  expect(use({ batch: 'my night.yaml', 'working-directory': 'ci' }).status).toBe(6)
  expect([home.read('GITHUB_OUTPUT'), home.read('GITHUB_STEP_SUMMARY')]).toEqual([
    'exit-code=6\n',
    expect.stringContaining('### Failed'),
  ])
  expect([use({}).status, use({ prompt: 'Go.', batch: 'x' }).status]).toEqual([2, 2])
})

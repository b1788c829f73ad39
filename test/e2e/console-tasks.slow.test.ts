import { join } from 'node:path'
import { expect, test } from 'vitest'
import { engineSandbox } from '../support/engine-sandbox.js'
import { checkout, gitProject } from '../support/git-project.js'
import { scriptedSite } from '../support/scripted-site.js'
import { button, PATIENCE, seriousFindings, useConsole, visit } from '../support/use-console.js'

const openConsole = useConsole()
const { SCREENSHOTS } = process.env

test.each([
  ['laptop', { width: 1280, height: 800 }],
  ['phone', { width: 375, height: 760 }],
])('tasks are started, read, merged and discarded on a %s', { timeout: 240_000 }, async (look, viewport) => {
  const sandbox = engineSandbox()
  const { cwd, env } = sandbox
  const project = gitProject(sandbox, { 'login.js': 'export function login() {\n  redirect("/")\n}\n' })
  const site = await scriptedSite({ name: 'claude' })
  const get = (session: string) => site.supervisor.get({ session })
  async function work(name: string, files: Record<string, string>, more: object) {
    const agent = await site.start(name, { cwd, env, worktree: true, ...more })
    await expect.poll(() => agent.received, PATIENCE).toHaveLength(1)
    checkout((await get(name)).cwd, env).write(files)
    await agent.emit({ type: 'usage', costUsd: 0.42 })
    await agent.reply('All tests pass.')
    await expect.poll(async () => (await get(name)).inbox, PATIENCE).not.toBeNull()
  }
  const fixed = 'export function login(next) {\n  redirect(next ?? "<img src=x>")\n}\n'
  await work('login-fix', { 'login.js': fixed, 'logo.png': '\0' }, { check: 'echo 12 tests passed' })
  await work('experiment', { 'try.js': 'try {\n' }, { check: 'echo 1 test failed; false', attempts: 1 })

  const page = await openConsole(site.url, { viewport })
  async function see(name: string, text: string | RegExp) {
    await page.getByText(text).filter({ visible: true }).first().waitFor()
    if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `tasks-${name}-${look}.png`) })
    expect.soft(await seriousFindings(page, {}), name).toEqual([])
    expect.soft(await page.locator('html').evaluate((it) => it.scrollWidth - it.clientWidth), name).toBe(0)
  }

  await page
    .getByRole('button', { name: /New session/ })
    .first()
    .click()
  const fields = { cwd, name: 'search', check: 'true', after: 'experiment' }
  for (const [name, text] of Object.entries(fields)) await page.locator(`dialog [name=${name}]`).fill(text)
  await page.locator('dialog textarea').fill('Add a search page.')
  await page.getByLabel('In a git worktree').check()
  await see('dialog', 'In a git worktree')
  await page.locator('dialog').getByRole('button', { name: 'Start', exact: true }).click()
  await see('queued', /experiment failed/)
  expect(await get('search')).toMatchObject({
    status: 'queued',
    task: { check: { command: 'true' }, worktree: { branch: 'bide/search' } },
  })

  await visit(page, 'inbox')
  await see('list', /waits for experiment/i)
  await visit(page, 'report')
  await see('report', 'Interruptions saved')

  await visit(page, `session/${(await get('login-fix')).id}?view=changes`)
  await see('changes', 'redirect(next ?? "<img src=x>")')
  await button(page, 'Merge').click()
  await see('merged', /is merged into main/)
  expect(project.read('login.js')).toBe(fixed)

  await visit(page, `session/${(await get('experiment')).id}?view=changes`)
  await see('failed', 'try.js')
  await button(page, 'Discard…').click()
  await page.locator('dialog').getByRole('button', { name: 'Discard' }).click()
  await see('discarded', /gets the work back/)
})

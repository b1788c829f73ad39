import { expect, test } from 'vitest'
import { engineSandbox } from '../support/engine-sandbox.js'
import { checkout, gitProject } from '../support/git-project.js'
import { scriptedSite } from '../support/scripted-site.js'
import { button, PATIENCE, useConsole, visit } from '../support/use-console.js'
import { SCREENS, viewChecker } from '../support/view-checker.js'

const openConsole = useConsole()

const LOGIN = 'export function login() {\n  redirect("/")\n}\n'
const EDIT = `--- src/login.js
+++ src/login.js
@@ -1,3 +1,3 @@
-export function login() {
-  redirect("/")
+export function login(next) {
+  redirect(isOnThisSite(next) ? next : "/")
 }`

test.each(SCREENS)(
  'the other views fit a %s, with no serious axe-core finding',
  { timeout: 300_000 },
  async (screen, options) => {
    const sandbox = engineSandbox()
    const { cwd, env } = sandbox
    gitProject(sandbox, { 'login.js': LOGIN })
    const site = await scriptedSite({ name: 'claude' })
    const get = (session: string) => site.supervisor.get({ session })

    const editor = await site.start('login-redirect', { prompt: 'Send users back to where they were after a login.' })
    const command = 'npm test -- login'
    const asks = { kind: 'permission', tool: 'Bash', text: command, asksFor: { command } } as const
    await editor.emit({ type: 'request.opened', request: { id: 'test', ...asks } })
    await site.supervisor.alwaysAllow({ session: 'login-redirect', scope: 'session' })
    const edit = { kind: 'permission', tool: 'Edit', text: EDIT, asksFor: { tool: 'Edit' } } as const
    await editor.emit({ type: 'request.opened', request: { id: 'edit', ...edit } })

    const task = await site.start('login-fix', { cwd, env, worktree: true, check: 'echo 12 tests passed' })
    await expect.poll(() => task.received, PATIENCE).toHaveLength(1)
    checkout((await get('login-fix')).cwd, env).write({ 'login.js': LOGIN.replace('"/"', 'next') })
    await task.reply('The login now redirects, and all tests pass.')
    await expect.poll(async () => (await get('login-fix')).inbox, PATIENCE).not.toBeNull()

    const limited = await site.start('nightly-build')
    const resetAt = site.clock.now() + 7_200_000
    await limited.emit({ type: 'failed', failure: { kind: 'rate_limit', message: 'Usage limit reached.', resetAt } })
    await site.supervisor.wake({ session: 'nightly-build', until: { command: 'cat build/done' } })

    const page = await openConsole(site.url, options)
    const check = viewChecker(page, screen, site.dataDir)
    await check('edit', '.diff-added')
    expect(await page.locator('.row-doing').allInnerTexts()).toContain('Permission: src/login.js +2 −2')
    expect(await page.getByRole('article', { name: 'login-fix' }).innerText()).toContain('bide/login-fix')
    await button(page, 'Always allow…').click()
    await check('always', 'dialog[open]')
    await visit(page, `session/${task.sessionId}?view=changes`)
    await check('changes', '.file-diff')
    await visit(page, `session/${limited.sessionId}`)
    await check('watch', '[aria-label=Watching] .verbatim')
    if (screen === 'phone') await button(page, 'Details').click()
    await check('details', '.session-facts')
    await button(page, 'Change model or permissions…').click()
    await check('set', 'dialog[open]')
    await visit(page, 'report')
    await check('report', '.totals')
    await visit(page, 'search?words=login')
    await check('search', '.hits mark')
    await visit(page, 'phone')
    await check('phone', 'h2')
    await visit(page, `settings/${editor.sessionId}`)
    await page.getByText('Always allowed').scrollIntoViewIfNeeded()
    await check('rules', '[role=switch]')
  },
)

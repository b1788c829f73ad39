import { execFileSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, onTestFinished, test } from 'vitest'
import { cheapBide, KEEP_ALIVE } from '../support/cheap-bide.js'
import { eventually } from '../support/eventually.js'
import { needProgram } from '../support/need-program.js'
import { openBrowser } from '../support/open-browser.js'
import { BIDE_MAIN } from '../support/preloaded-bide.js'
import { scriptedRig } from '../support/scripted-rig.js'
import { scriptedSite } from '../support/scripted-site.js'
import { ManualClock } from '../../src/testing/index.js'
import { seriousFindings, useConsole, visit } from '../support/use-console.js'

const openConsole = useConsole()

/** The command, on a data folder that `play` has filled. */
async function filledBy(play: (rig: Awaited<ReturnType<typeof scriptedRig>>) => Promise<unknown>) {
  const bide = cheapBide()
  const rig = await scriptedRig({ dataDir: bide.data, clock: new ManualClock(Date.now()) })
  await play(rig)
  await rig.bide.close()
  return bide
}

const withReplies = (replies: Record<string, string>) =>
  filledBy(async (rig) => {
    for (const [name, reply] of Object.entries(replies)) await (await rig.start({ name })).reply(reply)
  })

const namesOf = (rows: { name?: unknown }[]) => rows.map(({ name }) => name)

test('search prints each session with its words, as text', async () => {
  const bide = await withReplies({ old: 'The \x1b[2Jpool leaked.', other: 'Done.', newer: 'The pool is fine.' })
  expect((await bide.run('search', 'POOL', 'leak')).stdout).toMatch(/^\S+ {2}old .*\n {2}The pool leaked\.\n$/)
  expect(await bide.json('search', 'pool')).toMatchObject([
    { name: 'newer', excerpt: 'The pool is fine.' },
    { name: 'old' },
  ])
  expect((await bide.run('search', 'pool', '-n', '1')).stderr).toContain('newest 1')
  expect(await bide.run('search', 'quokka')).toMatchObject({
    code: 0,
    stdout: '',
    stderr: expect.stringMatching(/^No session/),
  })
  expect((await bide.run('search', ' ')).code).toBe(2)
})

test('stop, archive and delete take several sessions; a typo changes nothing, and a refusal only its own', async () => {
  const bide = await withReplies({ a: 'Done.', b: 'Done.', c: 'Done.' })
  expect(await bide.run('archive', 'a', 'nobody')).toMatchObject({ code: 2, stdout: '' })
  expect(await bide.json('stop', 'a', 'c', 'a')).toMatchObject([
    { name: 'a', status: 'stopped' },
    { name: 'c', status: 'stopped' },
  ])
  expect(await bide.run('delete', 'b', 'a')).toMatchObject({
    code: 1,
    stdout: 'a is deleted.\n',
    stderr: expect.stringMatching(/^bide: b /),
  })
  expect(await bide.json('archive', 'b', 'c')).toMatchObject([{ status: 'archived' }, { status: 'archived' }])
  expect(await bide.json('delete', 'b', 'c')).toEqual([{ id: expect.any(String) }, { id: expect.any(String) }])
  expect(await bide.ls()).toEqual([])
})

test('dismiss --all clears the news, and leaves every question, offer, approval and error', async () => {
  const bide = await filledBy(async (rig) => {
    const say = async (name: string, text: string) => (await (await rig.start({ name })).reply(text)).id
    await say('done', 'All tests pass.')
    await say('offer', 'Committed. Want me to push too?')
    const id = await say('question', 'Which database should I use?')
    await rig.core.dispatch(id, {
      type: 'card.raised',
      card: { id: 'session_update', kind: 'session_update', text: 'Half.' },
    })
    const change = { name: 'autoNudgeEnabled', value: true }
    const asking = await say('approval', 'All tests pass.')
    await rig.core.dispatch(asking, {
      type: 'card.raised',
      card: { id: 'approval', kind: 'approval', text: 'May I?', change },
    })
    await (await rig.start({ name: 'error' })).emit({ type: 'failed', failure: { kind: 'auth', message: 'Log in.' } })
  })
  for (const args of [[], ['--all', 'done']]) expect((await bide.run('dismiss', ...args)).code).toBe(2)
  expect(namesOf(await bide.json('dismiss', '--all'))).toEqual(['approval', 'question', 'done'])
  expect(await bide.ls()).toMatchObject([
    { inbox: 'error' },
    { inbox: null, cards: ['approval'] },
    { inbox: 'question', cards: [] },
    { inbox: 'question', detail: 'offer' },
    { inbox: null },
  ])
  expect((await bide.run('dismiss', '--all')).stderr).toMatch(/no news\. 4 sessions still need you/)
})

test.each([
  ['bash', ['--norc'], 'source <(bide completion bash)'],
  ['zsh', ['-f'], 'autoload compinit; compinit -uD; source <(bide completion zsh)'],
  ['fish', ['--no-config'], 'bide completion fish | source'],
])('%s completes commands, flags, choices and sessions, and a name stays text', async (shell, flags, setUp) => {
  const [tmux, program] = [needProgram('tmux'), shell === 'bash' ? shell : needProgram(shell)]
  const bide = await withReplies({ 'fix-login': 'Done.', 'odd $(touch ran) name': 'Done.' })
  const bin = join(bide.root, 'bin')
  mkdirSync(bin, { recursive: true })
  // Anything but a completion only shows its arguments.
  const script = `[ "$1" = completion ] && exec '${process.execPath}' '${BIDE_MAIN}' "$@"\nprintf '<%s>' "$@"; echo`
  writeFileSync(join(bin, 'bide'), `#!/bin/sh\n${script}\n`, { mode: 0o755 })
  writeFileSync(join(bide.cwd, 'night.yaml'), '')
  const env = { ...bide.env, PATH: `${bin}:${bide.env.PATH}`, BIDE_DATA: bide.data, LANG: 'C.UTF-8' }
  const inTmux = (...args: string[]) =>
    execFileSync(tmux, ['-f', '/dev/null', '-S', join(bide.root, 'tmux'), ...args], {
      cwd: bide.cwd,
      env,
      encoding: 'utf8',
    })
  inTmux('new', '-d', '-x', '200', '-y', '80', program, ...flags)
  onTestFinished(() => void inTmux('kill-server'))
  async function type(line: string, printed: string): Promise<void> {
    inTmux('send-keys', '-l', `${line}\r`)
    await eventually(() => expect(inTmux('capture-pane', '-p')).toContain(printed))
  }
  await type(`${setUp}; bide ready`, '<ready>')
  await type('bide expo\tfi\t--form\tht\t', '<export><fix-login><--format><html>')
  await type('bide stop fix-login \t', '<stop><fix-login><odd $(touch ran) name>')
  await type('bide daemon rest\t', '<daemon><restart>')
  await type('bide batch nig\t', '<batch><night.yaml>')
})

const REPORT = `## What I found

Delete build/*.js and dist/*.js, and pkg/__init__.py. <script>document.title = 'ran'</script> ![x](http://127.0.0.1:9/x.png)

| file | **lines** |
| --- | --- |
| \`src/pool.ts\` | 12 |

1. The pool leaked.
2. See https://example.com/pool

\`\`\`
${'a-very-long-line '.repeat(20)}the-end
\`\`\`

[[BIDE_CARD]]
Summary: The pool is fixed.
Action: None.
[[/BIDE_CARD]]`

test('an export has cards and folds, keeps text as text, and prints whole', async () => {
  const bide = await filledBy(async (rig) => {
    const session = await rig.start({ name: '<b>pool</b>', prompt: 'Fix the *pool*.\n## Agent\n  <i>Indented</i>' })
    await session.emit(
      { type: 'tool.started', id: 't', name: 'Bash', summary: 'npm test' },
      { type: 'tool.ended', id: 't', failed: true, output: '```\n</details>one-failed' },
      {
        type: 'tool.started',
        id: 'e',
        name: 'Edit',
        summary: 'pool.ts',
      },
      { type: 'tool.ended', id: 'e', diff: '--- pool.ts\n+++ pool.ts\n@@ -1 +1 @@\n-max = 1\n+max = 10' },
    )
    await session.reply('Pushed. Standing by for the CI notification.')
    await rig.clock.advance(30_000)
    await session.reply(KEEP_ALIVE)
    await session.send('Go on.')
    await session.reply(REPORT)
    await rig.core.dispatch(session.id, {
      type: 'card.raised',
      card: { id: 'session_update', kind: 'session_update', text: 'Half way.' },
    })
  })
  const exported = async (...flags: string[]) => (await bide.run('export', '<b>pool</b>', ...flags)).stdout
  expect(JSON.parse(await exported('--format', 'html', '--json')).text).toMatch(/^<!doctype/)
  expect(JSON.parse((await exported()).split('\n')[0]!)).toMatchObject({ kind: 'session', version: 1 })
  const markdown = await exported('--format', 'markdown')
  const unfolded = markdown.replace(/^<details><summary>3 hidden rows[^]*^<\/details>$/m, '')
  expect(unfolded.match(/^## \w+/gm)).toEqual(['## You', '## Agent', '## You', '## Agent', '## Still'])
  expect(markdown).toMatch(
    /<details><summary>\(failed\) Bash: npm test[^]*```diff\n[^`]*\n\+max = 10\n```[^]*\*\*Summary\*\*[^]*Half way/,
  )

  const [file, pdf] = [join(bide.cwd, 'pool.html'), join(bide.cwd, 'pool.pdf')]
  writeFileSync(file, await exported('--format', 'html', '--all'))
  const browser = await openBrowser()
  onTestFinished(() => browser.close())
  const page = await browser.newPage({ viewport: { width: 390, height: 800 } })
  await page.goto(pathToFileURL(file).href)
  expect([await page.title(), await page.locator('script, img, b, i').count()]).toEqual(['<b>pool</b>', 0])
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390)
  expect(await seriousFindings(page, {})).toEqual([])
  await page.pdf({ path: pdf })
  const printed = execFileSync(needProgram('pdftotext'), [pdf, '-'], { encoding: 'utf8' }).replace(/\s+/g, ' ')
  for (const words of [
    'build/*.js and dist/*.js, and pkg/__init__.py',
    '<script>',
    '</details>one-failed',
    'the-end',
    '+max = 10',
    'Half way.',
  ])
    expect(printed).toContain(words)
})

test('the console searches from its list, and opens a hit at its row', async () => {
  const site = await scriptedSite()
  const agent = await site.start('long')
  await agent.emit({ type: 'text', text: 'The <b>quokka</b> pool leaked.' })
  await agent.emit(...Array.from({ length: 300 }, (_, step) => ({ type: 'text', text: `Step ${step}.` }) as const))
  await agent.reply('Done.')
  await (await site.start('short')).reply('Done.')
  const page = await openConsole(site.url)
  await page.getByLabel('Filter sessions').fill('QUOKKA leak')
  await page.keyboard.press('Enter')
  const hit = page.locator('.hits a')
  await hit.waitFor()
  expect(await hit.innerText()).toMatch(/long[^]*The <b>quokka<\/b> pool leaked/)
  expect(await hit.locator('mark').allInnerTexts()).toEqual(['quokka', 'leak'])
  expect(await seriousFindings(page, {})).toEqual([])
  await hit.click()
  const row = page.getByText('pool leaked')
  await eventually(async () => expect((await row.boundingBox())?.y).toSatisfy((y: number) => y > 0 && y < 860))
  await visit(page, 'search')
  await page.getByLabel('Words').fill('wombat')
  await page.keyboard.press('Enter')
  await page.getByText('No session has all of those words').waitFor()
})

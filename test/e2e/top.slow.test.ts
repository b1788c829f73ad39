import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { keepToken, publishAddress, withdrawAddress } from '../../src/daemon/daemon-files.js'
import { readVersion } from '../../src/daemon/version.js'
import type { ScriptedAgent } from '../../src/testing/index.js'
import { serveBridge } from '../../src/ui-bridge/server/serve-bridge.js'
import { AGENT, cheapBide } from '../support/cheap-bide.js'
import { engineSandbox } from '../support/engine-sandbox.js'
import { eventually } from '../support/eventually.js'
import { scriptedSite } from '../support/scripted-site.js'
import { topInTmux } from '../support/top-in-tmux.js'

const asksFor = (text: string) => ({ type: 'request.opened', request: { id: 'r', kind: 'permission', text } }) as const
const verdicts = (...agents: ScriptedAgent[]) =>
  agents.map(({ answers }) => answers.map(({ answer }) => answer.allowed))

/** `bide top` on agents that the test plays. Each command is asked for by a session of its own: s0, s1 and so on. */
async function scriptedTop(...commands: string[]) {
  const [site, sandbox] = [await scriptedSite(), engineSandbox()]
  const bridge = await serveBridge({ bide: site.supervisor, token: keepToken(sandbox.data), version: readVersion() })
  publishAddress(sandbox.data, {
    url: bridge.url,
    port: bridge.port,
    pid: process.pid,
    transient: false,
    overrides: {},
  })
  onTestFinished(() => (withdrawAddress(sandbox.data), bridge.close()))
  const agents: ScriptedAgent[] = []
  for (const command of commands) {
    agents.push(await site.start(`s${agents.length}`))
    await agents.at(-1)?.emit(asksFor(command))
    await site.clock.advance(1000)
  }
  return { site, agents, top: await topInTmux(sandbox) }
}

/** Esc runs into the next key, as Alt, unless the board has had it first. */
async function escape(top: Awaited<ReturnType<typeof topInTmux>>): Promise<void> {
  top.press('Escape')
  await eventually(() => expect(top.screen()).not.toMatch(/Esc Leave|like typing|Keys ─/))
}

test('an item that has just opened takes no approval, and a key pressed twice approves one', async () => {
  const { agents, top } = await scriptedTop('make one', 'make two')
  await top.read('make one', 'A')
  top.press('j', 'A')
  await top.shows('so nothing was done')
  await top.read('make two', 'A')
  top.press('k')
  await top.read('make one', 'A')
  expect(verdicts(...agents)).toEqual([[], []])
  top.press('A', 'A')
  await top.read('make two', 'A')
  expect(verdicts(...agents)).toEqual([[true], []])
  // So fast, it is the first key held down.
  top.press('A', 'A', 'D')
  await eventually(() => expect(verdicts(...agents)).toEqual([[true], [false]]))
})

test('a command that is longer than the screen is approved only once its end was shown', async () => {
  const lines = Array.from({ length: 25 }, (_, at) => `echo ${at}`)
  const { agents, top } = await scriptedTop([...lines, 'touch last'].join('\n'))
  await top.read('echo 0', 'D')
  top.press('A')
  await top.shows('There is more of it below')
  expect(verdicts(...agents)).toEqual([[]])
  top.press('Space')
  await top.read('touch last', 'A')
  top.press('A')
  await eventually(() => expect(verdicts(...agents)).toEqual([[true]]))
})

test('a reply is sent, and neither typing on nor a paste runs a key', async () => {
  const { site, top } = await scriptedTop()
  await (await site.start('db')).reply('Which database?')
  await site.clock.advance(1000)
  const pusher = await site.start('pusher')
  await pusher.emit(asksFor('git push --force'))
  await top.read('Which database?', 'e')
  top.type('rPostgres.\r')
  await top.read('git push --force', 'A')
  top.type('Add a test')
  await top.shows('That looked like typing')
  await escape(top)
  top.tmux('set-buffer', 'A', ';', 'paste-buffer', '-p')
  top.type('A')
  await top.shows('That looked like typing')
  expect(verdicts(pusher)).toEqual([[]])
  expect((await site.supervisor.transcript({ session: 'db' })).rows).toContainEqual(
    expect.objectContaining({ kind: 'message', text: 'Postgres.' }),
  )
})

test('a message denies a request only if it was begun with that in view', async () => {
  const { site, top } = await scriptedTop()
  const agent = await site.start('build')
  await top.shows('r Write')
  top.type('rUse the cache')
  await top.shows('Use the cache')
  await agent.emit(asksFor('make clean'))
  await top.shows('You began this before that arrived')
  top.press('Enter')
  await top.shows('Not yet read: Use the cache')
  await top.read('make clean', 'A')
  expect(agent.answers).toEqual([])

  top.press('Escape')
  await top.shows(/─\n Use the cache/)
  top.press('C-u')
  await top.shows('Deny, and tell build')
  top.type('Not that\r')
  await eventually(() => expect(agent.answers).toMatchObject([{ answer: { allowed: false, text: 'Not that' } }]))
})

test("a form's picks and an answer in one's own words are sent together", async () => {
  const { site, top } = await scriptedTop()
  const agent = await site.start('shirt')
  const questions = [
    { id: 'colour', text: 'Which colour?', choices: [{ label: 'Red' }, { label: 'Blue' }] },
    { id: 'print', text: 'Printed where?', choices: [{ label: 'Front' }, { label: 'Back' }], multiple: true },
    { id: 'size', text: 'Which size?', choices: [{ label: 'S' }] },
  ]
  await agent.emit({ type: 'request.opened', request: { id: 'q', kind: 'question', text: 'Which?', questions } })
  await top.read('Which colour?', 'A')
  top.press('2', 'A')
  await top.shows('Each question needs an answer')
  top.press('1', '2', 'Tab')
  top.type('rXXL\r')
  await top.shows('│ → XXL')
  top.type('oops')
  await top.shows('That looked like typing')
  await escape(top)
  await top.read('→ XXL', 'A')
  top.press('A')
  await eventually(() => expect(agent.answers).not.toEqual([]))
  expect(agent.answers).toMatchObject([{ answer: { answers: { colour: 'Blue', print: 'Front, Back', size: 'XXL' } } }])
})

test('the menu has the choices that have no key, and asks for what they need', async () => {
  const bide = cheapBide()
  await bide.json('new', ...AGENT, '--name', 'make', 'ask touch one\nask touch one\nask touch two')
  const top = await topInTmux(bide)
  const choose = async (label: string, key?: string): Promise<void> => {
    if (key) top.press(key)
    const option = new RegExp(`(\\d) ${label}`)
    await top.shows(option)
    top.press(option.exec(top.screen())?.[1] ?? '', 'Enter')
  }
  await top.read('touch one', 'A')
  await choose('Always allow this command in the session', '.')
  await top.shows(/allows[^]*touch one/)
  await choose('Always allow this command in the session')
  await top.read('touch two', 'z')
  expect(readdirSync(bide.cwd)).toEqual(['one'])
  await choose('1 hour', 'z')
  await top.shows('Snoozed until')
  await choose('Archive', '.')
  await top.shows('It is still at work')
  top.press('Enter')
  await choose('Rename', '.')
  top.type('maker\r')
  await top.shows(/maker +snoozed/)
})

test('an edit is a coloured diff', async () => {
  const { top } = await scriptedTop('--- a.js\n+++ a.js\n@@ -1 +1 @@\n-let a = 1\n+let a = 2')
  await top.shows('│ +let a = 2')
  expect(top.screen('-e')).toContain('\x1b[31m-let a = 1')
})

test('n starts a session in this folder', async () => {
  const { site, top } = await scriptedTop()
  top.type('nFix the login test\r')
  await top.shows(/you +Fix the login test/)
  expect((await site.supervisor.list()).items).toMatchObject([{ cwd: expect.stringMatching(/project$/) }])
})

test('a transcript opens at its end, scrolls back to its first row, and stays still as rows arrive', async () => {
  const { site, top } = await scriptedTop()
  const agent = await site.start('long')
  await agent.emit(...Array.from({ length: 230 }, (_, at) => ({ type: 'text', text: `Step ${at}.` }) as const))
  await top.shows('o Open')
  top.press('o')
  await top.shows('Step 229.')
  top.press(...Array<string>(30).fill('PageUp'))
  await top.shows(/you +Get to work/)
  await agent.reply('It is all done.')
  await top.shows('1 finished')
  expect(top.screen()).toMatch(/you +Get to work/)
  top.press('End')
  await top.shows(/agent +It is all done/)
  top.press('Escape')
  await top.shows('Sessions 1')
})

test("wide characters keep the columns through a resize, and an agent's escapes do nothing", async () => {
  const { site, top } = await scriptedTop('echo hello \x1b]0; touch unseen; echo \x07')
  const title = top.tmux('display', '-p', '#{pane_title}')
  await (await site.start('数据库迁移')).reply(`\x1b]2;taken\x07\x1b[?1049l${'迁移完成了🎉'.repeat(20)}终。`)
  await top.shows('│ echo hello \\u{1b}]0; touch unseen; echo \\u{7}')
  await top.shows(/ s0 {10}needs you.*\n +数据库迁移 {2}finished/)
  top.press('j', 'o')
  for (const [columns, rows] of [
    [41, 40],
    [12, 4],
    [120, 20],
  ] as const) {
    top.tmux('resize-window', '-x', `${columns}`, '-y', `${rows}`)
    if (rows < 10) await top.shows(/^\? keys {2}q q…\n/)
    else await top.shows(new RegExp(`^ Bide.{${columns - 20}}\\? keys {2}q quit\\n[^]*终。[^]*Esc Back`))
  }
  expect(top.screen().match(/🎉/gu)).toHaveLength(20)
  expect(top.tmux('display', '-p', '#{pane_title}')).toBe(title)
})

test('the filter narrows the sessions and never the inbox, and the keys are listed', async () => {
  const { site, top } = await scriptedTop('make one')
  await site.start('other')
  await top.shows('Sessions 2')
  top.type('/oth\r')
  await top.shows(/Inbox 1[^]*make one[^]*Sessions 1 with "oth"/)
  top.press('Escape')
  await top.shows('Sessions 2')
  top.press('?')
  await top.shows('approve or answer, deny')
})

test('a wait counts down through a restart of the daemon, and nothing is kept for later while that is away', async () => {
  const bide = cheapBide()
  await bide.json('new', ...AGENT, '--name', 'waiter', 'call wait {"reason":"the nightly build","minutes":30}')
  const top = await topInTmux(bide)
  const waiting = /Waiting, (29m \d+s) left: the nightly build/
  const countsDown = async (): Promise<void> => {
    await top.shows(waiting)
    const first = waiting.exec(top.screen())?.[1]
    await top.shows(new RegExp(`Waiting, (?!${first})2\\dm`))
  }
  await countsDown()
  await bide.json('daemon', 'stop')
  await top.shows('The daemon is away')
  top.type('rToo soon\r')
  await top.shows(/Too soon[^]*not connected, so nothing was done/)
  await bide.json('daemon', 'start')
  await bide.json('new', ...AGENT, '--name', 'later', 'say All done.')
  await top.shows(/later +finished/)
  expect(top.screen()).not.toContain('The daemon is away')
  await countsDown()
  expect((await bide.run('log', 'waiter')).stdout).not.toContain('Too soon')
  top.press('C-c')
  await top.shows('Not sent to waiter: Too soon')
})

test('a countdown shows its command and its time, and can be aborted', async () => {
  const bide = cheapBide()
  const script = 'call countdown_start {"reason":"To restart","command":"touch ran","seconds":600}'
  await bide.json('new', ...AGENT, '--name', 'reboot', '--permissions', 'allow', script)
  const top = await topInTmux(bide)
  await top.shows(/This runs in 9m \d+s:\n │ \$ touch ran/)
  top.press('X')
  await eventually(async () => expect(await bide.ls()).toMatchObject([{ cards: [] }]))
  expect(readdirSync(bide.cwd)).toEqual([])
})

test('Esc takes the last unread message back into the field, where it can be changed', async () => {
  const bide = cheapBide()
  await bide.json('new', ...AGENT, '--name', 'busy', 'until go')
  const top = await topInTmux(bide)
  await top.shows('r Write')
  top.type('orFirst\r')
  await top.shows('Not yet read: First')
  top.type('Use Postgres\r')
  await top.shows('Not yet read: Use Postgres')
  top.press('Escape')
  await top.shows(/─\n Use Postgres/)
  expect(top.screen()).not.toContain('Not yet read: Use Postgres')
  top.type(' 16\r')
  await top.shows('Not yet read: Use Postgres 16')
  writeFileSync(join(bide.cwd, 'go'), '')
  await top.shows(/Heard:[^]*Use Postgres 16/)
  const { stdout } = await bide.run('log', 'busy')
  expect(stdout).toContain('First')
  expect(stdout).not.toMatch(/Postgres(?! 16)/)
})

test.each([
  ['SIGTERM', 143],
  ['SIGINT', 130],
] as const)('after %s the screen, the scrollback, the cursor and the modes are as they were', async (signal, code) => {
  const { top } = await scriptedTop('make one')
  const flags = () => top.tmux('display', '-p', '#{alternate_on} #{cursor_flag} #{wrap_flag}').trim()
  top.tmux('resize-window', '-x', '80', '-y', '30')
  await top.shows(/^ Bide.{60}\? keys/)
  expect(flags()).toBe('1 0 0')
  process.kill(top.pid(), signal)
  await top.shows(`earlier 59\nended with ${code}, modes kept`)
  expect(flags()).toBe('0 1 1')
  expect(top.screen('-S', '-')).toMatch(/^earlier 0\n/)
})

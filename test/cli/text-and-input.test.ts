import { homedir } from 'node:os'
import { resolve } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseDuration, parseUntil } from '../../src/cli/arguments.js'
import { formatInboxEntry } from '../../src/cli/commands/inbox-command.js'
import { buildProgram } from '../../src/cli/program.js'
import { registry } from '../../src/cli/registry.js'
import { splitCommand } from '../../src/cli/split-command.js'
import { statusLabel } from '../../src/cli/text/session-text.js'
import { createPaint, formatTable, jsonLine, plainText } from '../../src/cli/text/terminal-text.js'
import { describeMessage, describeToolCall } from '../../src/cli/text/transcript-text.js'
import { KEEP_ALIVE, scriptedRig } from '../support/scripted-rig.js'

test.each([
  ['\x1b[1;31mred\x1b[0m\x1b[2J', 'red'],
  ['a\x1b]0;title\x07b\x1b]52;c;aGk=\x1b\\c', 'abc'],
  ['\x9b2Ja\x1bc\x08\x07b\u202e', 'ab'],
  ['rm -rf x\rls\r\n\tdone é 日本', 'rm -rf x\nls\n\tdone é 日本'],
  ['\x1b]Shall I go on?', 'Shall I go on?'],
])('escape sequences are removed and the words kept: %j', (text, plain) => {
  expect(plainText(text)).toBe(plain)
})

test('no mix of controls leaves one in plain text or in a JSON line', () => {
  const unit = fc.constantFrom(...'\x1b[];0m\x07\\\x9b\x9d\x9c\x7f\r\na\u2028'.split(''))
  const property = fc.property(fc.string({ unit }), (text) => {
    expect(plainText(text)).not.toMatch(/(?![\n\t])\p{Cc}/u)
    expect(jsonLine(text)).not.toMatch(/[\p{Cc}\u2028]/u)
    expect(JSON.parse(jsonLine(text))).toBe(text)
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})

test('colour is only for a terminal, and NO_COLOR turns it off', () => {
  expect(createPaint({ isTTY: true }, {})('red', 'x')).toBe('\x1b[31mx\x1b[39m')
  expect(createPaint({ isTTY: true }, { NO_COLOR: '1' })('red', 'x')).toBe('x')
  expect(createPaint({}, {})('red', 'x')).toBe('x')
})

test("a table lines up coloured cells, and cuts its last column to the terminal's width", () => {
  const rows = [
    ['\x1b[31ma\x1b[39m', 'x'.repeat(40)],
    ['bbb', 'y'],
  ]
  expect(formatTable(rows, 20)).toBe(`\x1b[31ma\x1b[39m    ${'x'.repeat(14)}…\nbbb  y`)
})

test('a duration needs a unit', () => {
  expect(['90s', '1h30m', '1.5 hours', '500ms'].map((text) => parseDuration(text, 'It'))).toEqual([
    90e3, 54e5, 54e5, 500,
  ])
  for (const text of ['30', '', '2h30', '-1h', '0s', '1 month', '999d'])
    expect(() => parseDuration(text, 'It')).toThrow(/with a unit/)
})

test('a time of day that has passed means tomorrow', () => {
  const now = new Date(2030, 0, 10, 12).getTime()
  expect(parseUntil('09:00', now)).toBe(new Date(2030, 0, 11, 9).getTime())
  expect(parseUntil('2030-02-01', now)).toBe(new Date(2030, 1, 1).getTime())
  for (const text of ['2020-01-01', '25:00']) expect(() => parseUntil(text, now)).toThrow(/must lie ahead/)
})

test('--command is split as a shell would, and nothing that needs a shell is taken', () => {
  expect(splitCommand(`./agent "a b" 'c"' d\\ e ~/f --x=1`)).toEqual([
    resolve('agent'),
    'a b',
    'c"',
    'd e',
    `${homedir()}/f`,
    '--x=1',
  ])
  for (const text of ['', 'a | b', 'a; b', 'a > b', 'A=1 b', 'a "b'])
    expect(() => splitCommand(text)).toThrow(/one program/)
})

test("every command's help has an example, --json and --data, and its examples use only its own flags", async () => {
  const program = await buildProgram([], () => true)
  expect(program.commands.map((command) => command.name()).sort()).toEqual(Object.keys(registry).sort())
  for (const command of program.commands) {
    let help = ''
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp()
    expect(help).toMatch(/--json[^]*--data[^]*Examples?:\n.*bide /)
    const declared = [program, command, ...command.commands].flatMap(({ options }) =>
      options.flatMap((o) => [o.long, o.short]),
    )
    const lines =
      registry[command.name()]?.examples.map((line) => line.replace(/"[^"]*"|^.*?(?=bide )| -- .*/g, '')) ?? []
    expect(declared).toEqual(expect.arrayContaining(lines.join(' ').match(/(?<= )--?[a-z][a-z-]*/g) ?? []))
  }
})

test('an item that stays through a later hold is not shown as the kind of that hold', async () => {
  const session = await (await scriptedRig()).start()
  const { inbox } = await session.reply('All done.')
  const held = await (await (await scriptedRig()).start()).reply(KEEP_ALIVE)
  expect(statusLabel({ ...held, inbox }, (_, text) => text)).toBe('held: keep_alive, finished in the inbox')
})

test('the inbox offers no command that is not among the choices', async () => {
  const view = await (await (await scriptedRig()).start({ name: 's' })).reply('Which one?')
  const paint = createPaint({})
  expect(formatInboxEntry(view, paint)).toContain('bide send s')
  const choices = view.choices.filter(({ action }) => action !== 'send')
  expect(formatInboxEntry({ ...view, control: 'attached', choices }, paint)).toMatch(
    /Which one\?\n.* own terminal\.\n +bide log s +· +bide dismiss s --seen \d+$/,
  )
})

test('the inbox still offers commands when a daemon of the first release sends no choices', async () => {
  const { choices, ...view } = await (await (await scriptedRig()).start({ name: 's' })).reply('Which one?')
  expect(formatInboxEntry(view, createPaint({}))).toMatch(/bide send s "…" +· +bide log s +· +bide dismiss s$/)
})

test('a tool call with no arguments is named once', () => {
  expect(describeToolCall({ name: 'wait', summary: 'wait' })).toBe('wait')
  expect(describeToolCall({ name: 'Bash', summary: 'ls' })).toBe('Bash: ls')
})

test('an automatic message is shown under its label, without the line that tells the agent who wrote it', async () => {
  const rig = await scriptedRig()
  const session = await rig.start()
  await session.reply(KEEP_ALIVE)
  await rig.bide.checkIn({ session: session.id })
  await rig.bide.schedule({ session: session.id, everyMs: 60_000, prompt: 'Look.' })
  await rig.bide.settled()
  await session.reply('Done.')
  await rig.clock.advance(60_000)
  await rig.bide.settled()
  const shown = (await session.rows()).flatMap((row) => (row.kind === 'message' ? describeMessage(row) : []))
  expect(shown).toEqual([
    'You: Build it.',
    expect.stringMatching(/^Check-in: \w/),
    expect.stringMatching(/^Scheduled wake: Look\./),
  ])
})

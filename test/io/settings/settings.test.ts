import { execFileSync } from 'node:child_process'
import { lstatSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { loadSettings } from '../../../src/io/settings/load-settings.js'
import { findConfigFile } from '../../../src/io/settings/places.js'
import { saveSettings } from '../../../src/io/settings/save-settings.js'

function configWith(content?: string | Buffer): string {
  const folder = mkdtempSync(join(tmpdir(), 'bide-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const file = join(folder, 'config.yaml')
  if (content !== undefined) writeFileSync(file, content)
  return file
}

const load = (file: string, env = {}, flags: string[] = []) =>
  loadSettings({ flags, env: { BIDE_CONFIG: file, ...env } })

describe('reading', () => {
  test('a flag outranks a variable, which outranks the file', () => {
    const file = configWith('waitingPeriodMinutes: 10\nkeepWaitingMinutes: 10\nmaxWaitHours: 10\n')
    const env = { BIDE_WAITING_PERIOD_MINUTES: '20', BIDE_KEEP_WAITING_MINUTES: '20' }
    const { stored, overrides, sources } = load(file, env, ['waitingPeriodMinutes=40'])
    expect({ ...stored, ...overrides }).toEqual({ waitingPeriodMinutes: 40, keepWaitingMinutes: 20, maxWaitHours: 10 })
    expect(sources).toEqual({ waitingPeriodMinutes: '--set', keepWaitingMinutes: 'BIDE_KEEP_WAITING_MINUTES' })
  })

  test.each([
    ['autoNudgeEnabled=on', true],
    ['autoNudgeEnabled=0', false],
    ['maxUnattendedUsd=2.5', 2.5],
    ['maxUnattendedUsd=none', null],
    ['mutedCards=long_wait, runaway', ['long_wait', 'runaway']],
    ['mutedCards=', []],
    ['secondOpinionModel=4', '4'],
    ['fullCheckCommand=make A=1, B=2', 'make A=1, B=2'],
  ])("text is read as its setting's own type: %s", (flag, value) => {
    expect(Object.values(load(configWith(), {}, [flag]).overrides)).toEqual([value])
  })

  test("Bide's other variables, empty ones and the second opinion's key are no settings", () => {
    const env = { BIDE_DATA: '/x', BIDE_SESSION: 's', BIDE_TIME_SCALE: '', BIDE_KEY: 'secret' }
    expect(load(configWith('secondOpinionKeyVariable: BIDE_KEY'), env).overrides).toEqual({})
  })

  const clean = '# mine\n\nwaitingPeriodMinutes: 45 # long\nautoNudgeEnabled: yes\n'
  test.each([
    ['a byte order mark and CRLF', `\ufeff${clean.replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\ufeff${clean}`, 'utf16le')],
    ['a comment in Latin-1', Buffer.from(`# café\n${clean}`, 'latin1')],
    ['a 1 for on', clean.replace('yes', '1')],
    ['no-break spaces', clean.replaceAll(': ', ':\u00a0')],
    ['quotes and a document marker', '---\nwaitingPeriodMinutes: "45"\nautoNudgeEnabled: True'],
  ])('a file with %s reads as a clean one', (_, content) => {
    expect(load(configWith(content)).stored).toEqual({ waitingPeriodMinutes: 45, autoNudgeEnabled: true })
  })

  test.each([
    [
      { BIDE_WAITING_PERIOD_MINUTES: '2' },
      '',
      'waitingPeriodMinutes is 2 in BIDE_WAITING_PERIOD_MINUTES; it must be from 5 to 240.',
    ],
    [{ BIDE_WAITING_PERIOD: '9' }, '', /BIDE_WAITING_PERIOD .* is not a setting; did you mean waitingPeriodMinutes\?/],
    [{}, 'colour: red', /colour in .*config.yaml is not a setting/],
    [{}, 'autoNudgeEnabled: maybe', /autoNudgeEnabled is "maybe" in .*; it must be true or false/],
    [{}, 'maxWaitHours: [', /config.yaml is not valid YAML .*line 1/],
    [{}, 'maxWaitHours: 7\nmaxWaitHours: 8', /must be unique/],
    [{}, 'maxWaitHours=7', /must hold lines like/],
    [{}, 'notifyCommand: !pager now', /not valid YAML .*!pager/],
    [{}, 'maxWaitHours: 7\n---\nautoNudgeEnabled: on', /a second document starts at line 2/],
    [{}, 'mutedCards: &self [*self]', /config.yaml is not valid YAML/],
    [{}, 'allowedOrigins: bide.example', /allowedOrigins is .*such as https:/],
    [{}, Buffer.from('notifyCommand: /opt/café', 'latin1'), /notifyCommand that are not saved as UTF-8/],
  ])('a mistake is refused by name and place: %o %j', (env, content, message) => {
    expect(() => load(configWith(content), env)).toThrow(message)
  })
})

test.runIf(process.platform === 'linux')('config.yml is the config file while there is no config.yaml', () => {
  const home = dirname(configWith())
  vi.stubEnv('XDG_CONFIG_HOME', home)
  onTestFinished(() => void vi.unstubAllEnvs())
  mkdirSync(join(home, 'bide'))
  for (const name of ['config.yml', 'config.yaml']) {
    writeFileSync(join(home, 'bide', name), '')
    expect(findConfigFile({})).toBe(join(home, 'bide', name))
  }
})

describe('saving', () => {
  test("a change keeps the user's comments and order", () => {
    const file = configWith('# Mine\nmaxWaitHours: 7\n# Builds are slow\nwaitingPeriodMinutes: 45 # was 30\n')
    saveSettings(file, { set: { waitingPeriodMinutes: 60, autoNudgeEnabled: true }, unset: ['maxWaitHours'] })
    expect(readFileSync(file, 'utf8')).toBe(
      '# Mine\n# Builds are slow\nwaitingPeriodMinutes: 60 # was 30\nautoNudgeEnabled: true\n',
    )
  })

  test('a file of comments alone keeps them through a set and an unset', () => {
    const file = configWith('# Nothing yet\n')
    saveSettings(file, { set: { maxWaitHours: 8 }, unset: [] })
    expect(load(file).stored).toEqual({ maxWaitHours: 8 })
    saveSettings(file, { set: {}, unset: ['maxWaitHours'] })
    expect(readFileSync(file, 'utf8')).toBe('# Nothing yet\n')
  })

  test('a link stays a link, and the file is private', () => {
    const [target, link] = [configWith(''), configWith()]
    symlinkSync(target, link)
    saveSettings(link, { set: { notifyUrl: 'https://hooks.example/secret' }, unset: [] })
    expect(lstatSync(link).isSymbolicLink()).toBe(true)
    expect(load(target).stored).toEqual({ notifyUrl: 'https://hooks.example/secret' })
    expect(statSync(target).mode & 0o777).toBe(0o600)
  })

  test('what is no ordinary file is not replaced', () => {
    const file = configWith()
    execFileSync('mkfifo', [file])
    expect(() => saveSettings(file, { set: { maxWaitHours: 8 }, unset: [] })).toThrow(/no ordinary file.*BIDE_CONFIG/)
    expect(statSync(file).isFIFO()).toBe(true)
  })

  test('a broken file is left as it is', () => {
    const file = configWith('a: [')
    expect(() => saveSettings(file, { set: { maxWaitHours: 8 }, unset: [] })).toThrow(/not valid YAML/)
    expect(readFileSync(file, 'utf8')).toBe('a: [')
  })
})

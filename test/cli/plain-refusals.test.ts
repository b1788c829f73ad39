import { spawnSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { cheapBide } from '../support/cheap-bide.js'
import { BIDE_MAIN, posingAs, preloaded } from '../support/preloaded-bide.js'
import { runBide } from '../support/run-bide.js'
import { standInDesktop } from '../support/stand-in-desktop.js'

const bytes = (text: string): Buffer => Buffer.from(text, 'latin1')

test.each([
  ['a PNG', bytes('\x89PNG\r\n\x1a\n\0\0\0\rIHDR'), /binary data.*--image/],
  ['a JPEG', bytes('\xff\xd8\xff\xe0\0\x10JFIF\0'), /binary data.*--image/],
  ['Latin-1', bytes('Open the caf\xe9.'), /not UTF-8.*iconv/],
])('%s on stdin is refused by name, before any daemon starts', (_, input, cause) => {
  const { env, data, processes } = cheapBide()
  const sent = spawnSync(process.execPath, [BIDE_MAIN, 'send', 'any', '-', '--data', data], { env, input })
  expect([sent.status, `${sent.stderr}`, processes()]).toEqual([2, expect.stringMatching(cause), []])
})

test('on Windows the first line says to use WSL', async () => {
  const { code, stderr } = await runBide(preloaded(cheapBide(), posingAs('win32')), ['ls'])
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^bide: .*use WSL.*\n$/)])
})

test('on macOS `doctor --notify` sends a test, and names the step that lets it show', async () => {
  const desktop = standInDesktop()
  const { stdout } = await runBide(preloaded(cheapBide({ PATH: desktop.PATH }), posingAs('darwin')), [
    'doctor',
    '--notify',
  ])
  expect(stdout).toMatch(/^desktop .*if none showed, allow Script Editor/m)
  expect(desktop.calls('osascript')).toEqual([expect.arrayContaining([expect.stringContaining('This is a test')])])
})

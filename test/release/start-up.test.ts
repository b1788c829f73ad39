import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { AGENT, cheapBide } from '../support/cheap-bide.js'
import { runBide } from '../support/run-bide.js'

const COMMAND = ['commander', 'env-paths', 'is-safe-filename']
const MARKDOWN = ['markdown-it', 'entities', 'linkify-it', 'mdurl', 'punycode.js', 'uc.micro']
const LMDB = [
  'lmdb',
  'ordered-binary',
  '@harperfast/extended-iterable',
  'node-gyp-build-optional-packages',
  'detect-libc',
]
const NATIVE = [...LMDB, 'fs-native-extensions']
const CORE = ['ws', 'xstate', 'zod', 'yaml', 'croner', 'unbash', 'nanoid', 'pidtree', 'pidusage', 'tree-kill']

/** Each library here is paid for at every start. Import any other where it is used, with `await import(…)`. */
const ALLOWED = {
  ls: COMMAND,
  run: [...COMMAND, ...MARKDOWN, 'unbash'],
  'daemon-process': [...COMMAND, ...MARKDOWN, ...NATIVE, ...CORE],
}

/** Writes down the parts of the bundle that a process has loaded, and its other files. */
const RECORDER = `process.on('exit', () => {
  const files = Object.keys(require.cache)
  const { loaded } = require(files.find((file) => file.endsWith('load-bundle.cjs')))
  require('fs').writeFileSync(__dirname + '/' + process.argv[2], JSON.stringify([[...loaded.keys()], files]))
})`

const readJson = (file: string | URL) => JSON.parse(readFileSync(file, 'utf8'))

test('a run, a list and the daemon load only the libraries that they need', async () => {
  const bide = cheapBide()
  const recorder = join(bide.home, 'recorder.cjs')
  writeFileSync(recorder, `if (/main.js$/.test(process.argv[1])) ${RECORDER}`)
  const place = { ...bide, env: { ...bide.env, NODE_OPTIONS: `--require ${recorder}` } }
  for (const args of [['daemon', 'start'], ['run', ...AGENT, 'say It is 42.'], ['ls'], ['daemon', 'stop', '--all']])
    expect(await runBide(place, args)).toMatchObject({ code: 0 })

  const bundled = readJson(new URL('../../dist/bundle/libraries.json', import.meta.url))
  const { dependencies, optionalDependencies } = readJson(new URL('../../package.json', import.meta.url))
  for (const [program, allowed] of Object.entries(ALLOWED)) {
    const [parts, files]: string[][] = readJson(join(bide.home, program))
    const installed = Object.keys({ ...dependencies, ...optionalDependencies }).filter((name) =>
      files.some((file) => file.includes(`/node_modules/${name}/`)),
    )
    const loaded = [...parts.flatMap((part) => bundled[part]), ...installed]
    expect(loaded).toContain('env-paths')
    expect({ program, extra: loaded.filter((name) => !allowed.includes(name)) }).toEqual({ program, extra: [] })
  }
})

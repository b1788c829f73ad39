import { readFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { rolldown } from 'rolldown'
import { root } from './steps.mjs'

/** What scripts and prompts call in a loop. Node takes about a millisecond for each ES module, and these need forty. */
const ENTRIES = ['main.js', 'program.js', 'commands/ls-command.js', 'commands/inbox-command.js', 'stored-sessions.js']

/** A second copy of the error class would fail `instanceof`. */
const SHARED = /bide-error\.js$/

const findsFilesBesideItself = (file) => /new URL\(.*import\.meta\.url/.test(readFileSync(file, 'utf8'))

const keepApart = {
  name: 'keep-apart',
  resolveId(source, importer, { kind }) {
    if (!importer) return null
    if (!source.startsWith('.')) return { id: source, external: true }
    const id = resolve(dirname(importer), source)
    return kind === 'dynamic-import' || SHARED.test(id) || findsFilesBesideItself(id)
      ? { id, external: 'relative' }
      : id
  },
}

/** Rewrites a few compiled files with their imports inside them. They work the same without this, only slower. */
export async function inlineImports() {
  for (const entry of ENTRIES) {
    const file = join(root, 'dist/cli', entry)
    // A file holds a whole concept, and an entry must not load what only the rest of that file imports.
    const treeshake = { moduleSideEffects: false }
    const bundle = await rolldown({ input: file, platform: 'node', treeshake, plugins: [keepApart] })
    await bundle.write({ file, format: 'esm', comments: false })
    await bundle.close()
  }
}

import { readFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { rolldown } from 'rolldown'
import { root } from './steps.mjs'

/** What scripts and prompts call in a loop. Node takes about a millisecond for each ES module, and these need forty. */
const ENTRIES = ['main.js', 'build-program.js', 'commands/ls.js', 'commands/inbox.js']

/** A second copy of the error class would fail `instanceof`, and the registry is shared by two entries. */
const SHARED = /(?:bide-error|registry)\.js$/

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
    const bundle = await rolldown({ input: file, platform: 'node', plugins: [keepApart] })
    await bundle.write({ file, format: 'esm' })
    await bundle.close()
  }
}

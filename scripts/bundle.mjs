import { copyFileSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join, relative } from 'node:path'
import { setFlagsFromString } from 'node:v8'
import { rolldown } from 'rolldown'
import { root } from './steps.mjs'

const dist = join(root, 'dist')
const folder = join(dist, 'bundle')

/** The files that are started as programs. Node takes about a millisecond for each module, and the daemon has 400. */
const PROGRAMS = {
  main: 'cli/main.js',
  shim: 'features/agent-tools/shim.js',
  guard: 'io/engines/process/output-guard.js',
}

/** Native, optional or seldom loaded, so they stay where npm put them. */
const EXTERNAL = /^(fs-native-extensions|koffi|bufferutil|utf-8-validate|@nats-io|grammy|chrono-node)(\/|$)/

/** A module finds the files beside it as it would unbundled. */
const keepPlaces = {
  name: 'keep-places',
  transform(code, id) {
    if (!id.startsWith(dist) || !code.includes('import.meta.url')) return null
    const place = `require('node:url').pathToFileURL(__dirname + ${JSON.stringify(`/${relative(folder, id)}`)}).href`
    return code.replaceAll('import.meta.url', place)
  },
}

/**
 * lmdb's JavaScript is bundled, and finds its addon as it would unbundled. The store keeps strings and has no cache, so
 * two of its libraries are left out.
 */
const bundleLmdb = {
  name: 'bundle-lmdb',
  transform(code, id) {
    if (id.endsWith('/lmdb-file.js')) return code.replaceAll("loadAsLmdb('", "require('")
    if (!id.endsWith('/lmdb/dist/index.cjs')) return null
    return code
      .replaceAll('__filename', "require('node:module').createRequire(__filename).resolve('lmdb')")
      .replace(/require\('(msgpackr|weak-lru-cache)'\)/g, '{}')
  },
}

/** Code that is loaded with its bytecode cannot `import()`, so the loader imports a user's module for it. */
const importByLoader = {
  name: 'import-by-loader',
  transform: (code) => code.replace('await import(pathToFileURL(', 'await require.import(pathToFileURL('),
}

const libraryOf = (file) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(file)?.[1] ?? []

/** Replaces each program with one line that loads it from a bundle. */
export async function bundlePrograms() {
  const input = Object.fromEntries(Object.entries(PROGRAMS).map(([name, file]) => [name, join(dist, file)]))
  const bundle = await rolldown({
    input,
    platform: 'node',
    external: EXTERNAL,
    resolve: { mainFields: ['module', 'main'] },
    plugins: [keepPlaces, bundleLmdb, importByLoader],
    logLevel: 'silent',
  })
  const { output } = await bundle.write({
    dir: folder,
    format: 'cjs',
    entryFileNames: '[name].cjs',
    chunkFileNames: '[name]-[hash].cjs',
    dynamicImportInCjs: false,
    comments: { legal: true, annotation: false, jsdoc: false },
  })
  await bundle.close()
  const libraries = output.map(({ fileName, moduleIds }) => [fileName, [...new Set(moduleIds.flatMap(libraryOf))]])
  writeFileSync(join(folder, 'libraries.json'), JSON.stringify(Object.fromEntries(libraries)))

  const loader = join(folder, 'load-bundle.cjs')
  copyFileSync(join(root, 'scripts/load-bundle.cjs'), loader)
  const { compile } = createRequire(import.meta.url)(loader)
  for (const { fileName } of output) {
    const file = join(folder, fileName)
    writeFileSync(file, readFileSync(file, 'utf8').replace(/^#!.*/, ''))
    // Otherwise a function gets its bytecode only when it is called. The cache must be made under the usual flags.
    setFlagsFromString('--no-lazy')
    const script = compile(fileName)
    setFlagsFromString('--lazy')
    writeFileSync(`${file}.v8`, script.createCachedData())
  }
  for (const [name, file] of Object.entries(input)) {
    writeFileSync(join(folder, `start-${name}.cjs`), `require('./load-bundle.cjs').load('./${name}.cjs')\n`)
    writeFileSync(file, `import '${relative(dirname(file), folder)}/start-${name}.cjs'\n`)
  }
  // To start an ES module takes a third as long as Node itself, so the command's folder is CommonJS and holds no other.
  renameSync(join(dist, 'cli'), join(dist, 'cli-modules'))
  mkdirSync(join(dist, 'cli'))
  writeFileSync(join(dist, 'cli/package.json'), '{ "type": "commonjs" }\n')
  writeFileSync(input.main, `#!/usr/bin/env node\nrequire('../bundle/load-bundle.cjs').load('./main.cjs')\n`)
}

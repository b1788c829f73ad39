// Copied beside the bundle. It loads each part with the bytecode that the build made for it, which V8 ignores if
// another version of it made that.
const { readFileSync } = require('node:fs')
const { Script } = require('node:vm')

// zod compiles a parser for each object at its first use, which costs a start more than it ever saves.
globalThis.__zod_globalConfig ??= { jitless: true }

const loaded = new Map()

function compile(name, cachedData) {
  const filename = `${__dirname}/${name}`
  const source = `(function (exports, require, module, __filename, __dirname) {${readFileSync(filename, 'utf8')}\n})`
  return new Script(source, { filename, cachedData })
}

/** Parts of Node that take long to load, and that most starts never call. */
const LATE = /^(node:)?(child_process|crypto|https|module|readline(\/promises)?|tls|zlib)$/

/** Stands for a module, which it loads at the first use. */
function late(id) {
  let real
  const loadReal = () => (real ??= require(id))
  return new Proxy({}, { get: (_, name) => loadReal()[name], ownKeys: () => Reflect.ownKeys(loadReal()) })
}

function load(id) {
  if (!id.startsWith('./')) return LATE.test(id) ? late(id) : require(id)
  const name = id.slice(2)
  if (!loaded.has(name)) {
    const part = { exports: {} }
    loaded.set(name, part)
    const run = compile(name, readFileSync(`${__dirname}/${name}.v8`)).runInThisContext()
    run(part.exports, load, part, `${__dirname}/${name}`, __dirname)
  }
  return loaded.get(name).exports
}

load.import = (url) => import(url)

module.exports = { compile, load, loaded }

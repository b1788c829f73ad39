import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { buildIfStale, install, root } from './steps.mjs'
import { undoNpmRun } from './undo-npm-run.mjs'

install(root)
buildIfStale()

// A session belongs in the folder and the environment where the command was typed.
process.chdir(process.env.INIT_CWD ?? root)
undoNpmRun(process.env)

const main = join(root, 'dist/cli/main.js')
const args = process.argv.slice(2)
process.argv = [process.execPath, main, ...(args.length > 0 ? args : ['serve', '--open'])]
await import(pathToFileURL(main).href)

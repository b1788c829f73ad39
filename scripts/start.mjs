import { existsSync, readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { install, root, step } from './steps.mjs'

const main = join(root, 'dist/cli/main.js')

function newestChangeMs(folder) {
  const files = readdirSync(join(root, folder), { recursive: true })
  return Math.max(...files.map((file) => statSync(join(root, folder, file)).mtimeMs))
}

install(root)
const builtMs = existsSync(main) ? statSync(main).mtimeMs : 0
if (builtMs < Math.max(newestChangeMs('src'), newestChangeMs('inspector'))) step('npm', ['run', '--silent', 'build'])

// npm moves to the package's folder, but a session belongs in the folder where the command was typed.
process.chdir(process.env.INIT_CWD ?? root)
const args = process.argv.slice(2)
process.argv = [process.execPath, main, ...(args.length > 0 ? args : ['serve', '--open'])]
await import(pathToFileURL(main).href)

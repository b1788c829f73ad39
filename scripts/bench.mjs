import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { install, root, step } from './steps.mjs'

const SUFFIX = '.bench.mjs'
const names = readdirSync(join(root, 'bench'))
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length))
const asked = process.argv.slice(2)
const unknown = asked.find((name) => !names.includes(name))
if (unknown) {
  console.error(`There is no benchmark named ${unknown}; choose from ${names.join(', ')}.`)
  process.exit(2)
}

install(root)
step('npm', ['run', '--silent', 'build'])
for (const name of asked.length > 0 ? asked : names) step(process.execPath, [`bench/${name}${SUFFIX}`], { stdout: 1 })

import { chmodSync, existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { root, tool } from './steps.mjs'

rmSync(join(root, 'dist'), { recursive: true, force: true })
tool('tsc', ['-p', '.'])
if (existsSync(join(root, 'dist/cli/main.js'))) chmodSync(join(root, 'dist/cli/main.js'), 0o755)
if (existsSync(join(root, 'inspector/index.html'))) tool('vite', ['build', 'inspector', '--logLevel', 'warn'])

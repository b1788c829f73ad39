import { chmodSync, existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { inlineImports } from './inline-imports.mjs'
import { root, tool } from './steps.mjs'

rmSync(join(root, 'dist'), { recursive: true, force: true })
tool('tsc', ['-p', '.'])
await inlineImports()
if (existsSync(join(root, 'dist/cli/main.js'))) chmodSync(join(root, 'dist/cli/main.js'), 0o755)
if (existsSync(join(root, 'inspector/index.html'))) tool('vite', ['build', 'inspector', '--logLevel', 'warn'])

import { chmodSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { inlineImports } from './inline-imports.mjs'
import { root, tool } from './steps.mjs'

rmSync(join(root, 'dist'), { recursive: true, force: true })
tool('tsc', ['-p', '.'])
await inlineImports()
chmodSync(join(root, 'dist/cli/main.js'), 0o755)
tool('vite', ['build', 'inspector', '--logLevel', 'warn'])

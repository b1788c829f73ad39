import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { root, tool } from './steps.mjs'

tool('tsc', ['-p', '.', '--noEmit'])
if (existsSync(join(root, 'inspector/tsconfig.json'))) tool('tsc', ['-p', 'inspector', '--noEmit'])

import { join } from 'node:path'
import { install, root, step, tool } from './steps.mjs'

install(root)
install(join(root, 'test/engines'), [])
for (const script of ['build', 'lint', 'typecheck']) step('npm', ['run', '--silent', script])
tool('vitest', ['run', ...process.argv.slice(2)], { stdout: 1 })

import { join } from 'node:path'
import { install, root, step, tool } from './steps.mjs'

install(root)
// `npm ci` refuses a lock file that lacks another platform's build of an agent.
install(join(root, 'test/engines'), ['install', '--no-save'])
for (const script of ['build', 'lint', 'typecheck']) step('npm', ['run', '--silent', script])
tool('vitest', ['run', ...process.argv.slice(2)], { stdout: 1 })

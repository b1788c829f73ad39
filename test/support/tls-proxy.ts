import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { get } from 'node:https'
import { type AddressInfo, createServer } from 'node:net'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { eventually } from './eventually.js'
import { needProgram } from './need-program.js'
import { tempFolder } from './scripted-rig.js'

/** Caddy in front of a daemon, as docs/phone.md has it, but on loopback and with a root that nothing else trusts. */
export async function startTlsProxy(daemonUrl: string) {
  const program = needProgram('caddy')
  const root = tempFolder()
  const spare = createServer()
  await once(spare.listen(0, '127.0.0.1'), 'listening')
  const url = `https://127.0.0.1:${(spare.address() as AddressInfo).port}`
  await once(spare.close(), 'close')
  const options = ['admin off', 'skip_install_trust', 'auto_https disable_redirects', 'default_bind 127.0.0.1']
  const site = [url, `reverse_proxy ${new URL(daemonUrl).host}`, 'tls internal']
  writeFileSync(join(root, 'Caddyfile'), ['{', ...options, '}', ...site].join('\n'))
  const env = { HOME: root, XDG_DATA_HOME: root }
  const caddy = spawn(program, ['run', '--config', 'Caddyfile'], { cwd: root, env, stdio: 'ignore' })
  onTestFinished(async () => void (caddy.kill('SIGKILL') && (await once(caddy, 'exit'))))

  /** It checks the certificate. */
  async function statusOf(path: string): Promise<number> {
    const ca = readFileSync(join(root, 'caddy/pki/authorities/local/root.crt'))
    const [response] = await once(get(`${url}${path}`, { ca }), 'response')
    return response.resume().statusCode
  }
  await eventually(() => statusOf('/healthz'))
  return { url, statusOf }
}

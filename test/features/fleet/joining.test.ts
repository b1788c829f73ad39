import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { nkeys } from '@nats-io/transport-node'
import { expect, test } from 'vitest'
import { readNatsUrl } from '../../../src/features/fleet/nats/fleet-options.js'
import { engineSandbox } from '../../support/engine-sandbox.js'
import { eventually } from '../../support/eventually.js'
import { describeWithNats, startNats } from '../../support/nats-server.js'
import { needProgram } from '../../support/need-program.js'
import { fleetHost, type FleetHost } from './fleet-host.js'

const problems = async ({ bide }: FleetHost): Promise<string> => (await bide.status()).problems.join('\n')

test('a URL gives its servers apart from its secret', () => {
  expect(readNatsUrl('tls://me:p%40ss@one.example, nats://[::1]:5222/')).toEqual({
    servers: ['one.example:4222', '[::1]:5222'],
    needsTls: true,
    login: { user: 'me', pass: 'p@ss' },
  })
  expect(readNatsUrl('nats://t0ken@one.example').login).toEqual({ token: 't0ken' })
})

test.each(['', 'me:hunter2@host', 'http://me:hunter2@host', 'nats://me:12/hunter2@host', 'nats://me:hunter2%@host'])(
  'the URL "%s" is refused without being repeated',
  (url) => expect(() => readNatsUrl(url)).toThrow(/^The NATS URL cannot be read(?!.*hunter2)/),
)

describeWithNats('joining a fleet', () => {
  test('wrong credentials are named, local sessions go on, and a corrected file is picked up', async () => {
    const user = nkeys.createUser()
    const allowed = '["bide.>", "$KV.bide_sessions.>", "$KV.bide_hosts.>", "$KV.bide_tickets.>", "$JS.>", "_INBOX.>"]'
    const permissions = `permissions: { publish: ${allowed}, subscribe: ["bide.host.*", "_INBOX.>"] }`
    const nats = await startNats(
      `authorization { users: [{ user: me, password: "right:one", ${permissions} }, { nkey: ${user.getPublicKey()} }] }`,
    )
    const { home } = engineSandbox()
    const [credsFile, seedFile] = [join(home, 'login'), join(home, 'seed')]
    writeFileSync(credsFile, 'me:hunter2')
    writeFileSync(seedFile, user.getSeed())
    const [a, b] = await Promise.all([
      fleetHost(nats, 'a', { credsFile }),
      fleetHost(nats, 'b', { credsFile: seedFile }),
    ])
    expect(await problems(a)).toContain("refused this host's credentials")
    await a.start('local')
    await expect(a.bide.create({ on: 'any', cwd: a.cwd })).rejects.toThrow("refused this host's credentials")

    writeFileSync(credsFile, '\uFEFF# the fleet\r\n\r\nme:right:one\r\n')
    await b.sees('local', { host: 'a' })
    await b.bide.stop({ session: 'local' })
    await a.bide.create({ on: 'any', cwd: a.cwd, prompt: 'Go.' })
    expect(await problems(a)).toBe('')
    expect(a.told.join()).not.toMatch(/hunter2|right:one/)
  })

  test('a server that is not there, or has no JetStream, is named with the cure', async () => {
    const nats = await startNats('', { jetstream: false })
    const a = await fleetHost(nats, 'a')
    expect(await problems(a)).toContain('start nats-server with --jetstream')
    await nats.kill()
    await eventually(async () => expect(await problems(a)).toContain(`NATS at ${a.cable.address} cannot be reached`))
  })

  test("TLS checks the server's certificate and gives the host's own", async () => {
    const { home } = engineSandbox()
    const [certFile, keyFile] = [join(home, 'cert.pem'), join(home, 'key.pem')]
    const make = 'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=fleet -addext subjectAltName=IP:127.0.0.1'
    execFileSync(needProgram('openssl'), [...make.split(' '), '-keyout', keyFile, '-out', certFile], {
      stdio: 'ignore',
    })
    const nats = await startNats(
      `tls { cert_file: "${certFile}", key_file: "${keyFile}", ca_file: "${certFile}", verify: true, timeout: 30 }`,
    )
    const [trusting, wary] = await Promise.all([
      fleetHost(nats, 'a', { caFile: certFile, certFile, keyFile }),
      fleetHost(nats, 'b', { certFile, keyFile }),
    ])
    expect(await problems(trusting)).toBe('')
    expect(await problems(wary)).toMatch(/certificate.*--nats-ca/)
  })

  test('tls:// never falls back to plain text', async () => {
    const nats = await startNats()
    const cable = await nats.cable()
    const a = await fleetHost(nats, 'a', { url: `tls://me:hunter2@${cable.address}` })
    expect(await problems(a)).toContain("check the server's TLS")
    expect(cable.heard()).not.toContain('hunter2')
  })
})

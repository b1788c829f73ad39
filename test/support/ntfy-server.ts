import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, writeFileSync } from 'node:fs'
import { type AddressInfo, connect, createServer, type Socket } from 'node:net'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { eventually } from './eventually.js'
import { needProgram } from './need-program.js'
import { tempFolder } from './scripted-rig.js'

export interface Published {
  event: string
  sequence_id: string
  title: string
  message: string
  priority: number
  content_type?: string
  actions?: { action: string; label: string; url: string; body?: string }[]
}

export type NtfyServer = Awaited<ReturnType<typeof startNtfy>>

/** The real server, behind a loopback port that stays the test's own while the server is down. It ends with the test. */
export async function startNtfy(config = '') {
  const program = needProgram('ntfy')
  const root = tempFolder()
  const socket = join(root, 'ntfy.sock')
  const open = new Set<Socket>()
  const relay = createServer((near) => {
    const far = connect(socket)
    for (const each of [near, far]) {
      open.add(each)
      each.on('error', () => {}).on('close', () => [near, far].forEach((one) => open.delete(one.destroy())))
    }
    near.pipe(far).pipe(near)
  })
  await once(relay.listen(0, '127.0.0.1'), 'listening')
  const url = `http://127.0.0.1:${(relay.address() as AddressInfo).port}`
  const settings = [`listen-http: "-"`, `listen-unix: ${socket}`, `base-url: ${url}`, `cache-file: ${root}/cache.db`]
  // The tests look far more often than a phone would.
  writeFileSync(join(root, 'server.yml'), [...settings, 'visitor-request-limit-burst: 100000', config].join('\n'))
  let server: ChildProcess | undefined

  async function start(): Promise<void> {
    server = spawn(program, ['serve', '--config', 'server.yml'], { cwd: root, env: { HOME: root }, stdio: 'ignore' })
    await eventually(() => expect(existsSync(socket)).toBe(true))
    await eventually(async () => expect((await fetch(`${url}/v1/health`)).ok).toBe(true))
  }
  async function kill(): Promise<void> {
    const child = server
    server = undefined
    if (child?.kill('SIGKILL')) await once(child, 'exit')
  }
  onTestFinished(async () => {
    await kill()
    relay.close()
  })
  await start()

  return {
    url,
    start,
    kill,
    /** The app, subscribed to the topic at `link`. */
    subscribe(link: string, headers = {}) {
      const published = async (): Promise<Published[]> => {
        const lines = (await (await fetch(`${link}/json?poll=1&since=all`, { headers })).text()).split('\n')
        return lines.filter(Boolean).map((line) => JSON.parse(line))
      }
      /** As the app shows them: each in its latest form. */
      const shown = async () =>
        [...new Map((await published()).map((each) => [each.sequence_id, each])).values()].filter(
          ({ event }) => event === 'message',
        )
      return {
        published,
        shown,
        message: (text: string) =>
          eventually(async () => {
            const all = await shown()
            const textOf = ({ title, message }: Published) => `${title}\n${message}`
            expect(all.map(textOf)).toContainEqual(expect.stringContaining(text))
            return all.findLast((each) => textOf(each).includes(text))!
          }),
        async press({ actions = [] }: Published, label: string) {
          const { url: target, body } = actions.find((each) => each.label === label)!
          expect((await fetch(target, { method: 'POST', body })).ok).toBe(true)
        },
      }
    },
  }
}

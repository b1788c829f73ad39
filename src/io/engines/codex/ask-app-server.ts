import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { z } from 'zod'
import { lastWords } from '../process/describe-exit.js'
import { INITIALIZE } from './codex-handshake.js'

const TIMEOUT_MS = 30_000

const response = z.object({
  id: z.enum(['hello', 'question']),
  result: z.unknown().optional(),
  error: z.object({ message: z.string() }).nullish(),
})

/** Starts a Codex for one request that needs no thread, and so no model. It rejects with Codex's own words. */
export async function askAppServer(
  program: string,
  env: Record<string, string>,
  request: { method: string; params: object },
): Promise<unknown> {
  const child = spawn(program, ['app-server'], { env, timeout: TIMEOUT_MS })
  const closed = once(child, 'close').catch(() => {})
  const write = (message: object): boolean => child.stdin.write(`${JSON.stringify(message)}\n`)
  let stderr = ''
  child.stderr.on('data', (chunk: Buffer) => (stderr = (stderr + chunk.toString()).slice(-4096)))
  child.stdin.on('error', () => {})
  write({ id: 'hello', method: 'initialize', params: INITIALIZE })
  try {
    for await (const line of createInterface({ input: child.stdout })) {
      const reply = line.startsWith('{') ? response.safeParse(JSON.parse(line)).data : undefined
      if (reply?.error) throw new Error(reply.error.message)
      if (reply?.id === 'question') return reply.result
      if (!reply) continue
      write({ method: 'initialized' })
      write({ id: 'question', ...request })
    }
    throw new Error(`codex app-server gave no answer${lastWords(stderr)}`)
  } finally {
    child.stdin.end()
    child.stdout.resume()
    await closed
  }
}

import { once } from 'node:events'
import { createServer, type IncomingHttpHeaders } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'

interface Post {
  path: string
  headers: IncomingHttpHeaders
  body: string
}

export interface WebhookServer {
  url: string
  posts: Post[]
  /** Resolves with the post of that number, from 1. */
  post(number: number): Promise<Post>
}

/** A loopback endpoint that gives these answers in order, and then 200. It lasts until the test ends. */
export async function webhookServer(...answers: (number | 'hang' | 'drop')[]): Promise<WebhookServer> {
  const posts: Post[] = []
  const server = createServer(async (request, response) => {
    posts.push({ path: request.url ?? '', headers: request.headers, body: await text(request) })
    const answer = answers.shift() ?? 200
    if (answer === 'drop') response.destroy()
    else if (answer !== 'hang') response.writeHead(answer, { location: '/moved' }).end()
    server.emit('post')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/secret-path`,
    posts,
    async post(number) {
      while (posts.length < number) await once(server, 'post')
      return posts[number - 1]!
    },
  }
}

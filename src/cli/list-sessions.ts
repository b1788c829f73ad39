import type { Bide } from '../actors/contract/api.js'
import type { Params } from '../actors/contract/params.js'
import type { SessionView } from '../actors/contract/views.js'

/** Every session that fits, newest first, a page at a time. */
export async function* listSessions(bide: Bide, filter: Params<'list'> = {}): AsyncGenerator<SessionView> {
  let cursor: string | undefined
  do {
    const page = await bide.list({ limit: 200, ...filter, cursor })
    yield* page.items
    cursor = page.next ?? undefined
  } while (cursor)
}

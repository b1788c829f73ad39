import type { Bide } from '../../actors/contract/api.js'
import type { Page, SearchHit } from '../../actors/contract/views.js'

const HITS_A_PAGE = 100

/** Reads pages of a search until it has `limit` hits, since a page can be short and still have a next one. */
export async function searchAll(
  bide: Pick<Bide, 'search'>,
  { words, limit }: { words: string; limit: number },
  onHit: (hit: SearchHit) => void = () => {},
): Promise<Page<SearchHit>> {
  const items: SearchHit[] = []
  let cursor: string | undefined
  do {
    const page = await bide.search({ words, cursor, limit: Math.min(HITS_A_PAGE, limit - items.length) })
    for (const hit of page.items) onHit(hit)
    items.push(...page.items)
    cursor = page.next ?? undefined
  } while (cursor && items.length < limit)
  return { items, next: cursor ?? null }
}

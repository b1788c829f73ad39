import { signal } from '@preact/signals'

/** The dialog that is open over every page, if any. */
export const dialog = signal<'new' | 'keys' | null>(null)

const PAGES = ['inbox', 'session', 'inspect', 'report', 'audit', 'search', 'phone', 'settings'] as const

export interface Route {
  page: (typeof PAGES)[number]
  id: string | null
  /** What a page keeps in the address, so that Back and a reload return to it. */
  query: URLSearchParams
}

export const route = signal<Route>({ page: 'inbox', id: null, query: new URLSearchParams() })

export function hrefOf(page: Route['page'], id?: string | null, query?: URLSearchParams): string {
  return `#/${page}${id ? `/${encodeURIComponent(id)}` : ''}${query?.size ? `?${query}` : ''}`
}

export function followRoute(): void {
  const read = (): void => {
    const [path = '', search] = location.hash.split('?')
    const [, name, id] = path.split('/')
    route.value = {
      page: PAGES.find((page) => page === name) ?? 'inbox',
      id: id ? decoded(id) : null,
      query: new URLSearchParams(search),
    }
  }
  addEventListener('hashchange', read)
  read()
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text)
  } catch {
    return text
  }
}

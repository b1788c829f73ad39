import { signal } from '@preact/signals'

/** The dialog that is open over every page, if any. */
export const dialog = signal<'new' | 'keys' | null>(null)

const PAGES = ['inbox', 'session', 'inspect', 'audit', 'settings'] as const

export interface Route {
  page: (typeof PAGES)[number]
  id: string | null
}

export const route = signal<Route>({ page: 'inbox', id: null })

export function hrefOf(page: Route['page'], id?: string | null): string {
  return `#/${page}${id ? `/${encodeURIComponent(id)}` : ''}`
}

export function followRoute(): void {
  const read = (): void => {
    const [, name, id] = location.hash.split('/')
    route.value = { page: PAGES.find((page) => page === name) ?? 'inbox', id: id ? decoded(id) : null }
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

import type { SearchHit } from 'bide/client'
import type { VNode } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import { searchAll } from '../../src/ui-bridge/client/search-all.js'
import { bide } from '../state/daemon-link.js'
import { sessions } from '../state/live-sessions.js'
import { hrefOf, route } from '../state/route.js'
import { useLoaded } from '../state/use-loaded.js'
import { Empty, StatusBadge } from '../widgets/elements.js'
import { workplaceOf } from '../widgets/phrases.js'
import { Time } from '../widgets/time.js'

const HITS = 50

export const searchHref = (words: string): string => hrefOf('search', null, new URLSearchParams({ words }))

export function SearchPage(): VNode {
  const words = (route.value.query.get('words') ?? '').replace(/\s+/g, ' ').trim()
  const [limit, setLimit] = useState(HITS)
  const field = useRef<HTMLInputElement>(null)
  useEffect(() => {
    field.current?.focus()
    if (field.current) field.current.value = words
  }, [words])
  const { value, error, reload } = useLoaded(
    async () => (words === '' ? undefined : { words, ...(await searchAll(bide(), { words, limit })) }),
    [words, limit],
  )
  const found = value?.words === words ? value : undefined
  const submit = (event: Event): void => {
    event.preventDefault()
    setLimit(HITS)
    if (field.current?.value === words) reload()
    location.hash = searchHref(field.current?.value ?? '')
  }
  return (
    <div class="page">
      <header class="page-head">
        <h1>Search</h1>
        <form role="search" class="grow search-form" onSubmit={submit}>
          <input ref={field} type="search" aria-label="Words" aria-keyshortcuts="/" maxLength={500} />
          <button class="primary">Search</button>
        </form>
      </header>
      <div aria-live="polite">
        {error ? (
          <Empty title="The search failed">{error}</Empty>
        ) : words === '' ? (
          <Empty title="Find a session by words in its name, folder or transcript" />
        ) : (
          !found?.items.length && <Empty title={found ? 'No session has all of those words' : 'Searching…'} />
        )}
      </div>
      <ol class="hits">
        {found?.items.map((hit) => (
          <Hit key={hit.session.id} hit={hit} words={words} />
        ))}
      </ol>
      {found?.next && <button onClick={() => setLimit(limit + HITS)}>Look further back</button>}
    </div>
  )
}

function Hit({ hit, words }: { hit: SearchHit; words: string }): VNode {
  const session = sessions.value.get(hit.session.id) ?? hit.session
  const anyWord = new RegExp(`(${words.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&').replaceAll(' ', '|')})`, 'i')
  const row = hit.seq === null ? undefined : new URLSearchParams({ row: String(hit.seq) })
  return (
    <li>
      <a class="session-row" href={hrefOf('session', session.id, row)}>
        <span class="row-title">
          <strong class="clip">{session.name}</strong>
          <span class="row-place faint clip" title={session.cwd}>
            {workplaceOf(session)} · <Time at={session.updatedAt} as="ago" />
          </span>
          <StatusBadge session={session} />
        </span>
        <p>{hit.excerpt.split(anyWord).map((part, at) => (at % 2 === 1 ? <mark key={at}>{part}</mark> : part))}</p>
      </a>
    </li>
  )
}

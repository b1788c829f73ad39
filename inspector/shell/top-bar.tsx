import { effect, signal } from '@preact/signals'
import type { VNode } from 'preact'
import iconUrl from '../icon.svg'
import { needs } from '../state/live-sessions.js'
import { isDevice } from '../state/daemon-link.js'
import { remembered } from '../state/remembered.js'
import { dialog, hrefOf, route, type Route } from '../state/route.js'

const NEXT_THEME: Record<string, string> = { auto: 'dark', dark: 'light', light: 'auto' }
const THEME_SIGNS: Record<string, string> = { auto: '◐', dark: '●', light: '○' }

const theme = signal(remembered.get('theme') ?? 'auto')
effect(() => {
  document.documentElement.dataset.theme = theme.value
  remembered.set('theme', theme.value)
})

export function TopBar(): VNode {
  const { page, id } = route.value
  const count = needs.value.length
  const link = (to: Route['page'], label: string, key: string, about?: string | null): VNode => (
    <a href={hrefOf(to, about)} aria-keyshortcuts={key} aria-current={to === page ? 'page' : undefined}>
      {label}
      {to === 'inbox' && count > 0 && <span class={`count is-${needs.value[0]?.level}`}>{count}</span>}
    </a>
  )
  return (
    <header class="top-bar">
      <span class="brand">
        <img src={iconUrl} alt="" width={20} height={20} />
        <span class="wide-only">Bide</span>
      </span>
      <nav aria-label="Pages">
        {link('inbox', 'Inbox', 'I')}
        {!isDevice.value && link('inspect', 'Inspector', 'X', page === 'session' || page === 'inspect' ? id : null)}
        {link('report', 'Report', 'M')}
        {link('audit', 'Audit', 'U')}
        {!isDevice.value && link('phone', 'Phone', 'P')}
        {!isDevice.value && link('settings', 'Settings', ',')}
      </nav>
      <button class="quiet wide-only" aria-keyshortcuts="?" onClick={() => (dialog.value = 'keys')}>
        Keys <kbd aria-hidden="true">?</kbd>
      </button>
      <button
        class={isDevice.value ? 'quiet' : 'quiet wide-only'}
        aria-label={`Theme: ${theme.value}`}
        title={`Theme: ${theme.value}`}
        aria-keyshortcuts="T"
        onClick={() => (theme.value = NEXT_THEME[theme.value] ?? 'auto')}
      >
        {THEME_SIGNS[theme.value]}
      </button>
      {!isDevice.value && (
        <button aria-label="New session" aria-keyshortcuts="N" onClick={() => (dialog.value = 'new')}>
          + <span class="wide-only">New session</span>
        </button>
      )}
    </header>
  )
}

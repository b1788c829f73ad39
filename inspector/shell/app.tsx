import type { VNode } from 'preact'
import { useErrorBoundary } from 'preact/hooks'
import { AuditPage } from '../audit/audit-page.js'
import { Inbox } from '../inbox/inbox-panel.js'
import { InspectorPage } from '../inspect/inspector-page.js'
import { PhonePage } from '../phone/phone-page.js'
import { SearchPage } from '../search/search-page.js'
import { SessionPage } from '../session/session-page.js'
import { NewSession } from '../sessions/new-session-dialog.js'
import { SessionList } from '../sessions/session-list.js'
import { Welcome } from '../sessions/welcome.js'
import { SettingsPage } from '../settings/settings-page.js'
import { connection, isDevice } from '../state/daemon-link.js'
import { loaded, sessions } from '../state/live-sessions.js'
import { dialog, route } from '../state/route.js'
import { messageOf, toast } from '../state/toast.js'
import { ReportPage } from '../tasks/report-page.js'
import { Empty, WithCode } from '../widgets/elements.js'
import { Banners } from './banners.js'
import { KeyHelp } from './key-help.js'
import { SignedOut } from './signed-out.js'
import { TopBar } from './top-bar.js'

export function App(): VNode {
  const close = (): void => void (dialog.value = null)
  if (connection.value === 'refused') return <SignedOut />
  return (
    <>
      <TopBar />
      <Banners />
      <main>
        <Page key={route.value.page} />
      </main>
      <Toast />
      {dialog.value === 'new' && <NewSession onClose={close} />}
      {dialog.value === 'keys' && <KeyHelp onClose={close} />}
    </>
  )
}

function Page(): VNode {
  const [error] = useErrorBoundary()
  const { page, id } = route.value
  if (error) {
    return (
      <Empty title="This page could not be drawn">
        <p>{messageOf(error)}</p>
        <button onClick={() => location.reload()}>Reload</button>
      </Empty>
    )
  }
  if (loaded.value === 'nothing') return <Empty title="Connecting…" />
  if (page === 'session' && id) return <SessionPage id={id} />
  if (isDevice.value && ['inspect', 'settings', 'phone'].includes(page))
    return <Empty title="This page is only for the computer" />
  if (page === 'phone') return <PhonePage />
  if (page === 'inspect') return <InspectorPage path={id} />
  if (page === 'report') return <ReportPage />
  if (page === 'search') return <SearchPage />
  if (page === 'audit') return <AuditPage key={id} sessionId={id} />
  if (page === 'settings') return <SettingsPage key={id} sessionId={id} />
  if (sessions.value.size === 0) return isDevice.value ? <Empty title="No sessions yet" /> : <Welcome />
  return (
    <div class="home">
      <Inbox />
      <SessionList />
    </div>
  )
}

function Toast(): VNode {
  const shown = toast.value
  return (
    <section aria-label="Outcome" aria-live="assertive">
      {shown && (
        <div class={`toast is-${shown.kind}`}>
          <span class="grow">
            <WithCode text={shown.text} />
          </span>
          <button class="quiet" onClick={() => (toast.value = null)}>
            Close
          </button>
        </div>
      )}
    </section>
  )
}

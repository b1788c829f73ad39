// An inbox in React. It is another origin than the daemon, which must be told to let it in:
//
//   bide config set allowedOrigins http://localhost:5173
//   npx vite examples/react-inbox --open "/#$(bide open)"
import { connect, createStore } from 'bide/client'
import { useEffect, useState, useSyncExternalStore } from 'react'
import { createRoot } from 'react-dom/client'

/** An item that has just taken another's place must not take the click that was meant for that one. */
const READING_MS = 500

function Inbox({ bide, store }) {
  const { inbox, loaded, connection } = useSyncExternalStore(store.subscribe, store.getSnapshot)
  if (connection !== 'open') return <p>Bide is not connected.</p>
  if (inbox.length === 0) return <p>{['inbox', 'all'].includes(loaded) ? 'Nothing needs you.' : 'Loading…'}</p>
  return inbox.map((need, place) => <Need key={`${need.key}/${need.at}`} bide={bide} need={need} place={place} />)
}

function Need({ bide, need: { session, item, card, countdown, choices }, place }) {
  const [readIn, setReadIn] = useState(null)
  const [error, setError] = useState(null)
  useEffect(() => {
    const timer = setTimeout(() => setReadIn(place), READING_MS)
    return () => clearTimeout(timer)
  }, [place])

  // A choice's params name the very item, so one that has been replaced meanwhile is refused.
  const choose = ({ action, params }, given) => bide[action]({ ...params, ...given }).catch(setError)
  const send = choices.find(({ action }) => action === 'send')
  return (
    <section aria-label={session.name}>
      <h2>{session.name}</h2>
      <pre>{item?.text ?? card?.text ?? countdown.command}</pre>
      <fieldset disabled={readIn !== place}>
        {choices
          .filter(({ needs }) => !needs)
          .map((choice) => (
            <button key={choice.label} onClick={() => choose(choice)}>
              {choice.label}
            </button>
          ))}
        {send && (
          <form action={(form) => choose(send, { text: form.get('text') })}>
            <input name="text" aria-label="Reply" required />
          </form>
        )}
      </fieldset>
      {error && <p role="alert">{error.message}</p>}
    </section>
  )
}

const root = createRoot(document.getElementById('inbox'))
connect({ url: decodeURIComponent(location.hash.slice(1)) }).then(
  (bide) => root.render(<Inbox bide={bide} store={createStore(bide)} />),
  (error) => root.render(<p role="alert">{error.message}</p>),
)

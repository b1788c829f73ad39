import type { MailboxMessage, SessionView } from 'bide/client'
import type { VNode } from 'preact'
import { Watches } from '../conditions/watches.js'
import { needs } from '../state/live-sessions.js'
import { NeedBody, NeedLabel } from '../inbox/need-text.js'
import { bide } from '../state/daemon-link.js'
import { hrefOf } from '../state/route.js'
import { Action } from '../widgets/action-button.js'
import { ChoiceButtons, choiceOf, choicesAt } from '../widgets/choice-buttons.js'
import { Verbatim } from '../widgets/elements.js'
import { MessageBox, putBack } from '../widgets/message-box.js'
import { firstWords, HOLDS } from '../widgets/phrases.js'
import { Time } from '../widgets/time.js'

/** What stands below the transcript: the session's cards, its pending messages, and the composer. */
export function Dock({ session }: { session: SessionView }): VNode {
  const own = needs.value.filter((need) => need.session.id === session.id)
  const takesMessages = choiceOf(session, 'send') !== undefined
  const next = needs.value.find((need) => need.session.id !== session.id)
  return (
    <div class="dock">
      <div class="dock-cards">
        {own.map((need, at) => (
          <section key={need.key} class={`card need-card is-${need.level}`} aria-label="Needs you">
            {/* A reply that stands just above needs no second copy. */}
            {need.kind === 'item' && isLatestReply(session) ? (
              <NeedBody need={need} hasKeys={at === 0} instead={<NeedLabel need={need} />} />
            ) : (
              <>
                <NeedLabel need={need} />
                <NeedBody need={need} hasKeys={at === 0} />
              </>
            )}
          </section>
        ))}
        <Waiting session={session} />
        <Watches session={session} />
        {session.mailbox.map((message) => (
          <Pending key={message.id} session={session} message={message} />
        ))}
      </div>
      {takesMessages ? (
        <MessageBox session={session} />
      ) : (
        <p class="callout">
          {session.control === 'attached'
            ? 'This session runs in its own terminal and Bide only watches it, so type there.'
            : "You have this session in the engine's own terminal. Automatic turns are paused until you leave it."}
        </p>
      )}
      <p class="dock-foot faint">
        <span class="grow">{takesMessages && deliveryOf(session)}</span>
        {next && own.length === 0 && (
          <a href={hrefOf('session', next.session.id)} aria-keyshortcuts="O">
            Next in the inbox: {next.session.name}
          </a>
        )}
      </p>
    </div>
  )
}

function isLatestReply({ inbox, requests, lastReplySeq }: SessionView): boolean {
  const isReply = inbox?.reason === 'question' || inbox?.reason === 'finished'
  return isReply && requests.length === 0 && inbox.replySeq !== null && inbox.replySeq === lastReplySeq
}

function deliveryOf({ status, capabilities }: SessionView): VNode | string {
  if (status === 'stopped' || status === 'archived') return 'A message starts this session again.'
  if (status !== 'running' && status !== 'nudged')
    return <span class="wide-only">Enter sends; Shift+Enter starts a new line.</span>
  return capabilities.inputDuringTurn
    ? 'The agent reads a message at its next step, without being interrupted.'
    : 'This engine takes no input during a turn, so a message becomes its next turn.'
}

function Waiting({ session }: { session: SessionView }): VNode {
  const { hold, waitCall, countdown, snoozed, snoozedUntil } = session
  const wait = waitCall
    ? { label: 'Wait', text: waitCall.reason, dueAt: waitCall.dueAt }
    : hold && { label: `Waiting · ${HOLDS[hold.kind]}`, text: `Waiting on ${hold.on}`, dueAt: hold.dueAt }
  return (
    <>
      {wait && (
        <section class="card is-held" aria-label="Waiting">
          <span class="chip is-held">{wait.label}</span>
          <span class="grow">{wait.text}</span>
          <strong>
            <Time at={wait.dueAt} as="left" />
          </strong>
          <ChoiceButtons session={session} place="hold" hasKeys />
        </section>
      )}
      {(countdown?.phase === 'approved' || countdown?.phase === 'running') && (
        <section class="card" aria-label="Countdown">
          <span class="chip is-news">Countdown</span>
          <span class="grow">
            {countdown.reason} ({countdown.phase === 'running' ? 'running now' : 'starts when this turn ends'})
          </span>
          <ChoiceButtons session={session} place="countdown" />
          <Verbatim text={countdown.command} />
        </section>
      )}
      {snoozedUntil !== null && (
        <section class="card need-card" aria-label="Snoozed">
          <span class="chip">Snoozed</span>
          <span class="grow">
            It returns to the inbox in <Time at={snoozedUntil} as="left" />.
          </span>
          {snoozed ? (
            <NeedBody
              need={{ key: '', session, level: 'news', at: snoozed.raisedAt, choices: [], kind: 'item', item: snoozed }}
              hasKeys
            />
          ) : (
            <ChoiceButtons session={session} place="item" />
          )}
        </section>
      )}
    </>
  )
}

function Pending({ session, message }: { session: SessionView; message: MailboxMessage }): VNode {
  const [choice] = choicesAt(session, `message ${message.id}`)
  const unsend = (): Promise<MailboxMessage> => bide().unsend({ session: session.id, message: message.id })
  // The first call makes a pending message a draft, and the second removes the draft, whose text is then in the field.
  const takeBack = async (): Promise<void> => {
    putBack(session.id, (await unsend()).text)
    if (message.state === 'pending') await unsend()
  }
  return (
    <div class="card pending">
      <span class="chip">{message.state === 'handed' ? 'delivering' : message.state}</span>
      <span class="grow clip">
        {message.sender && `${message.sender}: `}
        {firstWords(message.text)}
      </span>
      {choice && message.state === 'draft' && <Action run={takeBack}>Edit</Action>}
      {choice && <Action run={message.state === 'draft' ? unsend : takeBack}>{choice.label}</Action>}
    </div>
  )
}

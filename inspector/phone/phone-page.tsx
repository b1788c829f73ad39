import type { ChannelInvitation, ChannelView, PhoneView } from 'bide/client'
import type { ComponentChildren, VNode } from 'preact'
import { useState } from 'preact/hooks'
import { encode } from 'uqr'
import { bide } from '../state/daemon-link.js'
import { attempt, note } from '../state/toast.js'
import { useLoaded } from '../state/use-loaded.js'
import { Action } from '../widgets/action-button.js'
import { Dialog, WithCode } from '../widgets/elements.js'
import { Form } from '../widgets/form.js'
import { Time } from '../widgets/time.js'

/** The page waits for something that is done on another device. */
const LOOK_EVERY_MS = 1000

const SERVICES = {
  telegram: {
    title: 'Telegram',
    about: 'Buttons, and replies in text, pictures or voice. Telegram can read what is sent.',
    token: "The bot's token, which @BotFather gives you for /newbot",
  },
  ntfy: {
    title: 'ntfy',
    about: 'Buttons, with no account. Its server can read what is sent.',
    token: 'An access token, if the server wants one',
  },
}
type Service = keyof typeof SERVICES

const STATES: Record<ChannelView['state'], string> = { unpaired: 'not paired', untested: 'not tested', ready: 'ready' }

export function PhonePage(): VNode {
  const { value: phone, error, reload } = useLoaded(() => bide().phone(), [], LOOK_EVERY_MS)
  const [dialog, setDialog] = useState<Service | 'pair' | null>(null)
  const channelOf = (name: string): ChannelView | undefined => phone?.channels.find(({ service }) => service === name)
  const close = (): void => setDialog(null)
  return (
    <div class="page">
      <header class="page-head">
        <div class="grow">
          <h1>Phone</h1>
          <p class="faint">Answer your agents from elsewhere. Nothing leaves this machine until you set a way up.</p>
        </div>
      </header>
      {error && <p class="problem">{error}</p>}
      {phone && (
        <>
          <Group title="Away">
            <Row title="I am away" about="Everything, news too, goes to your channels and notifiers at once.">
              <input
                type="checkbox"
                role="switch"
                aria-label="I am away"
                checked={phone.away}
                onChange={() => void attempt(() => bide().away({ on: !phone.away })).then(reload)}
              />
            </Row>
          </Group>
          <Group title="Channels">
            {(Object.keys(SERVICES) as Service[]).map((service) => (
              <ChannelRow key={service} {...{ service, reload }} channel={channelOf(service)} add={setDialog} />
            ))}
          </Group>
          <Group title="Paired browsers">
            {phone.devices.map(({ id, name, seenAt }) => (
              <Row
                key={id}
                title={name}
                about={
                  <>
                    Last connected <Time at={seenAt} as="clock" />
                  </>
                }
              >
                <Action
                  tone="danger"
                  label={`Revoke ${name}`}
                  run={() => bide().revokeDevice({ device: id }).then(reload)}
                >
                  Revoke
                </Action>
              </Row>
            ))}
            <Row
              title="Another browser"
              about="It can read, answer and stop. It cannot start a session or change a setting."
            >
              <button onClick={() => setDialog('pair')}>Pair a browser…</button>
            </Row>
          </Group>
          {phone.refused.length > 0 && <Refused refused={phone.refused} />}
          {dialog === 'pair' && <Pairing devices={phone.devices} onClose={close} />}
          {dialog && dialog !== 'pair' && <ChannelSetUp service={dialog} channel={channelOf(dialog)} onClose={close} />}
        </>
      )}
    </div>
  )
}

function Group({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <section class="setting-group">
      <h2>{title}</h2>
      {children}
    </section>
  )
}

function Row(props: { title: string; about: ComponentChildren; children: ComponentChildren }): VNode {
  return (
    <div class="setting">
      <div class="grow">
        <p>{props.title}</p>
        <p class="faint">{props.about}</p>
      </div>
      {props.children}
    </div>
  )
}

function ChannelRow(props: {
  service: Service
  channel?: ChannelView
  add(service: Service): void
  reload(): void
}): VNode {
  const { service, channel, add, reload } = props
  const { title, about } = SERVICES[service]
  const facts = channel && [
    `On ${channel.server}`,
    channel.user && `for ${channel.user}`,
    channel.queued > 0 && `${channel.queued} queued`,
  ]
  const test = async (): Promise<void> => {
    await bide().testChannel({ service })
    note('A test message is on its way. Its button proves the way back.')
  }
  return (
    <Row title={title} about={facts?.filter(Boolean).join(', ') ?? about}>
      {channel && <span class="chip">{STATES[channel.state]}</span>}
      {channel?.state !== 'ready' && <button onClick={() => add(service)}>Set up {title}…</button>}
      {channel && channel.state !== 'unpaired' && (
        <Action label={`Test ${title}`} run={test}>
          Test
        </Action>
      )}
      {channel && (
        <Action tone="danger" label={`Remove ${title}`} run={() => bide().removeChannel({ service }).then(reload)}>
          Remove
        </Action>
      )}
      {channel?.problem && (
        <p class="problem channel-problem">
          <WithCode text={channel.problem} />
        </p>
      )}
    </Row>
  )
}

function Refused({ refused }: Pick<PhoneView, 'refused'>): VNode {
  return (
    <Group title="Refused">
      {refused.map(({ at, from, why, times }, index) => (
        <Row key={index} title={why} about={`${from}${times > 1 ? `, ${times} times` : ''}`}>
          <Time at={at} as="clock" />
        </Row>
      ))}
    </Group>
  )
}

function ChannelSetUp(props: { service: Service; channel?: ChannelView; onClose(): void }): VNode {
  const { service, channel, onClose } = props
  const [invitation, setInvitation] = useState<ChannelInvitation>()
  return (
    <Dialog title={`Set up ${SERVICES[service].title}`} onClose={onClose}>
      {!invitation ? (
        <Form
          buttons={<button class="primary">Continue</button>}
          submit={(field) =>
            bide()
              .addChannel({ service, token: field('token'), server: field('server') })
              .then(setInvitation)
          }
        >
          <label class="wide">
            {SERVICES[service].token}
            <input type="password" name="token" autocomplete="off" required={service === 'telegram'} />
          </label>
          <label class="wide">
            Your own server, if you do not use the public one
            <input type="url" name="server" />
          </label>
        </Form>
      ) : channel?.state === 'ready' ? (
        <p role="status">The way back works: {SERVICES[service].title} is ready.</p>
      ) : (
        <Invitation link={invitation.link}>
          <ol>
            {invitation.steps.map((step) => (
              <li key={step}>{step}</li>
            ))}
          </ol>
          {channel?.problem && <p class="problem">{channel.problem}</p>}
        </Invitation>
      )}
    </Dialog>
  )
}

function Pairing({ devices, onClose }: Pick<PhoneView, 'devices'> & { onClose(): void }): VNode {
  const [link, setLink] = useState<{ url: string; expiresAt: number }>()
  const [known] = useState(devices.map(({ id }) => id))
  const paired = devices.find(({ id }) => !known.includes(id))
  return (
    <Dialog title="Pair a browser" onClose={onClose}>
      {!link ? (
        <Form
          buttons={<button class="primary">Show the code</button>}
          submit={(field) =>
            bide()
              .pair({ url: field('url'), name: field('name') })
              .then(setLink)
          }
        >
          <label class="wide">
            Where the phone reaches this console, such as your proxy or tunnel
            <input type="url" name="url" defaultValue={location.origin + location.pathname} required />
          </label>
          <label class="wide">
            A name for the device
            <input type="text" name="name" />
          </label>
        </Form>
      ) : paired ? (
        <p role="status">{paired.name} is paired.</p>
      ) : (
        <Invitation link={link.url}>
          <p>
            Open it on the phone. It works once, until <Time at={link.expiresAt} as="clock" />.
          </p>
        </Invitation>
      )}
    </Dialog>
  )
}

function Invitation({ link, children }: { link: string; children: ComponentChildren }): VNode {
  const { data, size } = encode(link, { border: 3 })
  const modules = data.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : '')))
  return (
    <div class="invitation">
      <svg viewBox={`0 0 ${size} ${size}`} role="img" aria-label="The link, as a QR code" shape-rendering="crispEdges">
        <path d={modules.join('')} />
      </svg>
      <code>{link}</code>
      {children}
    </div>
  )
}

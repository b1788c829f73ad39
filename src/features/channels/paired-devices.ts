import { setMaxListeners } from 'node:events'
import type { Results } from '../../actors/contract/api.js'
import { BideError } from '../../actors/contract/bide-error.js'
import type { Params } from '../../actors/contract/params.js'
import type { DeviceView, Front, Guest } from '../../actors/contract/phone.js'
import type { Core } from '../../actors/extension.js'
import { digestOf } from '../../io/digest.js'
import { deviceScope } from './device-scope.js'
import { CODE_LASTS_MS, faultOf, newSecret, type PhoneFile } from './phone-file.js'
import type { RefusalLog } from './refusal-log.js'

/** The console tells by these starts that it is on a device. */
const CODE = 'pair-'
const CREDENTIAL = 'device-'
const MAX_DEVICES = 50
const KEPT_CODES = 20
/** A phone reconnects often, and each note of that is a write to disk. */
const SEEN_EVERY_MS = 60_000

/** The browsers that have a credential of their own. */
export class PairedDevices {
  readonly #guests = new Map<string, { guest: Guest; cutOff: AbortController }>()

  constructor(
    private readonly core: Core,
    private readonly file: PhoneFile,
    private readonly refusals: RefusalLog,
  ) {}

  list(): DeviceView[] {
    return this.file.now.devices.map(({ digest, ...device }) => device)
  }

  async invite({ url, name }: Params<'pair'>, front: Front | undefined): Promise<Results['pair']> {
    const { core, file } = this
    if (!front?.url) throw new BideError('unsupported', 'No console is served to pair with; run `bide daemon start`.')
    if (file.now.devices.length >= MAX_DEVICES) {
      throw new BideError(
        'limit_reached',
        `${MAX_DEVICES} devices are paired; revoke one with \`bide devices revoke\`.`,
      )
    }
    const { origin, pathname } = new URL(url ?? front.url)
    const base = `${origin}${pathname.replace(/\/*$/, '/')}`
    const { allowedOrigins } = core.settings()
    if (origin !== front.url && !allowedOrigins.includes(origin)) {
      await core.call('configure', { set: { allowedOrigins: [...allowedOrigins, origin] } })
    }
    const [code, expiresAt] = [`${CODE}${newSecret()}`, core.clock.now() + CODE_LASTS_MS]
    file.change((draft) => {
      draft.codes = [...draft.codes.slice(1 - KEPT_CODES), { digest: digestOf(code), expiresAt, isUsed: false, name }]
      if (url !== undefined) draft.consoleUrl = base
    })
    // No server or proxy is sent what follows the #.
    return { url: `${base}#token=${code}`, expiresAt }
  }

  admit(offered: string, front: Front | undefined): Guest | undefined {
    if (!offered.startsWith(CODE) && !offered.startsWith(CREDENTIAL)) return undefined
    if (!front) throw new BideError('unreachable', 'No lasting daemon serves devices yet; run `bide daemon start`.')
    const credential = offered.startsWith(CODE) ? this.#redeem(offered) : undefined
    const digest = digestOf(credential ?? offered)
    const device = this.file.now.devices.find((each) => each.digest === digest)
    if (!device) throw this.#turnAway('This device is not paired, or has been revoked')
    this.#noteSeen(device)
    let known = this.#guests.get(device.id)
    if (!known) {
      const cutOff = new AbortController()
      setMaxListeners(0, cutOff.signal)
      const bide = deviceScope(front.bide, this.core.clock, (why) => this.refusals.record(device.name, why))
      this.#guests.set(device.id, (known = { guest: { bide, revoked: cutOff.signal }, cutOff }))
    }
    return { ...known.guest, ...(credential && { credential }) }
  }

  revoke(named: string): void {
    const found = this.file.now.devices.filter(({ id, name }) => id === named || name === named)
    if (found.length === 0)
      throw new BideError('not_found', `No device is called "${named}"; \`bide devices\` lists them.`)
    this.file.change((draft) => (draft.devices = draft.devices.filter(({ id }) => !found.some((it) => it.id === id))))
    for (const { id } of found) {
      this.#guests.get(id)?.cutOff.abort()
      this.#guests.delete(id)
    }
  }

  /** Trades a code for a new device's credential. */
  #redeem(code: string): string {
    const [now, digest] = [this.core.clock.now(), digestOf(code)]
    const found = this.file.now.codes.find((each) => each.digest === digest)
    const fault = faultOf(found, now)
    if (fault) throw this.#turnAway(fault)
    const [id, credential] = [newSecret().slice(0, 6), `${CREDENTIAL}${newSecret()}${newSecret()}`]
    this.file.change(({ codes, devices }) => {
      for (const each of codes) each.isUsed ||= each.digest === digest
      devices.push({
        id,
        name: found?.name ?? `browser-${id}`,
        digest: digestOf(credential),
        pairedAt: now,
        seenAt: now,
      })
    })
    return credential
  }

  #noteSeen({ id, seenAt }: DeviceView): void {
    const now = this.core.clock.now()
    if (now - seenAt < SEEN_EVERY_MS) return
    try {
      this.file.change(({ devices }) => devices.forEach((each) => each.id === id && (each.seenAt = now)))
    } catch {
      // A full disk is when the user most needs to stop something.
    }
  }

  #turnAway(cause: string): BideError {
    this.refusals.record('a browser', `${cause}.`)
    return new BideError('unauthorized', `${cause}; run \`bide pair\` for a new link.`)
  }
}

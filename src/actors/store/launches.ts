import type { Write } from '../contract/ports.js'
import { keys } from './keys.js'
import { erase, type Ledger, put } from './ledger.js'

/** What a session was started with that may hold an API key. */
interface Secrets {
  env: Record<string, string>
  command?: string[] | undefined
  args: string[]
}

export interface Launch extends Secrets {
  model?: string
  credential: string
  clientId?: string
}

/** `secrets` names their file. */
type StoredLaunch = Omit<Launch, keyof Secrets> & { secrets?: string }

/** These say whose session a process belongs to, or give a right that an agent must not have. */
const NEVER_INHERITED = new Set(['BIDE_TOKEN', 'BIDE_SESSION', 'BIDE_CREDENTIAL'])

/** The part of a caller's environment that its session may keep. */
export function inheritable(env: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !NEVER_INHERITED.has(name)))
}

/**
 * How each session's engine is started. LMDB keeps what it has freed, so the secrets lie in a file beside it. Sessions
 * with the same ones share that file, which goes with the last of them.
 */
export class Launches {
  /** The files that a commit under way is about to name. */
  readonly #awaited: string[] = []

  constructor(private readonly ledger: Ledger) {}

  /** All but the secrets, so it reads no file. */
  record(id: string): StoredLaunch | undefined {
    return this.ledger.read<StoredLaunch>(keys.launch(id))
  }

  read(id: string): Launch | undefined {
    const record = this.record(id)
    if (!record) return undefined
    const { secrets: name, ...open } = record
    const secrets = name === undefined ? undefined : (JSON.parse(this.ledger.store.secrets.read(name)) as Secrets)
    return { env: {}, args: [], ...open, ...secrets }
  }

  /** Puts the secrets on disk, and gives the writes that name them. */
  writesOf(id: string, { env, command, args, ...open }: Launch): { name: string; writes: Write[] } {
    const name = this.ledger.writing(() => this.ledger.store.secrets.keep(JSON.stringify({ env, command, args })))
    return {
      name,
      writes: [put(keys.launch(id), { ...open, secrets: name }), { key: keys.secretsOf(name, id), value: '' }],
    }
  }

  /** Sets a session's launch, or with null takes it away. `commit` commits the writes, with any others. */
  async set<Result>(id: string, launch: Launch | null, commit: (writes: Write[]) => Promise<Result>): Promise<Result> {
    const old = this.record(id)?.secrets
    const { name = '', writes = [erase(keys.launch(id))] } = launch ? this.writesOf(id, launch) : {}
    this.#awaited.push(name)
    try {
      return await commit(old === undefined ? writes : [erase(keys.secretsOf(old, id)), ...writes])
    } finally {
      this.#awaited.splice(this.#awaited.indexOf(name), 1)
      this.removeUnused([old, name].filter((one) => !!one) as string[])
    }
  }

  /** The secrets of all sessions as records, for a backup to carry. */
  carried(): Write[] {
    const { secrets } = this.ledger.store
    const used = secrets.names().filter((name) => this.#isUsed(name))
    return used.map((name) => ({ key: keys.backedUp(name), value: secrets.read(name) }))
  }

  /** By default it looks at every file, since a crash can leave one that no session names. */
  removeUnused(names = this.ledger.store.secrets.names()): void {
    // A closed store cannot say who needs them.
    if (this.ledger.isClosed) return
    for (const name of names)
      if (!this.#awaited.includes(name) && !this.#isUsed(name)) this.ledger.store.secrets.remove(name)
  }

  #isUsed(name: string): boolean {
    return [...this.ledger.store.scan({ prefix: ['secretsOf', name], limit: 1 })].length > 0
  }
}

import { BideError } from '../contract/bide-error.js'
import type { Results } from '../contract/api.js'
import type { Handlers } from '../extension.js'
import type { Host } from '../host/host.js'

/** The store's life cycle. */
export function storeActions(host: Host): Pick<Handlers, 'prune' | 'compact' | 'backup'> {
  const { clock, directory, ledger, launches, maker, ports } = host
  const { store } = ledger
  return {
    async prune({ olderThanMs, dryRun = false }) {
      const idleSince = clock.now() - olderThanMs
      const result: Results['prune'] = { pruned: [], kept: [] }
      for (const id of [...directory.tagged('status:stopped'), ...directory.tagged('status:archived')]) {
        const { name, updatedAt = Infinity } = directory.context(id) ?? {}
        if (name === undefined || updatedAt > idleSince) continue
        try {
          await maker.remove(id, { idleSince, dryRun })
          result.pruned.push({ id, name, updatedAt })
        } catch (error) {
          if (!(error instanceof BideError) || !['refused', 'unknown_session'].includes(error.code)) throw error
          if (error.code === 'refused') result.kept.push({ id, name, why: error.message })
        }
      }
      return result
    },
    async compact() {
      const bytesBefore = store.bytes()
      launches.removeUnused()
      await ledger.flush()
      await store.compact()
      return { bytesBefore, bytes: store.bytes() }
    },
    async backup({ file }) {
      const target = ports.findNewFile(file)
      await ledger.flush()
      await store.backUp(target, () => launches.carried())
      return { file: target }
    },
  }
}

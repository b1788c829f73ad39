import type { Results } from 'bide/client'
import { bide } from '../state/connection.js'
import { useLoaded } from '../state/use-loaded.js'

/** The engines that a prompt alone can start. Asked each time, as one may have been installed since the page opened. */
export function useEngines(): Results['engines'] | undefined {
  return useLoaded(() => bide().engines(), []).value?.filter(({ name }) => name !== 'demo' && name !== 'acp')
}

import { condition, defineSignal, proxySinks, setHandler } from '@temporalio/workflow'

const { bench } = proxySinks()

/** The least that a hold could be: each signal starts a 30-minute timer afresh. */
export async function hold() {
  let reply
  setHandler(defineSignal('turnEnded'), (text) => void (reply = text))
  do {
    reply = undefined
    bench.held()
  } while (await condition(() => reply !== undefined, '30 minutes'))
}

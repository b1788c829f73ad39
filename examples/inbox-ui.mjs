// A whole UI: it shows each session as it changes, and sends each line of `NAME TEXT` to that session.
//
//   node examples/inbox-ui.mjs ./data                in-process, on a data folder of its own
//   node examples/inbox-ui.mjs "$(bide open)"        over the bridge
import { createInterface } from 'node:readline'
import { createSupervisor } from 'bide'
import { connect } from 'bide/client'

const [where = './data'] = process.argv.slice(2)
// The only line that knows the difference.
const bide = /^https?:/.test(where) ? await connect({ url: where }) : await createSupervisor({ dataDir: where })

const shown = new Map()

function show({ id, name, status, inbox, hold }) {
  // An agent's words are data, and a terminal would obey their control characters.
  const line = `${name} [${status}] ${inbox?.text ?? hold?.on ?? ''}`.replace(/\p{Cc}/gu, ' ')
  if (shown.get(id) !== line) console.log(line)
  shown.set(id, line)
}

bide.subscribe((event) => {
  if (event.type === 'snapshot') event.sessions.items.forEach(show)
  if (event.type === 'session') show(event.session)
})

async function say(name, text) {
  try {
    await bide.send({ session: name, text })
  } catch (error) {
    if (error.code !== 'unknown_session') throw error
    await bide.create({ name, prompt: text, cwd: process.cwd() })
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const [, name, text] = /^(\S+)\s+(.+)/.exec(line) ?? []
  if (name) await say(name, text).catch((error) => console.error(error.message))
}
await bide.close()

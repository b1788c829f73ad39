import { BideError } from '../contract/bide-error.js'
import type { Picture } from '../contract/engine.js'
import { MAX_PICTURE_BYTES } from '../contract/params.js'
import type { Host } from '../host/host.js'

const megabytes = (bytes: number): number => Math.ceil((bytes / 2 ** 20) * 10) / 10

/** The `images` of a message's event. They are on disk before the message is, or else all of it is refused. */
export async function attachPictures(
  host: Host,
  session: string,
  encoded: string[] = [],
): Promise<{ images?: Picture[] }> {
  const { directory, ports } = host
  const context = encoded.length > 0 ? directory.context(directory.resolve(session)) : undefined
  if (!context) return {}
  const declared = ports.engines.find(({ name }) => name === context.engine)?.capabilities
  if (!(context.capabilities.images ?? declared?.images) || !ports.keepPictures) {
    const cure = 'put the file in its folder, and name it in a message'
    throw new BideError('unsupported', `The ${context.engine} engine of ${context.name} takes no pictures; ${cure}.`)
  }
  const bytes = encoded.reduce((sum, text) => sum + (text.replace(/=+$/, '').length * 3) / 4, 0)
  if (Math.floor(bytes) > MAX_PICTURE_BYTES) {
    const cause = `These pictures have ${megabytes(bytes)} MB, and a message takes ${megabytes(MAX_PICTURE_BYTES)} MB`
    throw new BideError('too_large', `${cause}; scale them down, or send one at a time.`)
  }
  return { images: await ports.keepPictures(context.id, encoded) }
}

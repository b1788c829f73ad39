import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { BideError } from '../actors/contract/bide-error.js'
import type { Picture } from '../actors/contract/engine.js'

/** The formats that every model's API takes, by how their files begin. */
const FORMATS = { png: /^\x89PNG\r\n/, jpeg: /^\xff\xd8\xff/, gif: /^GIF8[79]a/, webp: /^RIFF.{4}WEBP/s }

/** Writes pictures, given in base64, to a session's folder, and resolves once they are on disk. */
export async function keepPictures(sessionFolder: string, encoded: string[]): Promise<Picture[]> {
  const folder = join(sessionFolder, 'pictures')
  const pictures = encoded.map((text, index) => {
    const bytes = Buffer.from(text, 'base64')
    const [format] = Object.entries(FORMATS).find(([, start]) => start.test(bytes.toString('latin1', 0, 12))) ?? []
    if (!format) {
      throw new BideError(
        'invalid_argument',
        `Picture ${index + 1} is not a PNG, JPEG, GIF or WebP; convert it to one.`,
      )
    }
    // Named by its content, so that a retry leaves no second copy.
    const path = join(folder, `${createHash('sha256').update(bytes).digest('hex').slice(0, 24)}.${format}`)
    return { bytes, path, mediaType: `image/${format}` }
  })
  await mkdir(folder, { recursive: true, mode: 0o700 })
  for (const { path, bytes } of pictures) await writeFile(path, bytes, { mode: 0o600, flush: true })
  return pictures.map(({ path, mediaType }) => ({ path, mediaType }))
}

export function base64Of({ path }: Picture): string {
  return readFileSync(path, 'base64')
}

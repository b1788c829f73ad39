import { signal } from '@preact/signals'
import type { VNode } from 'preact'
import { attempt } from '../state/toast.js'

/** The daemon's limit for one message. */
const MAX_BYTES = 2.5 * 2 ** 20
const TAKEN = /^image\/(?:png|jpeg|gif|webp)$/
/** Models scale a larger picture down in any case. */
const LONGEST_SIDE = 2000
const THUMBNAIL_SIDE = 96

interface Picture {
  session: string
  name: string
  file: Blob
  bitmap: ImageBitmap
}

/** Those that are attached and not yet sent. They are too large for the browser's storage, so a reload drops them. */
const attached = signal<Picture[]>([])

export const picturesOf = (session: string): Picture[] => attached.value.filter((each) => each.session === session)

export function dropPictures(gone: Picture[]): void {
  attached.value = attached.value.filter((each) => !gone.includes(each))
}

function paint(canvas: HTMLCanvasElement, bitmap: ImageBitmap, longestSide: number): HTMLCanvasElement {
  const scale = Math.min(1, longestSide / Math.max(bitmap.width, bitmap.height))
  canvas.width = Math.ceil(bitmap.width * scale)
  canvas.height = Math.ceil(bitmap.height * scale)
  const context = canvas.getContext('2d')
  // A JPEG would show black where the picture is clear.
  if (context) context.fillStyle = '#fff'
  context?.fillRect(0, 0, canvas.width, canvas.height)
  context?.drawImage(bitmap, 0, 0, canvas.width, canvas.height)
  return canvas
}

/** A phone's photo is larger than a message takes, so it is scaled down here. */
async function attach(session: string, given: File): Promise<void> {
  const { name } = given
  const bitmap = await createImageBitmap(given).catch(() => {
    throw new Error(`${name} is no picture; attach a PNG, JPEG, GIF or WebP.`)
  })
  const room = picturesOf(session).reduce((left, { file }) => left - file.size, MAX_BYTES)
  const scaled = (): Promise<Blob | null> =>
    new Promise((resolve) =>
      paint(document.createElement('canvas'), bitmap, LONGEST_SIDE).toBlob(resolve, 'image/jpeg', 0.85),
    )
  const file = TAKEN.test(given.type) && given.size <= room ? given : await scaled()
  if (!file || file.size > room) throw new Error(`${name} does not fit the 2.5 MB of one message; send it in the next.`)
  attached.value = [...attached.value, { session, name, file, bitmap }]
}

export function attachPictures(session: string, files: File[]): void {
  void attempt(async () => {
    for (const file of files) await attach(session, file)
  })
}

export function base64Of({ file }: Picture): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(String(reader.result).replace(/^.*,/, ''))
    reader.onerror = () => reject(reader.error)
    reader.readAsDataURL(file)
  })
}

/** For a phone, which can neither drop nor easily paste. */
export function PictureButton({ take }: { take(files: File[]): void }): VNode {
  const pick = (): void => {
    const input = Object.assign(document.createElement('input'), { type: 'file', accept: 'image/*', multiple: true })
    input.onchange = () => take([...(input.files ?? [])])
    input.click()
  }
  return (
    <button
      type="button"
      class="quiet"
      aria-label="Attach a picture"
      title="Attach a picture, or paste or drop one"
      onClick={pick}
    >
      <svg
        viewBox="0 0 20 20"
        width={18}
        height={18}
        fill="none"
        stroke="currentColor"
        stroke-width={1.5}
        aria-hidden="true"
      >
        <path d="M2.5 3.5h15v13h-15zM3 15l4.5-5 3.5 4 2-2 4 3.5M13 7.5h1" />
      </svg>
    </button>
  )
}

export function PictureTray({ session }: { session: string }): VNode | null {
  const pictures = picturesOf(session)
  if (pictures.length === 0) return null
  return (
    <div class="picture-tray">
      {pictures.map((picture, at) => (
        <button key={at} type="button" aria-label={`Remove ${picture.name}`} onClick={() => dropPictures([picture])}>
          <canvas ref={(canvas) => void (canvas && paint(canvas, picture.bitmap, THUMBNAIL_SIDE))} />✕
        </button>
      ))}
    </div>
  )
}

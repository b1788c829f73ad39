import type { VNode } from 'preact'

/** One line of a list of facts, or nothing if it has no value. */
export function Fact({ name, value }: { name: string; value: string | false | null | undefined }): VNode | null {
  if (!value) return null
  return (
    <>
      <dt>{name}</dt>
      <dd>{value}</dd>
    </>
  )
}

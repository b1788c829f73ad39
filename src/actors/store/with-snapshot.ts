/** The JSON of a record that is not empty, with a `snapshot` whose JSON is at hand: a step and its session share one. */
export function withSnapshot(record: object, snapshotJson: string): string {
  return `${JSON.stringify(record).slice(0, -1)},"snapshot":${snapshotJson}}`
}

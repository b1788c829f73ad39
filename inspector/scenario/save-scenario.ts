import type { SessionView, Step } from 'bide/client'
export async function saveScenario(_s: SessionView, _t: readonly Step[]): Promise<void> {}

/** What the agent is told when a permission or plan has outlived its turn, so that only a message can answer it. */
export const VERDICT_MESSAGES = { allow: 'Approved. Go ahead.', deny: 'Not approved.' }
